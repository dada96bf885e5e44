/** What is taken out of loops. */
public class Loops {
    static class Odd extends Loops {}
    static class Even extends Loops {}

    int[] data = new int[64];
    int scale = 3;

    // needs: invariants,peel
    // loop lacks: Load.* \.|null_check|Multiply
    static int invariantFields(Loops in, int n) {
        int sum = 0;
        for (int i = 0; i < n; i++) sum += in.data[i] + in.scale * n;
        return sum;
    }

    // needs: loads
    // loop lacks: Load
    static int updatedField(Loops in, int n) {
        for (int i = 0; i < n; i++) in.scale = in.scale * 5 + i & 7;
        return in.scale;
    }

    // needs: bounds
    // loop lacks: Guard (unreached|range_check)
    static int untilEqual(int[] array, int from, int to) {
        int sum = 0;
        for (int i = from; i != to; i++) sum = sum * 3 + array[i];
        return sum;
    }

    // The goal may lie behind the start, so nothing is guessed about it.
    // loop has: Branch v\d+ [!=]= v\d+
    static int untilGoal(int[] array, int goal) {
        int sum = 0;
        for (int i = 0; i < array.length && i != goal; i++) sum = sum * 3 + array[i];
        return sum;
    }

    // The tests hide the cast from the parser's short memory, but the load must stay below it.
    // loop has: Load.Int .scale
    static int castLongAgo(Object thing, int n) {
        int sum = thing.getClass() == String.class ? 1 : 0;
        for (int i = 0; i < n; i++) {
            if (i % 4 != 3) continue;
            Loops loops = (Loops) thing;
            if (thing instanceof Odd) sum += 1; if (thing instanceof Odd) sum += 2;
            if (thing instanceof Odd) sum += 4; if (thing instanceof Odd) sum += 5;
            if (thing instanceof Odd) sum += 7; if (thing instanceof Odd) sum += 8;
            if (thing instanceof Odd) sum += 10; if (thing instanceof Odd) sum += 11;
            if (thing instanceof Odd) sum += 13; if (thing instanceof Odd) sum += 14;
            if (thing instanceof Odd) sum += 16; if (thing instanceof Odd) sum += 17;
            if (thing instanceof Odd) sum += 19; if (thing instanceof Odd) sum += 20;
            if (thing instanceof Odd) sum += 22; if (thing instanceof Odd) sum += 23;
            if (thing instanceof Odd) sum += 25; if (thing instanceof Odd) sum += 26;
            sum += loops.scale;
        }
        return sum;
    }

    // loop has: Load.Int .scale
    static int writtenInLoop(Loops in, Loops other, int n) {
        int sum = 0;
        for (int i = 0; i < n; i++) other.scale = (sum += in.scale) & 7;
        return sum;
    }

    // The field may not be read before the test that says that it is there.
    // loop has: Load.Reference .data
    static int castInLoop(Object o, int n) {
        int sum = 0;
        for (int i = 0; i < n; i++) {
            if (o instanceof Loops) sum += ((Loops) o).data.length;
        }
        return sum;
    }

    // needs: range-checks
    // lacks: Guard (range_check|loop_range)
    static int wholeArray(int[] array) {
        int sum = 0;
        for (int value : array) sum += value;
        return sum;
    }

    // needs: range-checks
    // has: Guard loop_range
    // loop lacks: Guard
    static void linearIndices(int[] from, int[] to, int n, int shift) {
        for (int i = n - 1; i >= 0; i--) to[2 * i + shift] = from[n - i];
    }

    // needs: range-checks
    // loop lacks: Guard
    static void variableStep(int[] array, int start, int step) {
        for (int i = start; i < array.length; i += step) array[i]++;
    }

    // needs: polls
    // lacks: Poll|loop_length
    static int boundedLoop(int x) {
        for (int i = 0; i < 12; i++) x = x * 31 + i;
        return x;
    }

    // needs: polls
    // has: Guard loop_length
    // loop lacks: Poll
    static int guardedLoop(int n) {
        int x = 0;
        for (int i = 0; i < n; i++) x = x % 1001 == 0 ? x / 7 + 1 : x + i;
        return x;
    }

    // loop has: Poll
    static int uncountedLoop(int x) {
        int steps = 0;
        for (; x > 1; steps++) x = x % 2 == 0 ? x / 2 : 3 * x + 1;
        return steps;
    }

    // needs: unroll
    // loop has 5: Xor.Int
    static int unrolled(int from, int to) {
        int x = 0;
        for (int i = from; i < to; i++) x = x * 33 ^ i;
        return x;
    }

    static void attempt(Runnable action) {
        try {
            action.run();
        } catch (RuntimeException e) {
            System.err.println(e.getClass().getName());
        }
    }

    public static void main(String[] args) {
        Loops loops = new Loops();
        int[] array = new int[64];
        Object[] things = {loops, "text", 1};
        long sum = 0;
        for (int i = 0; i < 200; i++) {
            linearIndices(array, loops.data, 20, i % 9);
            variableStep(array, i % 5, 1 + i % 3);
            sum += updatedField(loops, 30) + untilEqual(array, i % 5, 30) + untilGoal(array, i % 99);
            sum += castLongAgo(i % 2 == 0 ? new Odd() : new Even(), 30);
            sum += invariantFields(loops, 30) + writtenInLoop(loops, loops, 30) + castInLoop(things[i % 3], 30)
                + wholeArray(array) + boundedLoop(i) + guardedLoop(30) + uncountedLoop(i + 20) + unrolled(i, i + 20 + i % 4);
        }
        attempt(() -> untilEqual(array, 9, 5));
        attempt(() -> linearIndices(array, loops.data, 20, -3));
        attempt(() -> variableStep(array, 1, Integer.MAX_VALUE));
        System.err.println(sum + " " + invariantFields(null, 0) + " " + wholeArray(array) + " " + wholeArray(loops.data)
            + " " + unrolled(Integer.MIN_VALUE, Integer.MIN_VALUE + 2) + " " + unrolled(Integer.MAX_VALUE - 9, Integer.MAX_VALUE)
            + " " + guardedLoop(2_000_000));
    }
}
