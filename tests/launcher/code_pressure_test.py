"""What the compiler does when the code that is in use does not fit in the cache."""

import re

from harness.launcher import LauncherTest

CROWD = """
import java.util.function.IntUnaryOperator;

public class Crowd extends ClassLoader {
    public static class Part implements IntUnaryOperator {
        private final int[] t = new int[16];

        public int applyAsInt(int x) {
            t[x & 15] += new int[] {x, t[(x >> 1) & 15]}[x & 1] + Integer.signum(x);
            if ((x & 1) == 0) x += t[(x >> 2) & 15] * Integer.signum(x) + new int[] {x, 1}[x >> 1 & 1];
            if ((x & 2) == 0) x ^= t[(x >> 3) & 15] - Integer.signum(x) + new int[] {2, x}[x & 1];
            if ((x & 4) == 0) x -= t[(x >> 4) & 15] | Integer.signum(x) + new int[] {x, 3}[x & 1];
            return x;
        }
    }

    public static void main(String[] args) throws Exception {
        byte[] file = Crowd.class.getResourceAsStream("Crowd$Part.class").readAllBytes();
        IntUnaryOperator[] parts = new IntUnaryOperator[400];
        for (int i = 0; i < parts.length; i++) {
            Class<?> copy = new Crowd().defineClass(null, file, 0, file.length);
            parts[i] = (IntUnaryOperator) copy.getConstructor().newInstance();
        }
        int sum = 0;
        for (int phase = 0; phase < 2; phase++) {
            for (int i = 0; i < 4000; i++) {
                for (IntUnaryOperator part : parts) sum += part.applyAsInt(i);
            }
            System.out.println("phase ends");
        }
        System.err.println(sum);
    }
}
"""


class CodePressure(LauncherTest):
    def test_a_working_set_larger_than_the_cache_settles_down(self) -> None:
        self.compile("Crowd", CROWD)
        result = self.demi("-XX:+UnlockDiagnosticVMOptions", "-XX:+VerifyCodeCache", "-XX:ReservedCodeCacheSize=256k",
                           "-Xbatch", "-XX:CompileThresholdScaling=0.01", "-XX:CompileCommand=compileonly,*Part::*",
                           "-XX:+PrintCompilation", "Crowd")
        self.assertEqual((result.status, result.stderr), (0, self.hotspot("Crowd").stderr))
        first, second = (len(re.findall(r"bytes\)$", phase, re.M)) for phase in result.stdout.split("phase ends")[:2])
        self.assertGreater(len(re.findall("evicted|no room", result.stdout)), 400)
        self.assertLess(second, first / 3)
