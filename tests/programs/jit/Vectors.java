// Every operation that the vectorizer knows, at edge values, at all short lengths, on arrays that overlap, and
// with an exception on the way. The length at which a loop is trained decides which form of it is compiled.
// demi-flags: -Xbatch -XX:CompileThresholdScaling=0.01 -XX:-UseOnStackReplacement -XX:+VerifyIR
// modes: default
// run: -Dtraining=4500 -XX:PrintIR=Vectors::lambda$shapes
// expect 10: AddressOf
// run: -Dtraining=9000 -XX:PrintIR=Vectors::lambda$shapes
// expect 10: >u 32768
// run: -XX:UseAVX=0 -XX:-UseBMI2Instructions -XX:-UseCountLeadingZerosInstruction -XX:-UseCountTrailingZerosInstruction -XX:PrintIR=Vectors::lambda$shapes
// forbid: VectorStore Ix8
import java.lang.reflect.Array;
import java.util.Arrays;
import java.util.Random;

public class Vectors {
    /** Goes through n elements. There is room for an index to be larger by up to SLACK, and k is less. */
    interface Loop<O, I> {
        long run(O o, I a, I b, int n, int k);
    }

    interface VoidLoop<O, I> {
        void run(O o, I a, I b, int n, int k);
    }

    static final int SLACK = 40;
    static final int LONGEST = 70_001;
    static final int POOL = LONGEST + 1000;
    static final int TRAINING = Integer.getInteger("training", 100);

    static final byte[] B = new byte[POOL];
    static final short[] S = new short[POOL];
    static final char[] C = new char[POOL];
    static final int[] I = new int[POOL];
    static final long[] L = new long[POOL];
    static final float[] F = new float[POOL];
    static final double[] D = new double[POOL];

    static void fillPools() {
        long[] integers = {0, 1, -1, 31, 32, 64, 127, -128, 255, 32767, -32768, 65535, Integer.MAX_VALUE,
            Integer.MIN_VALUE, 0xffffffffL, Long.MAX_VALUE, Long.MIN_VALUE};
        double[] reals = {0.0, -0.0, 0.0, -0.0, 0.5, -1.5, 2.5, Double.NaN, 1 / 0.0, -1 / 0.0, 0x1p31, -0x1p31,
            0x1p31 - 0.5, 0x1p63, Float.MAX_VALUE, Float.MIN_VALUE, Double.MAX_VALUE, Double.MIN_VALUE};
        Random random = new Random(1);
        for (int i = 0; i < POOL; i++) {
            boolean isEdge = random.nextBoolean();
            L[i] = isEdge ? integers[random.nextInt(integers.length)] : random.nextLong();
            D[i] = isEdge ? reals[random.nextInt(reals.length)] : (random.nextDouble() - 0.5) * 1000;
            B[i] = (byte) (S[i] = (short) (C[i] = (char) (I[i] = (int) L[i])));
            F[i] = (float) D[i];
        }
    }

    @SuppressWarnings("unchecked")
    static <T> T slice(T pool, int from, int length) {
        Object array = Array.newInstance(pool.getClass().getComponentType(), length);
        System.arraycopy(pool, from, array, 0, length);
        return (T) array;
    }

    static int hash(Object array) {
        return Arrays.deepHashCode(new Object[] {array});
    }

