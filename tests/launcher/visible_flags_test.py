"""Flags whose effect a program or its user can see, files of options, and the options of real hosts."""

import os
import re

from harness.launcher import RELEASE, LauncherTest

SEE = """
import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.ManagementFactory;

public class See {
    static int shared(int limit) {
        int count = 0;
        for (int i = 0; i < limit; i++) count += Integer.valueOf(i) == Integer.valueOf(i) ? 1 : 0;
        return count;
    }

    public static void main(String[] args) throws Exception {
        Runnable lambda = () -> System.out.println("frames " + new Error().getStackTrace().length);
        lambda.run();
        int boxes = 0;
        for (int round = 0; round < 200; round++) boxes = Math.max(boxes, shared(1500));
        System.out.println("boxes " + boxes);
        System.out.println("hash step " + Math.min(2, Math.abs(new Object().hashCode() - new Object().hashCode())));
        System.out.println(System.getProperty("a") + System.getProperty("java.lang.Integer.IntegerCache.high"));
        var bean = ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
        for (String name : args) System.out.println(bean.getVMOption(name).getValue());
    }
}
"""

RESIDENT = """
import java.nio.file.*;

public class Resident {
    public static void main(String[] args) throws Exception {
        System.out.println(Files.readString(Path.of("/proc/self/status")).split("VmRSS:")[1].trim().split(" ")[0]);
    }
}
"""

HOSTS = {
    "rJava": "-Xmx512m -Xss7m -XX:+UnlockExperimentalVMOptions -XX:+DisablePrimordialThreadGuardPages",
    "build tools": "-XX:MaxMetaspaceSize=384m -XX:+HeapDumpOnOutOfMemoryError -XX:ReservedCodeCacheSize=128m "
                   "-Xshare:auto -XX:TieredStopAtLevel=1 -XX:-MaxFDLimit -Xverify:none -XX:+CrashOnOutOfMemoryError",
    "servers": "-XX:+UseG1GC -XX:G1ReservePercent=25 -XX:InitiatingHeapOccupancyPercent=30 -XX:+AlwaysPreTouch "
               "-XX:+ExplicitGCInvokesConcurrent -XX:ErrorFile=e%p.log -XX:ReplayDataFile=r.log -XX:OnError=true "
               "-Xlog:gc*,gc+age=trace,gc+ergo*=trace,classhisto*=trace,safepoint:file=gc.log:utctime,pid,tags:"
               "filecount=32,filesize=64m -XX:+UseThreadPriorities -XX:ThreadPriorityPolicy=0 -XX:-RestrictContended "
               "-XX:CompileCommand=inline,java.lang.String::length -XX:PerBytecodeRecompilationCutoff=10000",
    "IDEs": "-XX:SoftRefLRUPolicyMSPerMB=50 -XX:CICompilerCount=2 -XX:-OmitStackTraceInFastThrow -ea -Xdebug "
            "-Xnoagent -XX:+UnlockDiagnosticVMOptions -XX:+DebugNonSafepoints",
    "old": "-mx64m -ms8m -ss2m -noclassgc -Xfuture -Xmaxf0.6 -Xprof -Xmaxjitcodesize20m -XX:NewRatio=3 "
           "-XX:DefaultMaxRAMFraction=2 -XX:SuspendRetryCount=1 -XX:+UseBiasedLocking --illegal-access=permit "
           "-Djava.compiler=NONE -XX:MaxTenuringThreshold=16",
}


