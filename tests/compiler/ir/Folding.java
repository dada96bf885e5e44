import java.util.Objects;

/** What the frontend works out while it parses. */
public class Folding {
    static final int[] TABLE = new int[256];
    static final int SCALE = Integer.parseInt("8");

    record Pair(int first, int second) {}

    static final Pair PAIR = new Pair(20, 22);

    // has: Return 42$
    static int trustedFinals() { return PAIR.first() + PAIR.second(); }

    // has: ShiftLeft.Int v\d+, 3
    // has: Add.Int v\d+, 3$
    // lacks: Multiply|Subtract|Load
    static int algebra(int x) { return (x + 5 - 2) * SCALE + (x - x); }

    // has 1: Multiply
    static int sameProduct(int a, int b) { return (a * b) ^ ((a * b) >> 7); }

    // has: RotateRight.Long v\d+, 23
    static long rotation(long x) { return x << 41 | x >>> 23; }

    // lacks: Guard
    static int maskedIndex(int x) { return TABLE[x & 0xff] + TABLE[x >>> 24]; }

    // has 1: Guard range_check
    static int signedIndex(int x) { return TABLE[x % 256]; }

    // has 1: Guard null_check
    // has 1: Guard range_check
    static int repeatedChecks(int[] a, int i) { return a[i] + a.length + a[i]++; }

    // lacks: Guard null_check
    static int testedForNull(int[] a) { return a == null ? 0 : a.length; }

    // has 1: IsSubtype
    static int castAfterTest(Object o) { return o instanceof Number ? ((Number) o).hashCode() : 0; }

    // lacks: CompareThreeWay
    // has: >=u|<=u
    static int unorderedComparison(double a, double b) { return a < b ? TABLE[1] : TABLE[2]; }

    // has: SquareRoot
    // has: CurrentThread
    // lacks: Call
    static double intrinsics(int i) {
        return Math.sqrt(Objects.checkIndex(i, 1000)) + (Thread.currentThread().getClass() == Thread.class ? 1 : 0);
    }

    public static void main(String[] args) {
        Object[] things = {1, 2L, "3", null, 4.0};
        for (int i = 0; i < TABLE.length; i++) TABLE[i] = i * i;
        double sum = 0;
        for (int i = 0; i < 200; i++) {
            sum += trustedFinals() + algebra(i) + sameProduct(i, 7) + rotation(i) % 999 + maskedIndex(i * -77777)
                + signedIndex(i) + repeatedChecks(TABLE, i) + testedForNull(i % 2 == 0 ? null : TABLE)
                + castAfterTest(things[i % 5]) + unorderedComparison(i % 3, i % 7 == 0 ? Double.NaN : 1) + intrinsics(i);
        }
        System.err.println(sum);
        try {
            signedIndex(-1);
        } catch (ArrayIndexOutOfBoundsException e) {
            System.err.println(e.getMessage());
        }
    }
}