    @SuppressWarnings("unchecked")
    static <O, I> void reduces(String name, O outputs, I inputs, Loop<O, I> loop) {
        for (int i = 0; i < 70; i++) {
            int size = TRAINING + SLACK;
            loop.run(slice(outputs, 0, size), slice(inputs, i, size), slice(inputs, 99, size), TRAINING, i % 9);
        }
        long sum = 0;
        for (int n = 0; n <= 140; n++) {
            int length = n == 140 ? LONGEST : n;
            O o = slice(outputs, n, length + SLACK);
            I a = slice(inputs, 3 * n + 1, length + SLACK);
            I b = slice(inputs, 5 * n + 2, length + SLACK);
            sum = sum * 33 + loop.run(o, a, b, length, n % SLACK) + hash(o);
            if (outputs == inputs) sum = sum * 33 + loop.run(o, (I) o, n % 2 == 0 ? b : (I) o, length, n % SLACK) + hash(o);
        }
        O o = slice(outputs, 7, 200);
        try {
            sum += loop.run(o, slice(inputs, 8, 77), slice(inputs, 9, 200), 150, 3);
        } catch (ArrayIndexOutOfBoundsException e) {
            name += ": " + e.getMessage();
        }
        System.out.println(name + " " + (sum * 33 + hash(o)));
    }

    static <O, I> void maps(String name, O outputs, I inputs, VoidLoop<O, I> loop) {
        reduces(name, outputs, inputs, (o, a, b, n, k) -> {
            loop.run(o, a, b, n, k);
            return 0;
        });
    }

    static void bytesAndShorts() {
        maps("byte sums", B, B, (o, a, b, n, k) -> { for (int i = 0; i < n; i++) o[i] += (a[i] - k ^ -b[i]) & (a[i] | 5); });
        maps("byte products", B, B, (o, a, b, n, k) -> { for (int i = 0; i < n; i++) o[i] = (byte) (a[i] * b[i] + (a[i] << 3)); });
        maps("byte shifts", B, B, (o, a, b, n, k) -> { for (int i = 0; i < n; i++) o[i] = (byte) ((a[i] >> 2) + ((b[i] & 255) >> 1)); });
        maps("byte wide shifts", B, B, (o, a, b, n, k) -> { for (int i = 0; i < n; i++) o[i] = (byte) ((a[i] >>> 27) + (b[i] << k) + (a[i] >> 9)); });
        maps("byte average", B, B, (o, a, b, n, k) -> { for (int i = 0; i < n; i++) o[i] = (byte) ((a[i] & 255) + (b[i] & 255) >>> 1); });
        maps("byte extremes", B, B, (o, a, b, n, k) -> { for (int i = 0; i < n; i++) o[i] = (byte) (Math.min(a[i], b[i]) + Math.max(a[i], -7) + Math.abs(b[i])); });
        maps("byte unsigned extremes", B, B, (o, a, b, n, k) -> { for (int i = 0; i < n; i++) o[i] = (byte) (Math.min(a[i] & 255, b[i] & 255) - Math.max(a[i] & 255, 130)); });
        maps("byte saturation", B, B, (o, a, b, n, k) -> { for (int i = 0; i < n; i++) o[i] = (byte) Math.min((a[i] & 255) + (b[i] & 255), 255); });
        maps("byte choice", B, B, (o, a, b, n, k) -> { for (int i = 0; i < n; i++) { int x = a[i], y = b[i]; o[i] = (byte) (x > y ? k : x + 1); } });
        maps("byte counter", B, B, (o, a, b, n, k) -> { for (int i = 0; i < n; i++) o[i] = (byte) (a[i] + i); });
        maps("byte offset", B, B, (o, a, b, n, k) -> { for (int i = 0; i < n; i++) o[i + k] = (byte) (a[i] + 1); });
        maps("short sums", S, S, (o, a, b, n, k) -> { for (int i = 0; i < n; i++) o[i] -= a[i] * b[i] + (-a[i] << 5); });
        maps("short shifts", S, S, (o, a, b, n, k) -> { for (int i = 0; i < n; i++) o[i] = (short) ((a[i] >> 3) ^ (b[i] & 0xffff) >>> 15); });
        maps("short high product", S, S, (o, a, b, n, k) -> { for (int i = 0; i < n; i++) o[i] = (short) ((a[i] * b[i] >> 16) + (a[i] >>> 3)); });
        maps("short extremes", S, S, (o, a, b, n, k) -> { for (int i = 0; i < n; i++) o[i] = (short) (Math.min(a[i], b[i]) - Math.max(a[i], 9) + Math.abs(b[i])); });
        maps("char extremes", C, C, (o, a, b, n, k) -> { for (int i = 0; i < n; i++) o[i] = (char) (Math.min(a[i], b[i]) - Math.max(a[i], 40000) + (b[i] >> 4)); });
        maps("char choice", C, C, (o, a, b, n, k) -> { for (int i = 0; i < n; i++) { int x = a[i], y = b[i]; o[i] = (char) (x <= y ? x - 32 : y ^ 1); } });
    }