class VisibleFlags(LauncherTest):
    def setUp(self) -> None:
        super().setUp()
        self.compile("See", SEE)

    def test_programs_see_what_they_see_on_hotspot(self) -> None:
        plain = self.same_as_hotspot("See").stdout
        for options in ["-XX:AutoBoxCacheMax=1000 -Xbatch", "-XX:-StackTraceInThrowable",
                        "-XX:+UnlockExperimentalVMOptions -XX:hashCode=2",
                        "-XX:+UnlockExperimentalVMOptions -XX:hashCode=3",
                        "-XX:+UnlockDiagnosticVMOptions -XX:+ShowHiddenFrames"]:
            with self.subTest(options):
                self.assertNotEqual(self.same_as_hotspot(*options.split(), "See").stdout, plain)
        self.same_as_hotspot("-XX:MaxRAM=1g", "See", "MaxHeapSize", "MaxRAM")

    def test_pretouch(self) -> None:
        self.compile("Resident", RESIDENT)
        touched, lazy = (int(self.demi("-Xms128m", f"-XX:{sign}AlwaysPreTouch", "Resident").stdout) for sign in "+-")
        self.assertGreater(touched - lazy, 100 << 10)

    def test_files_of_options(self) -> None:
        self.write("options", "-Da='two words'\n-Xmx48m   -XX:AutoBoxCacheMax=300\n-XX:MaxGCPauseMillis=5\n")
        self.write("settings", "# comment\n-StackTraceInThrowable\nMaxHeapSize=64m # too\nMaxRAM=1g\n")
        command = ("-Xmx16m -XX:VMOptionsFile=options -XX:Flags=settings -XX:MaxGCPauseMillis=9 "
                   "See MaxHeapSize MaxRAM MaxGCPauseMillis").split()
        clean = self.same_as_hotspot(*command)
        self.assertIn(f"two wordsnull\n{48 << 20}\n{1 << 30}\n9\n", clean.stdout)
        for name in ("options", "settings"):
            self.write(name, "\ufeff# saved\r\n" + (self.folder / name).read_text().replace("\n", "\r\n"))
        self.assertEqual(self.demi(*command).stdout, clean.stdout)

    def test_bad_files_of_options(self) -> None:
        self.write("nested", "-XX:VMOptionsFile=nested")
        self.write("quote", "-Da='b")
        (self.folder / "wide").write_text("-Xmx64m", encoding="utf-16")
        os.mkfifo(self.folder / "pipe")
        for name, cause in [("nested", "another options file"), ("quote", "Unmatched quote"), ("wide", "not UTF-8"),
                            ("absent", "No such file"), (".", "directory"), ("/dev/zero", "larger"), ("pipe", "pipe")]:
            with self.subTest(name):
                result = self.demi(f"-XX:VMOptionsFile={name}", "See")
                self.assertRegex(result.stderr, f"^Could not read options file '{name}': .*{cause}")
                self.assertEqual(result.status, 1)

    def test_printing(self) -> None:
        options = "-XX:+PrintCommandLineFlags -XX:MaxRAM=1g -XX:+PrintVMOptions -XX:-UseContainerSupport".split()
        expected = "".join(f"VM option '{option[4:]}'\n" for option in options) + (
            "-XX:MaxHeapSize=268435456 -XX:MaxRAM=1073741824 -XX:+PrintCommandLineFlags -XX:+PrintVMOptions "
            "-XX:-UseContainerSupport \n")
        self.assertEqual(self.demi(*options, "-version").stdout, expected)
        result = self.demi("-XX:+PrintCommandLineFlags", "-XX:+DisplayVMOutputToStderr", "-version")
        self.assertEqual((result.stdout, result.stderr[:4]), ("", "-XX:"))
        self.assertEqual(self.demi("-XX:+UseZGC", "-XX:-PrintWarnings", "See").stderr, "")

    def test_real_hosts_options_start_the_vm(self) -> None:
        for host, options in HOSTS.items():
            with self.subTest(host):
                # Demi still takes the options that later HotSpots have dropped.
                for vm in (self.demi, self.hotspot) if RELEASE == 17 else (self.demi,):
                    self.assertEqual(vm(*options.split(), "See").status, 0)
        self.assertEqual(self.demi(*HOSTS["rJava"].split(), "See").stderr, "")

    def test_hotspots_switches_are_accepted_in_their_usual_position(self) -> None:
        final = self.hotspot("-XX:+PrintFlagsFinal", "-version").stdout
        switches = re.findall(r"(?m)^ +bool (\w+) += (\w+) .*product} {default}", final)
        self.assertGreater(len(switches), 100)
        options = [f"-XX:{'+' if value == 'true' else '-'}{name}" for name, value in switches]
        # A later update may have new ones.
        refused: list[str] = []
        while (result := self.demi(*options, "-XX:-PrintWarnings", "-version")).status != 0 and len(refused) < 10:
            refused += re.findall(r"Unrecognized VM option '(\w+)'", result.stderr) or [result.stderr]
            options = [option for option in options if option[5:] not in refused]
        self.assertEqual(result.status, 0, refused)

    def test_what_cannot_be_honoured_is_refused_with_the_cause(self) -> None:
        result = self.demi("-XX:StartFlightRecording=filename=a.jfr", "See")
        self.assertEqual(result.status, 1)
        self.assertIn("does not support flight recordings", result.stderr)
        result = self.demi("-XX:+IgnoreUnrecognizedVMOptions", "-XX:+HeapDumpAfterFullGC", "See")
        self.assertEqual(result.status, 0)
        self.assertIn("Ignoring option -XX:+HeapDumpAfterFullGC", result.stderr)
