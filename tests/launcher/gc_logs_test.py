import re
from collections import defaultdict

from harness.launcher import LauncherTest

CHURN = """
public class Churn {
    public static void main(String[] args) {
        Object[] window = new Object[3000];
        for (int i = 0; i < 100_000; i++) window[i * 31 % (1 + i % window.length)] = new byte[i % 700];
        System.gc();
    }
}
"""
TIME = r"\d+\.\d{3}"
SIZES = r"(\d+)M->(\d+)M\((\d+)M\)"
FORMATS = {
    "cohort": r"\[debug\]\[gc,age\] GC\((\d+)\) - age [ \d]{3}: prev [ \d]{10} bytes, curr ([ \d]{10}) bytes, "
    r"mortality [01]\.\d\d",
    "threshold": r"\[info\]\[gc,age\] GC\((\d+)\) New tenuring threshold (\d+) \(min 1, max 15\)",
    "copy": r"\[info\]\[gc,copy\] GC\((\d+)\) copied=(\d+) promoted=(\d+) waste=(\d+) used=(\d+) workers=\d+ "
    rf"predicted={TIME}ms actual={TIME}ms",
    "young": rf"\[info\]\[gc\] GC\((\d+)\) Pause Young \(Allocation Failure\) {SIZES} {TIME}ms",
    "full": rf"\[info\]\[gc\] GC\((\d+)\) Pause Full \(System\.gc\(\)\) {SIZES} {TIME}ms",
}


class GcLogs(LauncherTest):
    def test_figures_add_up(self) -> None:
        self.compile("Churn", CHURN)
        output = self.demi("-Xmn4m", "-Xlog:gc*=debug", "Churn").stdout
        lines: dict[str, dict[int, list[list[int]]]] = {kind: defaultdict(list) for kind in FORMATS}
        for kind, form in FORMATS.items():
            for collection, *figures in re.findall(rf"^\[{TIME}s\]{form}$", output, re.M):
                lines[kind][int(collection)].append([int(figure) for figure in figures])

        pauses = list(lines["young"])
        self.assertGreater(len(pauses), 5)
        self.assertEqual([*pauses, *lines["full"]], list(range(len(pauses) + 1)))
        self.assertEqual(list(lines["threshold"]), pauses)
        for collection in pauses:
            ((copied, promoted, waste, used),) = lines["copy"][collection]
            ((before, after, committed),) = lines["young"][collection]
            self.assertEqual(sum(current for (current,) in lines["cohort"][collection]), copied)
            self.assertEqual(used, copied + waste)
            self.assertLessEqual(promoted, copied)
            self.assertLess(after, min(before, committed))
