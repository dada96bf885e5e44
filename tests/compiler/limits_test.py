"""Methods of an extreme size or shape are compiled, or refused with a reason, and give the right answer."""

import re

from harness.launcher import LauncherTest

EAGER = ("-Xbatch", "-XX:CompileThresholdScaling=0.01", "-XX:-UseOnStackReplacement")
PROGRAM = """
public class Big {
    static int step(int x) { return x % 97 == 0 ? x / (x - 194) : x + 1; }

    static int run(int x, int[] a) { BODY return x; }

    public static void main(String[] args) {
        int[] a = new int[64];
        int sum = 0;
        for (int i = 0; i < 120; i++) sum = sum * 31 + run(i, a);
        System.err.println(sum);
    }
}
"""


class Limits(LauncherTest):
    def compilations(self, body: str) -> str:
        self.compile("Big", PROGRAM.replace("BODY", body))
        result = self.demi(*EAGER, "-XX:+PrintCompilation", "Big")
        self.assertEqual(result.stderr, self.hotspot("-Xint", "Big").stderr)
        return "\n".join(line for line in result.stdout.splitlines() if "Big::run" in line)

    def check_optimized(self, body: str) -> None:
        log = self.compilations(body)
        self.assertRegex(log, r" 4 +Big::run")
        self.assertNotIn("SKIPPED", log)

    def test_many_branches(self) -> None:
        self.check_optimized("".join(f"if ((x & {i % 7 + 1}) == 0) x += a[{i % 64}]++; else x ^= {i};"
                                     for i in range(2000)))

    def test_many_cases(self) -> None:
        cases = "".join(f"case {i}: x += {i}; break;" for i in range(4000))
        self.check_optimized("switch (x * 29) {" + cases + "}")

    def test_many_handlers(self) -> None:
        self.check_optimized("try { x = step(x); } catch (ArithmeticException e) { x += 3; }" * 1500)

    def test_deeply_nested_loops(self) -> None:
        self.check_optimized("".join(f"for (int i{i} = 0; i{i} < a.length - 63; i{i}++)" for i in range(150))
                             + "x += a[i149]++;")

    def test_many_local_objects_and_loops(self) -> None:
        """Escape analysis keeps to the limit on nodes, although each element wants a phi in each loop."""
        arrays = "".join(f"int[] a{i} = {{{'x,' * 16}}}; x += a{i}[3];" for i in range(32))
        self.check_optimized(arrays + "for (int i = x & 3; i < 5; i++) x += i;" * 1200)
        result = self.demi(*EAGER, "-XX:+UnlockDiagnosticVMOptions", "-XX:PrintIR=Big::run", "Big")
        self.assertLess(max(map(int, re.findall(r"v(\d+) =", result.stdout))), 300_000)

    def test_too_many_locals(self) -> None:
        body = "".join(f"int v{i} = x++;" for i in range(2100)) + "x += v0 + v2099;"
        log = self.compilations(body)
        self.assertRegex(log, r" 3 +Big::run \(\d+ bytes\)   COMPILE SKIPPED: too many locals.* \(bailout 1\)")
        # The level that refused is not asked again.
        self.assertEqual(log.count("SKIPPED"), 1)
