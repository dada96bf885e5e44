import os
import re

from harness.launcher import LauncherTest

COLLECT = """
public class Collect {
    public static void main(String[] args) {
        for (int i = Integer.parseInt(args[0]); i > 0; i--) System.gc();
    }
}
"""


class LogFiles(LauncherTest):
    def setUp(self) -> None:
        super().setUp()
        self.compile("Collect", COLLECT)

    def logs(self) -> dict[str, str]:
        return {path.name: path.read_text() for path in sorted(self.folder.glob("gc.log*"))}

    def test_earlier_runs_are_kept_under_hotspots_names(self) -> None:
        for options in ["", "::filecount=2", "::filecount=11,filesize=0", "::filecount=0"]:
            kept = []
            for vm in (self.demi, self.hotspot):
                for name, age in [("gc.log", 1), ("gc.log.0", 2), ("gc.log.1", 3)]:
                    os.utime(self.write(name, f"was {name}"), (1000 - age, 1000 - age))
                result = vm(f"-Xlog:gc:gc.log{options}", "Collect", "1")
                self.assertEqual((result.status, result.stderr), (0, ""))
                kept.append({name: "new" if "Pause" in text and "was" not in text else text
                             for name, text in self.logs().items()})
                for name in kept[-1]:
                    (self.folder / name).unlink()
            self.assertEqual(*kept)

    def test_a_full_file_is_rotated_over_the_oldest(self) -> None:
        self.demi("-Xlog:gc:gc.log:none:filecount=3,filesize=200", "Collect", "40")
        logs = self.logs()
        self.assertEqual(list(logs), ["gc.log", "gc.log.0", "gc.log.1", "gc.log.2"])
        self.assertLess(max(map(len, logs.values())), 300)
        numbers = sorted(int(number) for number in re.findall(r"GC\((\d+)\)", "".join(logs.values())))
        self.assertEqual(numbers, list(range(40 - len(numbers), 40)))

    def test_the_lines_of_the_boot_go_to_the_new_file(self) -> None:
        self.write("gc.log", "old")
        self.demi("-Xlog:class+load:gc.log", "Collect", "0")
        self.assertRegex(self.logs()["gc.log"], r"(?s)^\[.* java.lang.Object .* Collect ")
        self.assertEqual(self.logs()["gc.log.0"], "old")

    def test_a_failed_start_leaves_the_old_log(self) -> None:
        self.write("gc.log", "old")
        for bad in ["-Xnonsense", "-XX:JavaHome=/", "-XX:+UseG1GC -XX:+UseSerialGC", "-Xlog:gc:missing/file",
                    "-XX:CompileCommand=what", "--add-modules=no.such.module"]:
            for log in ["-Xlog:all:gc.log", "-Xlog:all:gc.log::filecount=0"]:
                with self.subTest(f"{log} {bad}"):
                    self.assertEqual(self.demi(log, *bad.split(), "Collect", "1").status, 1)
                    self.assertEqual(self.logs(), {"gc.log": "old"})

    def test_links_and_devices_are_appended_to(self) -> None:
        target = self.write("target", "old\n")
        (self.folder / "gc.log").symlink_to("target")
        self.demi("-Xlog:gc:gc.log:none:filesize=1", "Collect", "2")
        self.assertEqual(list(self.logs()), ["gc.log"])
        self.assertRegex(target.read_text(), r"^old\nGC\(0\).*\nGC\(1\)")
        result = self.demi("-Xlog:gc:/dev/full", "Collect", "2")
        self.assertEqual(result.stderr, "Could not write log file '/dev/full': No space left on device\n")

    def test_old_options_for_the_collectors_log(self) -> None:
        result = self.demi("-XX:+PrintGCDetails", "-Xloggc:gc.log", "Collect", "1")
        self.assertEqual(result.stdout, "")
        self.assertRegex(self.logs()["gc.log"], r"(?s)\[gc,heap\].*Pause Full")
        self.assertIn("Pause Full", self.demi("-XX:+PrintGC", "Collect", "1").stdout)
        self.assertEqual(self.demi("-XX:+PrintGC", "-XX:-PrintGC", "Collect", "1").stdout, "")
