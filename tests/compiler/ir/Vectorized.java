import java.util.Arrays;

/** Which loops get vectors, and in what form. The counts of lanes are left open, since CPUs differ. */
public class Vectorized {
    // needs: vectorize
    // has 1: BeginVectors
    // has 1: Broadcast
    // loop has: Lanewise.Vector Multiply Fx
    // loop lacks: Broadcast
    // lacks: AddressOf
    static void scaled(float[] to, float[] from, float factor) {
        for (int i = 0; i < to.length; i++) to[i] += from[i] * factor;
    }

    // The vector loop is unrolled in its turn, and the loop that finishes is not.
    // needs: unroll
    // loop has 5: VectorStore
    // loop has 1: = Store
    static void filled(int[] array, int value) {
        for (int i = 0; i < array.length; i++) array[i] = value;
    }

    // needs: vectorize
    // has 2: BeginVectors
    // loop has: Add Bx
    // lacks: Convert . to
    static void bytesStayNarrow(byte[] to, byte[] from) {
        for (int i = 0; i < to.length; i++) to[i] += Math.abs(from[i]);
    }

    // loop has: Convert Z to Sx
    // loop has: ShiftRightUnsigned Sx
    // lacks: Ix
    static void averageNeedsShorts(byte[] to, byte[] from) {
        for (int i = 0; i < to.length; i++) to[i] = (byte) ((to[i] & 0xff) + (from[i] & 0xff) >> 1);
    }

    // needs: vectorize
    // has 1: Reduce.Long Add
    // has 1: Reduce.Int Maximum
    // loop lacks: Reduce
    static long reduced(int[] array) {
        long sum = 0;
        int most = 0;
        for (int value : array) {
            sum += value;
            most = Math.max(most, value);
        }
        return sum + most;
    }

    // needs: vectorize
    // loop has: Reduce.Int Add
    static int hashed(int[] array) {
        int hash = 1;
        for (int value : array) hash = 31 * hash + value;
        return hash;
    }

    // The branch is predictable, so the loop that finishes keeps it.
    // needs: vectorize
    // has 1: Reduce.Int Maximum
    // loop lacks: Select
    static int largest(int[] array) {
        int most = 0;
        for (int value : array) {
            if (value > most) most = value;
        }
        return most;
    }

    // needs: vectorize
    // loop has: Compare > Fx
    static void rectified(float[] to, float[] from) {
        for (int i = 0; i < to.length; i++) {
            float value = from[i];
            to[i] = value > 0 ? value : 0;
        }
    }

    // lacks: Vector
    static float floatSum(float[] array) {
        float sum = 0;
        for (float value : array) sum += value;
        return sum;
    }

    // lacks: Vector
    static void recurrence(int[] array) {
        for (int i = 1; i < array.length; i++) array[i] = array[i - 1] * 3 + 1;
    }

    // Only different arrays may take the vector loop.
    // has: Select.Int v0 == v1|Select.Int v1 == v0
    // has: VectorStore
    static void mayOverlap(int[] to, int[] from) {
        for (int i = 1; i < to.length; i++) to[i] = from[i - 1] + 1;
    }

    // Reading ahead is harmless, whichever arrays they are.
    // lacks: Select.Int v\d+ ==
    // has: VectorStore
    static void readsAhead(int[] to, int[] from) {
        for (int i = 1; i < to.length; i++) to[i - 1] = from[i] + 1;
    }

    // loop has: VectorStore Dx
    static void multiplied(double[][] c, double[][] a, double[][] b) {
        for (int i = 0; i < c.length; i++) {
            for (int k = 0; k < b.length; k++) {
                for (int j = 0; j < 64; j++) c[i][j] += a[i][k] * b[k][j];
            }
        }
    }

    // The vector loop starts at an aligned address, and hands back in time for the poll.
    // loop has 1: Poll
    // loop has 1: AddressOf
    // loop has: Select.Int v\d+ >u 32768
    // loop has: VectorStore
    static void longLoop(int[] array) {
        for (int i = 0; i < array.length; i++) array[i] += i;
    }

    public static void main(String[] args) {
        float[] floats = new float[200], others = new float[200];
        int[] ints = new int[200], more = new int[200], many = new int[100_000];
        byte[] bytes = new byte[200], source = new byte[200];
        double[][] product = new double[3][64], factor = new double[3][64];
        long sum = 0;
        for (int i = 0; i < 200; i++) {
            others[i] = source[i] = (byte) i;
            factor[i % 3][i % 64] = i;
            scaled(floats, others, i);
            rectified(floats, floats);
            filled(more, i);
            sum += largest(more);
            bytesStayNarrow(bytes, source);
            averageNeedsShorts(bytes, source);
            recurrence(more);
            mayOverlap(ints, i % 2 == 0 ? more : ints);
            readsAhead(ints, i % 3 == 0 ? more : ints);
            multiplied(product, factor, factor);
            if (i < 20) longLoop(many);
            sum = sum * 3 + reduced(ints) + hashed(ints) + (long) floatSum(floats);
        }
        System.err.println(sum + " " + Arrays.deepHashCode(new Object[] {bytes, product, many}));
    }
}
