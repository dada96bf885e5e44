"""Processes with locked memory, resource limits or a sandbox."""

from pathlib import Path

from harness.launcher import LauncherTest
from harness.process import ROOT, demi_path

SOURCES = ROOT / "tests" / "hosts"
NOT_PERMITTED = 77


class HarshHosts(LauncherTest):
    def setUp(self) -> None:
        super().setUp()
        self.compile("Strain", (SOURCES / "Strain.java").read_text(encoding="utf-8"))
        self.library = Path(demi_path()).parent / "libdemi.so"
        if b"libasan" in self.library.read_bytes():
            self.skipTest("the sanitizers reserve terabytes")

    def host(self, steps: str, *defines: str) -> str:
        if not (self.folder / "host").exists():
            options = [f"-I{ROOT}/include", str(self.library), f"-Wl,-rpath,{self.library.parent}", "-o", "host"]
            built = self.run_command("gcc", "-Wall", "-Werror", *defines, str(SOURCES / "harsh_host.c"), *options)
            self.assertEqual((built.status, built.stderr), (0, ""))
        result = self.run_command(str(self.folder / "host"), *steps.split())
        if result.status == NOT_PERMITTED:
            self.skipTest("this user may not do that to a process")
        self.assertEqual((result.status, result.stderr), (0, ""))
        return result.stdout

    def test_locked_memory(self) -> None:
        for steps, most in [("lock-on-fault create", 150), ("lock-future create", 150), ("create lock-now", 1200),
                            ("little-locking lock-future create", 150)]:
            with self.subTest(steps):
                self.assertLess(int(self.host(f"{steps} work destroy megabytes")), most)

    def test_refused_system_calls(self) -> None:
        for steps in ["no-memfd no-statx no-membarrier create calls", "create calls no-membarrier",
                      "create calls no-membarrier no-affinity", "no-mremap create", "no-new-code create",
                      "no-madvise create", "small-files create"]:
            with self.subTest(steps):
                self.host(f"{steps} work destroy")

    def test_thread_locals_larger_than_a_stack(self) -> None:
        self.host("create work destroy", "-DTHREAD_LOCAL_BYTES=6000000")

    def test_a_stack_limit_that_is_lowered_later(self) -> None:
        self.host("create small-stack overflow destroy")

    def test_a_heap_full_of_references_needs_little_beside_it(self) -> None:
        self.compile("Weak", """
            import java.lang.ref.WeakReference;
            import java.nio.file.*;
            public class Weak {
                public static void main(String[] args) throws Exception {
                    Object[] all = new Object[8_400_000];
                    for (int i = 0; i < all.length; i++) all[i] = new WeakReference<>(all);
                    System.gc();
                    for (String line : Files.readAllLines(Path.of("/proc/self/status")))
                        if (line.startsWith("VmHWM")) System.out.println(line.replaceAll("[^0-9]", ""));
                    java.lang.ref.Reference.reachabilityFence(all);
                }
            }""")
        self.assertLess(int(self.demi("-Xmx320m", "Weak").stdout) // 1024, 320 + 64)

    def limited(self, limit: str, *arguments: str) -> None:
        result = self.run_command("bash", "-c", f'ulimit {limit}; exec "$@"', "-", demi_path(), *arguments)
        self.assertEqual((result.status, result.stdout, result.stderr), (0, "worked 1\n", ""))

    def test_the_default_sizes_fit_a_limit(self) -> None:
        for limit in ["-v 8000000", "-v 2000000", "-v 600000", "-d 4000000", "-d 200000"]:
            with self.subTest(limit):
                self.limited(limit, "Strain")

    def test_a_heap_needs_little_more_than_its_size(self) -> None:
        self.limited("-v 5000000", "-Xmx3g", "Strain")
        self.limited("-d 1000000", "-Xmx16g", "Strain")

    def test_reaching_a_limit_is_an_error_that_java_survives(self) -> None:
        for limit in ["-v 1000000", "-d 400000"]:
            for options, order in [("-XX:+UseParallelGC", "threads buffers heap"), ("-Xmx500m", "heap buffers threads"),
                                   ("-XX:+UseConcurrentGC", "buffers threads heap")]:
                with self.subTest(f"{limit} {options}"):
                    self.limited(limit, options, "-XX:MaxDirectMemorySize=8g", "Strain", *order.split())