    static void intsAndLongs() {
        maps("int sums", I, I, (o, a, b, n, k) -> { for (int i = 0; i < n; i++) o[i] += (a[i] * b[i] - k ^ ~b[i]) & (-a[i] | 77); });
        maps("int shifts", I, I, (o, a, b, n, k) -> { for (int i = 0; i < n; i++) o[i] = (a[i] << 7) + (b[i] >> 31) + (b[i] >>> 1) + Integer.rotateLeft(a[i], 5); });
        maps("int variable shifts", I, I, (o, a, b, n, k) -> { for (int i = 0; i < n; i++) o[i] = (a[i] << k) + (a[i] >> b[i]) + (b[i] >>> -k); });
        maps("int extremes", I, I, (o, a, b, n, k) -> { for (int i = 0; i < n; i++) o[i] = Math.min(a[i], b[i]) * 3 + Math.max(a[i], k) + Math.abs(b[i]); });
        maps("int choice", I, I, (o, a, b, n, k) -> { for (int i = 0; i < n; i++) { int x = a[i], y = b[i]; o[i] = (x >= y ? x + 1 : k) + ((x & 1) != 0 ? y : 3) + (y < 0 ? 1 : 0); } });
        maps("int casts", I, I, (o, a, b, n, k) -> { for (int i = 0; i < n; i++) o[i] = (byte) a[i] + (char) b[i] * 3 + (short) (a[i] + b[i]) + (char) (byte) b[i]; });
        maps("int counters", I, I, (o, a, b, n, k) -> { for (int i = 0, j = k; i < n; i++, j -= 3) o[i] = i * i + j; });
        maps("long sums", L, L, (o, a, b, n, k) -> { for (int i = 0; i < n; i++) o[i] -= (a[i] + k ^ -b[i]) & (a[i] | 1L << 40); });
        maps("long products", L, L, (o, a, b, n, k) -> { for (int i = 0; i < n; i++) o[i] = a[i] * b[i] + i; });
        maps("long shifts", L, L, (o, a, b, n, k) -> { for (int i = 0; i < n; i++) o[i] = (a[i] << 33) + (b[i] >> 63) + (a[i] >> 5) + (b[i] >>> 9) + Long.rotateRight(a[i], 13); });
        maps("long variable shifts", L, L, (o, a, b, n, k) -> { for (int i = 0; i < n; i++) o[i] = (a[i] << k) + (a[i] >> b[i]) + (b[i] >>> -k); });
        maps("long extremes", L, L, (o, a, b, n, k) -> { for (int i = 0; i < n; i++) o[i] = Math.min(a[i], b[i]) + (Math.max(a[i], k) ^ Math.abs(b[i])); });
        maps("long choice", I, L, (o, a, b, n, k) -> { for (int i = 0; i < n; i++) o[i] = a[i] < b[i] ? k : 7; });
    }

