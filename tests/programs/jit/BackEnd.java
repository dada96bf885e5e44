// What code generation does by itself: division by constants, arguments on the stack, more live values than
// registers, switches of every shape, unsigned loads, nested locks, and arrays that move during a loop.
// modes: default eager collect deoptimize tier1
// run: -Xbatch -XX:CompileThresholdScaling=0.01 -XX:+PrintCompilation -XX:+VerifyIR
// expect: 4 +BackEnd::dividedInts
// expect: 4 +BackEnd::manyArguments
// expect: 4 +BackEnd::crowded
// forbid: BackEnd::.*(?i:bailout|skipped)
import java.util.Arrays;

public class BackEnd {
    static final long[] EDGES = {
        0, 1, -1, 6, -7, 15, -16, 640, 1000002, -1000003, 0x3fffffff, Integer.MAX_VALUE, Integer.MIN_VALUE,
        0xffffffffL, 0x123456789aaL, Long.MAX_VALUE - 1, Long.MAX_VALUE, Long.MIN_VALUE, Long.MIN_VALUE + 1,
    };
    static Object sink;

    static int[] dividedInts(int n) {
        return new int[] {
            n / 1, n % 1, n / -1, n % -1, n / 2, n % 2, n / -2, n % -2, n / 3, n % 3, n / 5, n % 5, n / 7,
            n % 7, n / -7, n % -7, n / 10, n % 10, n / 16, n % 16, n / 641, n % 641, n / 1000003,
            n % 1000003, n / 1073741824, n % 1073741824, n / 2147483647, n % 2147483647, n / -2147483648,
            n % -2147483648, n * 7, n * 31, n * 9
        };
    }

    static long[] dividedLongs(long n) {
        return new long[] {
            n / 1L, n % 1L, n / -1L, n % -1L, n / 2L, n % 2L, n / 3L, n % 3L, n / 7L, n % 7L, n / -10L,
            n % -10L, n / 1024L, n % 1024L, n / 1000000007L, n % 1000000007L, n / 4294967296L,
            n % 4294967296L, n / 1250999896491L, n % 1250999896491L, n / 9223372036854775807L,
            n % 9223372036854775807L, n / -9223372036854775808L, n % -9223372036854775808L, n * 31,
            n * 0x7fffffffL
        };
    }

    // The compiler knows that these are not negative, and how many bits they have.
    static long[] dividedNaturals(long any) {
        int n = (int) any & Integer.MAX_VALUE, high = (int) (any >>> 32);
        long m = any >>> 1, low = any & 0xffffffffL;
        return new long[] {
            n / 3, n % 7, n / -10, n % 641, n / -16, n / 2147483647, n, high / 7, high, (int) low / 3, (int) low,
            m / 3, m % 7, m / -10, m / 1024, m % 1000000007L, low / 7, (long) n / 5, (int) any & 0xff, (int) m & -16,
            ((int) any & 64) == 0 ? 5 : 6
        };
    }

    // Each call passes its arguments on in another order, which makes cycles among registers and stack words.
    static double manyArguments(int depth, int a, int b, long c, long d, String e, String f, int g, int h, long i,
            float j, float k, double l, double m, double n, double o, double p, double q, double r, String s) {
        if (depth == 0) {
            return a - 2 * b + 3 * c - 4 * d + e.length() - 6 * f.length() + 7 * g - 8 * h + 9 * i + j - 2 * k + l
                    - 3 * m + 4 * n - 5 * o + 6 * p - 7 * q + 8 * r + 9 * s.length();
        }
        sink = new int[depth];
        return a + manyArguments(depth - 1, h, a, i, c, s, e, b, g, d, k, j, r, l, m, n, o, p, q, f);
    }

    static long crowded(int[] x, int[] y, long seed) {
        long a = seed, b = a * 3, c = b ^ 5, d = c + 7, e = d * 11, f = e - 13, g = f << 2, h = ~g;
        long i = h + a, j = i ^ b, k = j - c, l = k * d, m = l + e, n = m ^ f, o = n - g, p = o + h;
        for (int t = 0; t < x.length; t++) {
            long first = a;
            a = b + x[t]; b = c; c = d ^ p; d = e; e = f >> (int) a; f = g; g = h / (o | 1); h = i;
            i = j; j = k + y[t]; k = l; l = Long.rotateLeft(m, (int) b); m = n; n = o; o = p; p = first;
            sink = new long[8];
            y[t] = x[t] + (int) p;
        }
        return a + b + c + d + e + f + g + h + i + j + k + l + m + n + o + p;
    }

    static int choose(int key) {
        switch (key) {
            case Integer.MIN_VALUE: return 1;
            case -1000003: return 2;
            case -16: case -15: case -13: return 3;
            case -7: return 4;
            case -1: return 5;
            case 0: return 6;
            case 1: return 7;
            case 2: case 4: return 8;
            case 6: return 9;
            case 640: return 10;
            case Integer.MAX_VALUE - 4: case Integer.MAX_VALUE - 3: return 11;
            case Integer.MAX_VALUE - 2: return 12;
            case Integer.MAX_VALUE - 1: return 13;
            case Integer.MAX_VALUE: return 14;
            default: return 0;
        }
    }

    static long unsigned(byte[] bytes, short[] shorts, int n) {
        bytes[0] = (byte) n;
        shorts[0] = (short) n;
        int zeros = (bytes[n & 1] & 0xff) == 0 ? 1 : 0;
        return (long) (bytes[n & 1] & 0xff) + (shorts[n & 1] & 0xffff) + (long) (n >>> 1) + (long) (n & -2) + zeros;
    }

    static int locked(Object outer, Object inner, int depth) {
        synchronized (outer) {
            synchronized (outer) {
                return depth == 0 ? (Thread.holdsLock(inner) ? 1 : 0) : 2 * locked(inner, outer, depth - 1);
            }
        }
    }

    public static void main(String[] args) {
        long[] sums = new long[7];
        for (int round = 0; round < 30; round++) {
            for (long edge : EDGES) {
                int n = (int) edge;
                long[] results = {
                    Arrays.hashCode(dividedInts(n)),
                    Arrays.hashCode(dividedLongs(edge)) ^ Arrays.hashCode(dividedNaturals(edge)),
                    Double.hashCode(manyArguments(round % 7, n, 2, edge, 4, "e", "ff", 7, 8, 9, 1.5f, n, 3, 4, 5, 6, 7,
                            8, edge, "sss")),
                    crowded(new int[] {n, 1, 2, round, 4, 5}, new int[6], edge),
                    choose(n) * 16 + choose(n - round % 5),
                    unsigned(new byte[] {0, -2}, new short[] {0, -3}, n),
                    locked(sums, EDGES, round),
                };
                for (int i = 0; i < sums.length; i++) {
                    sums[i] = sums[i] * 1000003 + results[i];
                }
            }
        }
        System.out.println(Arrays.toString(sums) + " " + Thread.holdsLock(sums));
    }
}
