"""The default heap and the number of processors, by flags and by a mock of the cgroup's files."""

import os
import re

from harness.launcher import RELEASE, LauncherTest

MACHINE = """
import com.sun.management.OperatingSystemMXBean;
import java.lang.management.ManagementFactory;

public class Machine {
    public static void main(String[] args) {
        Runtime runtime = Runtime.getRuntime();
        var bean = (OperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean();
        if (bean.getCpuLoad() > 1 || bean.getProcessCpuLoad() > 1) throw new AssertionError();
        if (bean.getFreeMemorySize() > bean.getTotalMemorySize()) throw new AssertionError();
        System.out.println((runtime.maxMemory() >> 20) + " " + (runtime.totalMemory() >> 20) + " "
            + (bean.getTotalMemorySize() >> 20) + " " + runtime.availableProcessors() + " "
            + bean.getAvailableProcessors());
    }
}
"""

# Has the process find its cgroup and its mounts in the working folder.
REDIRECT = """
#define _GNU_SOURCE
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

int open(const char* path, int flags, int mode) {
  enum { AT_FDCWD = -100 };
  if (strcmp(path, "/proc/self/cgroup") == 0 || strcmp(path, "/proc/self/mountinfo") == 0)
    path = strrchr(path, '/') + 1;
  return (int)syscall(SYS_openat, AT_FDCWD, path, flags, mode);
}
"""


class Container(LauncherTest):
    def figures(self, *options: str, env: dict[str, str] | None = None) -> list[int]:
        self.compile("Machine", MACHINE)
        result = self.demi(*options, "Machine", env=env)
        self.assertEqual((result.status, result.stderr), (0, ""))
        return [int(word) for word in result.stdout.split()]

    def test_the_default_heap_is_hotspots(self) -> None:
        for options in [
            "-XX:MaxRAM=1g",
            "-XX:MaxRAM=300m",
            "-XX:MaxRAM=200m",
            "-XX:MaxRAM=200m -XX:MinRAMPercentage=20 -XX:MaxRAMPercentage=90",
            "-XX:MaxRAM=200m -XX:MinRAMFraction=4",
            "-XX:MaxRAM=1g -XX:MaxRAMPercentage=62.5",
            "-XX:MaxRAM=1g -XX:MaxRAMFraction=2",
            "-XX:MaxRAM=1g -XX:MaxRAMPercentage=75 -XX:MaxRAMFraction=2",
            "-XX:MaxRAM=1g -XX:MaxRAMPercentage=75 -Xmx64m",
            "-XX:MaxRAM=1g -Xms300m",
            "-XX:MaxRAM=1g -XX:MinHeapSize=300m",
            "-XX:MaxRAM=1g -XX:ErgoHeapSizeLimit=100m",
        ]:
            if "Fraction" in options and RELEASE >= 25:
                continue
            with self.subTest(options):
                command = [*options.split(), "-XX:+UseSerialGC", "-XX:+PrintFlagsFinal", "-version"]
                ours, theirs = (re.findall(r" MaxHeapSize += (\d+)", vm(*command).stdout)
                                for vm in (self.demi, self.hotspot))
                self.assertEqual(int(ours[0]), int(theirs[0]))

    def test_the_first_size_of_the_heap(self) -> None:
        for option, size in [("InitialRAMPercentage=12.5", 128), ("InitialRAMFraction=16", 64),
                             ("InitialRAMPercentage=90", 256), ("MinHeapSize=100m", 100)]:
            with self.subTest(option):
                self.assertEqual(self.figures("-XX:MaxRAM=1g", f"-XX:{option}")[:2], [256, size])

    def test_limits_on_an_ancestor(self) -> None:
        self.write("redirect.c", REDIRECT)
        self.assertEqual(self.run_command("gcc", "-shared", "-fPIC", "redirect.c", "-o", "redirect.so").status, 0)
        self.write("cgroup", "0::/pod/app\n")
        self.write("mountinfo", f"30 20 0:26 / {self.folder}/fs rw - cgroup2 none rw\n")
        self.write("fs/pod/app/memory.max", "max\n")
        self.write("fs/pod/memory.max", f"{600 << 20}\n")
        self.write("fs/pod/cpu.max", "50000 100000\n")
        env = {"LD_PRELOAD": str(self.folder / "redirect.so"),
               "ASAN_OPTIONS": "verify_asan_link_order=0"}

        heap, _, *rest = self.figures(env=env)
        self.assertEqual([heap, *rest], [150, 600, 1, 1])
        heap, _, *rest = self.figures("-XX:MaxRAMPercentage=75", "-XX:ActiveProcessorCount=7", env=env)
        self.assertEqual([heap, *rest], [450, 600, 7, 7])
        heap, _, memory, processors, _ = self.figures("-XX:-UseContainerSupport", env=env)
        self.assertGreater(min(4 * heap, memory), 600)
        self.assertEqual(processors, len(os.sched_getaffinity(0)))