    static void floatsAndDoubles() {
        maps("float sums", F, F, (o, a, b, n, k) -> { for (int i = 0; i < n; i++) o[i] += a[i] * b[i] - k; });
        maps("float quotients", F, F, (o, a, b, n, k) -> { for (int i = 0; i < n; i++) o[i] = -a[i] / Math.abs(b[i]); });
        maps("float min", F, F, (o, a, b, n, k) -> { for (int i = 0; i < n; i++) o[i] = Math.min(a[i], b[i]); });
        maps("float max", F, F, (o, a, b, n, k) -> { for (int i = 0; i < n; i++) o[i] = Math.max(a[i], b[i]); });
        maps("float root", F, F, (o, a, b, n, k) -> { for (int i = 0; i < n; i++) o[i] = (float) Math.sqrt(a[i]); });
        maps("float choice", I, F, (o, a, b, n, k) -> { for (int i = 0; i < n; i++) o[i] = (a[i] < b[i] ? 3 : k) + (a[i] >= b[i] ? 8 : 16); });
        maps("double sums", D, D, (o, a, b, n, k) -> { for (int i = 0; i < n; i++) o[i] -= a[i] * 0.1 + b[i]; });
        maps("double quotients", D, D, (o, a, b, n, k) -> { for (int i = 0; i < n; i++) o[i] = Math.sqrt(Math.abs(a[i])) / -b[i]; });
        maps("double min", D, D, (o, a, b, n, k) -> { for (int i = 0; i < n; i++) o[i] = Math.min(a[i], b[i]); });
        maps("double max", D, D, (o, a, b, n, k) -> { for (int i = 0; i < n; i++) o[i] = Math.max(a[i], b[i]); });
        maps("double rounding", D, D, (o, a, b, n, k) -> { for (int i = 0; i < n; i++) o[i] = Math.floor(a[i]) * Math.ceil(b[i]) + Math.rint(a[i]); });
        maps("double choice", B, D, (o, a, b, n, k) -> { for (int i = 0; i < n; i++) o[i] = (byte) (!(a[i] > b[i]) ? 3 : k); });
        // Without the instruction, fma goes through BigDecimal, which is too slow for extreme exponents.
        maps("float fma", F, S, (o, a, b, n, k) -> { for (int i = 0; i < n % 1000; i++) o[i] = Math.fma(a[i], b[i], -0.5f); });
        maps("double fma", D, I, (o, a, b, n, k) -> { for (int i = 0; i < n % 1000; i++) o[i] = Math.fma(a[i], b[i], -0.5); });
    }

    static void conversions() {
        maps("byte to char", C, B, (o, a, b, n, k) -> { for (int i = 0; i < n; i++) o[i] = (char) ((a[i] & 255) + b[i]); });
        maps("byte to int", I, B, (o, a, b, n, k) -> { for (int i = 0; i < n; i++) o[i] = (a[i] & 255) * b[i]; });
        maps("byte to long", L, B, (o, a, b, n, k) -> { for (int i = 0; i < n; i++) o[i] = (long) a[i] << 40 ^ (long) (b[i] & 255); });
        maps("short to long", L, S, (o, a, b, n, k) -> { for (int i = 0; i < n; i++) o[i] = (long) a[i] << 40 ^ (long) (b[i] & 0xffff); });
        maps("char to byte", B, C, (o, a, b, n, k) -> { for (int i = 0; i < n; i++) o[i] = (byte) (a[i] + (b[i] >> 8)); });
        maps("int to byte", B, I, (o, a, b, n, k) -> { for (int i = 0; i < n; i++) o[i] = (byte) (a[i] >> 16); });
        maps("int to short", S, I, (o, a, b, n, k) -> { for (int i = 0; i < n; i++) o[i] = (short) Math.max(-32768, Math.min(a[i], 32767)); });
        maps("long to byte", B, L, (o, a, b, n, k) -> { for (int i = 0; i < n; i++) o[i] = (byte) (a[i] >> 50); });
        maps("long to short", S, L, (o, a, b, n, k) -> { for (int i = 0; i < n; i++) o[i] = (short) (a[i] + b[i]); });
        maps("long to int", I, L, (o, a, b, n, k) -> { for (int i = 0; i < n; i++) o[i] = (int) (a[i] ^ a[i] >>> 32); });
        maps("int to float", F, I, (o, a, b, n, k) -> { for (int i = 0; i < n; i++) o[i] = a[i] + Float.intBitsToFloat(b[i] >>> 2); });
        maps("float to int", I, F, (o, a, b, n, k) -> { for (int i = 0; i < n; i++) o[i] = (int) a[i] + Float.floatToRawIntBits(b[i]); });
        maps("double to int", I, D, (o, a, b, n, k) -> { for (int i = 0; i < n; i++) o[i] = (int) a[i]; });
        maps("double to long", L, D, (o, a, b, n, k) -> { for (int i = 0; i < n; i++) o[i] = (long) a[i]; });
        maps("long to double", D, L, (o, a, b, n, k) -> { for (int i = 0; i < n; i++) o[i] = a[i]; });
        maps("long to float", F, L, (o, a, b, n, k) -> { for (int i = 0; i < n; i++) o[i] = a[i]; });
        maps("double to float", F, D, (o, a, b, n, k) -> { for (int i = 0; i < n; i++) o[i] = (float) a[i]; });
    }

