import re
import sys

from harness.launcher import RELEASE, LauncherTest
from harness.process import ROOT

ASSERTS = """
package a.b;

public class Asserts {
    static class Other {}

    public static void main(String[] args) {
        for (Class<?> type : new Class<?>[] {Asserts.class, Other.class, java.util.BitSet.class}) {
            System.out.println(type.desiredAssertionStatus());
        }
        System.gc();
    }
}
"""


class Options(LauncherTest):
    def test_refusals_are_hotspots(self) -> None:
        for options in [
            "-XX:PrintCompilation",
            "-XX:+MaxHeapSize",
            "-XX:TieredStopAtLevel=5",
            "-XX:TieredStopAtLevel=high",
            "-XX:+NothingLikeIt",
            "-Xmxlarge",
            "-Xss2g",
            "-nothing",
            "-cp",
            "--add-opens",
            "-jar missing.jar",
            "--add-modules no.such.module Main",
        ]:
            with self.subTest(options):
                self.assertEqual(self.same_as_hotspot(*options.split()).status, 1)
        # Options are read before the JDK is chosen, so this lacks a line that HotSpot 25 adds.
        ours, theirs = (vm("-XX:+VerifyAfterGC") for vm in (self.demi, self.hotspot))
        self.assertEqual((ours.status, ours.stderr),
                         (1, theirs.stderr.replace("Improperly specified VM option 'VerifyAfterGC'\n", "")))

    def test_assertions(self) -> None:
        self.compile("Asserts", ASSERTS)
        for options in ["-ea", "-ea:a... -da:a.b.Asserts", "-ea -da:a.b...", "-ea:...", "-esa", "-ea:java..."]:
            with self.subTest(options):
                self.same_as_hotspot(*options.split(), "a.b.Asserts")

    def test_a_pasted_command_line_runs(self) -> None:
        self.compile("Asserts", ASSERTS)
        options = "-server -XX:+UseZGC -Xms8m -XX:MetaspaceSize=1g -XX:+TieredCompilation"
        result = self.demi(*options.split(), "a.b.Asserts")
        self.assertEqual((result.status, result.stdout), (0, "false\n" * 3))
        ignored = re.findall(r"(?m)^Demi warning: .*-XX:\W?(\w+)", result.stderr)
        self.assertEqual(ignored, ["UseZGC", "MetaspaceSize"])

    def test_version_and_help_choose_their_stream(self) -> None:
        for option, stream, start in [
            ("-version", "stderr", f'openjdk version "{RELEASE}'),
            ("--version", "stdout", f"openjdk {RELEASE}"),
            ("-help", "stderr", "Usage: demi"),
            ("--help", "stdout", "Usage: demi"),
            ("-Xlog:help", "stdout", "-Xlog Usage"),
        ]:
            with self.subTest(option):
                result = self.demi(option)
                self.assertEqual((result.status, result.stdout + result.stderr), (0, getattr(result, stream)))
                self.assertTrue(getattr(result, stream).startswith(start))
        self.assertEqual(self.demi().status, 1)

    def test_log_outputs_and_decorators(self) -> None:
        self.compile("Asserts", ASSERTS)
        options = "-Xlog:gc -Xlog:gc:stderr:none -Xlog:gc:file=gc-%p.log:tags,pid,utctime"
        result = self.demi(*options.split(), "a.b.Asserts")
        self.assertRegex(result.stdout, r"(?m)^\[\d+\.\d{3}s\]\[info\]\[gc\] GC\(0\) Pause Full")
        self.assertRegex(result.stderr, r"(?m)^GC\(0\) Pause Full")
        (log,) = self.folder.glob("gc-*.log")
        time = r"[-\d]{10}T[:\d.]{12}\+0000"
        self.assertRegex(log.read_text(), rf"(?m)^\[{time}\]\[{log.stem[3:]}\]\[gc\] GC\(0\)")
        result = self.demi("-Xlog:gc:missing/gc.log", "-version")
        self.assertEqual(result.status, 1)
        self.assertIn("'missing/gc.log': No such file or directory", result.stderr)


class FlagReference(LauncherTest):
    def test_final_flags_are_laid_out_like_hotspots(self) -> None:
        ours, theirs = (vm("-Xmx64m", "-XX:+PrintFlagsFinal", "--version") for vm in (self.demi, self.hotspot))
        shown = r"(?m)^\[Global flags\]$|^ *\w+ (?:MaxHeapSize|CompileThresholdScaling|PrintCompilation) .*"
        self.assertEqual(re.findall(shown, ours.stdout), re.findall(shown, theirs.stdout))

    def test_the_page_matches_the_table(self) -> None:
        page = (ROOT / "docs" / "flags.md").read_text()
        written = self.run_command(sys.executable, str(ROOT / "tools" / "flag_reference.py"), "--print")
        self.assertEqual(page, written.stdout, "run tools/flag_reference.py")
        final = self.demi("-XX:+PrintFlagsFinal", "-version").stdout
        self.assertCountEqual(re.findall(r"(?m)^\| `(\w+)`", page), re.findall(r"(?m)^ *\w+ (\w+) += ", final))
