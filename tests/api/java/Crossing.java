import java.util.Arrays;

/** Signatures for compiled calls in both directions. */
public class Crossing {
    static native boolean notZ(boolean z);
    static native byte negB(byte b);
    static native char notC(char c);
    static native short negS(short s);
    static native int negI(int i);
    static native long negJ(long j);
    static native float negF(float f);
    static native double negD(double d);
    static native void act(int round);

    /** The results are widened, so a stray bit above a narrow one shows. */
    static String negations() {
        return notZ(false) + " " + notZ(true) + " " + (int) negB((byte) 5) + " " + (int) notC((char) 1) + " " + (int) negS((short) 6)
            + " " + (long) negI(7) + " " + negJ(1L << 40) + " " + negF(0.5f) + " " + negD(0.25);
    }

    /** More of both kinds than any CPU has registers for, and more on the stack than the call stub's small frame takes. */
    static native double hostMany(byte a, float b, long c, double d, short e, float f, int g, double h, char i, float j, long k, double l,
        int m, float n, long o, double p, int q, float r, long s, double t, int u, int v, long w, int x, int y, boolean z);

    static double many(byte a, float b, long c, double d, short e, float f, int g, double h, char i, float j, long k, double l,
        int m, float n, long o, double p, int q, float r, long s, double t, int u, int v, long w, int x, int y, boolean z) {
        return hostMany(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v, w, x, y, z);
    }

    String describe(int a, String b, long c, Object d, int e, int f, int g, int h, String i) {
        return Arrays.asList(a, b, c, d, e, f, g, h, i).toString();
    }

    static class Other extends Crossing {
        @Override String describe(int a, String b, long c, Object d, int e, int f, int g, int h, String i) { return "other " + i; }
    }

    static double quotient(double a, double b) { return a / b; }
    static int divide(int a, int b) { return a / b; }

    static String attempt(int round) {
        int[] young = {round};
        try {
            act(round);
            return "returned " + young[0];
        } catch (RuntimeException e) {
            return e + " in " + e.getStackTrace()[0].getMethodName();
        }
    }

    static int sum(int count) {
        int sum = 0;
        for (int i = 0; i < count; i++) sum -= negI(1);
        return sum;
    }

    static int actAndGoOn(int round) {
        act(round);
        return round;
    }
}
