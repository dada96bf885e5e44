from harness.launcher import LauncherTest

SIZES = """
public class Sizes {
    public static void main(String[] args) {
        Runtime runtime = Runtime.getRuntime();
        System.out.println((runtime.maxMemory() >> 20) + " " + (runtime.totalMemory() >> 20));
    }
}
"""


class HeapSizes(LauncherTest):
    def test_sizes_reach_the_program(self) -> None:
        self.compile("Sizes", SIZES)
        for options, output in [("-Xmx64m -Xms16m", "64 16\n"), ("-Xmx32g -Xms1g -Xmn8m", "32768 1024\n")]:
            with self.subTest(options):
                self.assertEqual(self.demi(*options.split(), "Sizes").stdout, output)

    def test_a_young_generation_larger_than_the_heap_is_cut_down(self) -> None:
        self.compile("Sizes", SIZES)
        result = self.demi("-Xmx8m", "-Xmn1g", "Sizes")
        self.assertEqual((result.status, result.stdout.split()[0]), (0, "8"))

    def test_impossible_sizes_are_refused_in_hotspots_words(self) -> None:
        for options in ["-Xmx1m", "-Xmx16m -Xms32m"]:
            with self.subTest(options):
                ours, theirs = (vm(*options.split(), "Sizes") for vm in (self.demi, self.hotspot))
                self.assertEqual(ours.status, 1)
                self.assertIn(theirs.stdout.splitlines()[-1], ours.stdout + ours.stderr)