    static void reductions() {
        reduces("int sum", I, I, (o, a, b, n, k) -> { int s = k; for (int i = 0; i < n; i++) s = s + a[i] * b[i] - o[i]; return s; });
        reduces("int product", I, I, (o, a, b, n, k) -> { int s = k; for (int i = 0; i < n; i++) s *= a[i] | 1; return s; });
        reduces("int range", I, S, (o, a, b, n, k) -> { int low = k, high = -k; for (int i = 0; i < n; i++) { low = Math.min(low, a[i] * b[i]); high = Math.max(a[i] - b[i], high); } return (long) low << 32 ^ high; });
        reduces("int bits", I, I, (o, a, b, n, k) -> { int x = k, y = ~k, z = k; for (int i = 0; i < n; i++) { x ^= a[i]; y &= a[i] | b[i] | o[i] | 1 << i; z |= a[i] & b[i] & o[i] & 1 << i; } return x + 3L * y + 5L * z; });
        reduces("count", I, B, (o, a, b, n, k) -> { int s = 0; for (int i = 0; i < n; i++) { if (a[i] < b[i]) s++; } return s; });
        reduces("conditional sum", I, I, (o, a, b, n, k) -> { int s = 0; for (int i = 0; i < n; i++) { int x = a[i]; if (x > k) s += x; } return s; });
        reduces("long sum", L, I, (o, a, b, n, k) -> { long s = k; for (int i = 0; i < n; i++) s += a[i] + o[i]; return s; });
        reduces("long range", L, L, (o, a, b, n, k) -> { long low = k, high = k, x = k; for (int i = 0; i < n; i++) { low = Math.min(low, a[i] + b[i]); high = Math.max(high, a[i] - b[i]); x ^= a[i]; } return low * 3 + high + x; });
        reduces("hash", I, C, (o, a, b, n, k) -> { int h = k; for (int i = 0; i < n; i++) h = (h << 5) + h + a[i]; return h; });
        reduces("hash backwards", I, B, (o, a, b, n, k) -> { int h = k; for (int i = n - 1; i >= 0; i--) h = a[i] - 1000003 * h; return h; });
        reduces("float range", I, F, (o, a, b, n, k) -> { float m = k; for (int i = 0; i < n; i++) m = Math.max(m, a[i]); return Float.floatToIntBits(m); });
        reduces("double range", I, I, (o, a, b, n, k) -> { double m = k; for (int i = 0; i < n; i++) m = Math.min(a[i] * 0.5, m); return Double.doubleToLongBits(m); });
        reduces("float sum", I, I, (o, a, b, n, k) -> { float s = 0; for (int i = 0; i < n; i++) s += a[i]; return Float.floatToIntBits(s); });
        reduces("prefix sums", I, I, (o, a, b, n, k) -> { int s = 0; for (int i = 0; i < n; i++) o[i] = s += a[i]; return s; });
        reduces("sum of sums", I, I, (o, a, b, n, k) -> { int s = 0, t = 0; for (int i = 0; i < n; i++) t += s += a[i]; return t; });
        reduces("mixed", I, I, (o, a, b, n, k) -> { int s = 0; for (int i = 0; i < n; i++) s = (s ^ a[i]) + b[i]; return s; });
        reduces("last", I, I, (o, a, b, n, k) -> { int x = k; for (int i = 0; i < n; i++) o[i] = x = a[i] + 1; return x; });
    }

    static void branches() {
        reduces("largest", I, I, (o, a, b, n, k) -> { int most = k; for (int i = 0; i < n; i++) { if (a[i] - b[i] > most) most = a[i] - b[i]; } return most; });
        reduces("least", I, L, (o, a, b, n, k) -> { long least = k; for (int i = 0; i < n; i++) { long x = a[i] ^ b[i]; if (least >= x) least = x; } return least; });
        reduces("where it is", I, I, (o, a, b, n, k) -> { int most = k, at = -1; for (int i = 0; i < n; i++) { if (a[i] > most) { most = a[i]; at = i; } } return at; });
        reduces("largest float", I, F, (o, a, b, n, k) -> { float most = -1; for (int i = 0; i < n; i++) { float x = Math.min(a[i], 0f); if (x > most) most = x; } return Float.floatToIntBits(most); });
        reduces("matches", I, C, (o, a, b, n, k) -> { int count = 0; for (int i = 0; i < n; i++) { if (a[i] == 31) count++; } return count; });
        maps("clamp", B, S, (o, a, b, n, k) -> { for (int i = 0; i < n; i++) { int x = a[i]; o[i] = (byte) (x < -32000 ? 0 : x > 32000 ? 255 : x >> 3); } });
        maps("rectify", F, F, (o, a, b, n, k) -> { for (int i = 0; i < n; i++) { float x = a[i]; o[i] = x > 0 ? x : x == 0 ? k : -x * 0.5f; } });
        maps("in turn", D, D, (o, a, b, n, k) -> { for (int i = 0; i < n; i++) { double x = a[i], y = b[i]; if (x != y) x += y; if (!(x <= 3)) y = x / 3; o[i] = y; } });
        maps("conditional store", I, I, (o, a, b, n, k) -> { for (int i = 0; i < n; i++) { if (a[i] > 0) o[i] = k; } });
        maps("conditional load", I, I, (o, a, b, n, k) -> { for (int i = 0; i < n; i++) o[i] = i < a.length - 50 ? a[i + 50] : k; });
        reduces("early exit", I, I, (o, a, b, n, k) -> { int s = 0; for (int i = 0; i < n; i++) { if (a[i] == 127 && b[i] == 1) break; s += a[i]; } return s; });
    }

    static void shapes() {
        maps("fill", L, L, (o, a, b, n, k) -> Arrays.fill(o, k, k + n, k));
        maps("copy ahead", I, I, (o, a, b, n, k) -> { for (int i = 0; i < n; i++) o[i + k] = a[i]; });
        maps("copy behind", I, I, (o, a, b, n, k) -> { for (int i = 0; i < n; i++) o[i] = a[i + k]; });
        maps("copy down", I, I, (o, a, b, n, k) -> { for (int i = n - 1; i >= 0; i--) o[i + 9] = a[i + k] + i; });
        maps("reversed index", S, S, (o, a, b, n, k) -> { for (int i = 0; i < n; i++) o[n - i] += a[n + k - i]; });
        maps("both ways", I, I, (o, a, b, n, k) -> { for (int i = 0; i < n; i++) o[i] = a[n - i]; });
        maps("stencil", D, D, (o, a, b, n, k) -> { for (int i = 1; i <= n; i++) o[i] = a[i - 1] + a[i + 1] - b[i]; });
        maps("recurrence", I, I, (o, a, b, n, k) -> { for (int i = 0; i < n; i++) o[i + 3] = o[i] + a[i]; });
        maps("far recurrence", I, I, (o, a, b, n, k) -> { for (int i = 0; i < n; i++) o[i + 8] = o[i] + a[i]; });
        maps("two stores", I, I, (o, a, b, n, k) -> { for (int i = 0; i < n; i++) { o[i + 5] = i; a[i + k] = -i; } });
        maps("store and load", I, I, (o, a, b, n, k) -> { for (int i = 0; i < n; i++) { o[i + 5] = i; b[i] = a[i + k]; } });
        maps("pivot", D, D, (o, a, b, n, k) -> { for (int i = 5; i < n; i++) o[i] -= a[k % 12] * b[i]; });
        maps("pivot down", I, I, (o, a, b, n, k) -> { for (int i = n; i > 0; i--) o[i] += a[n + k % 12 >> k % 2]; });
        maps("cursors", C, C, (o, a, b, n, k) -> { for (int to = k, from = 2; n-- > 0; ) o[to++] = a[from++]; });
        maps("test at the end", I, I, (o, a, b, n, k) -> { int i = 0; do o[i] ^= a[i] + 1; while (++i < n); });
        maps("counter near its end", I, I, (o, a, b, n, k) -> { int top = Integer.MAX_VALUE; for (int i = top - n; i < top; i++) o[i - (top - n)] = i; });
        reduces("counter near its start", I, I, (o, a, b, n, k) -> { int s = 0, end = Integer.MIN_VALUE + 3 * n; for (int i = Integer.MIN_VALUE; i < end; i += 3) s += i >> 1; return s; });
        maps("rows", I, I, (o, a, b, n, k) -> { int[][] m = {a, o, b}; for (int r = 1; r < 3; r++) for (int i = 0; i < n; i++) m[r][i] += m[r - 1][i + 1] * m[r - 1][k]; });
        maps("more than there are registers", I, I, (o, a, b, n, k) -> {
            for (int i = 0; i < n; i++) {
                int x = a[i];
                x = ((((((x * 3 + 101) * 5 + 102) * 7 + 103) * 9 + 104) * 11 + 105) * 13 + 106) * 15 + 107;
                x = ((((((x * 17 + 108) * 19 + 109) * 21 + 110) * 23 + 111) * 25 + 112) * 27 + 113) * 29 + 114;
                o[i] = ((((x * 31 + 115) * 33 + 116) * 35 + 117) * 37 + 118) * 39 + 119;
            }
        });
        maps("no instruction", I, I, (o, a, b, n, k) -> { for (int i = 0; i < n; i++) o[i] = a[i] / 7 + Integer.numberOfLeadingZeros(a[i]) * Integer.numberOfTrailingZeros(b[i]); });
    }

    static long grow(int[] array) {
        long sum = 0;
        for (int i = 0; i < array.length; i++) sum += array[i] += i;
        return sum;
    }

    /** Another thread has the array moved while the loop is part of the way through it. */
    static void collections() {
        Thread collector = new Thread(() -> { for (int i = 0; i < 10; i++) System.gc(); });
        long first = 0;
        boolean isSteady = true;
        for (int round = 0; round < 20 || collector.isAlive(); round++) {
            if (round == 10) collector.start();
            int[] array = new int[LONGEST];
            long sum = 0;
            for (int i = 0; i < 10; i++) sum += grow(array);
            if (round == 0) first = sum;
            isSteady &= sum == first;
        }
        System.out.println("collections " + first + " " + isSteady);
    }

    public static void main(String[] args) {
        fillPools();
        bytesAndShorts();
        intsAndLongs();
        floatsAndDoubles();
        conversions();
        reductions();
        branches();
        shapes();
        collections();
    }
}
