/** Loops that are peeled or unswitched, and the values that they leave behind. */
public class LoopCopies {
    // needs: peel
    // loop lacks: Multiply
    static int settledVariable(int[] array, int scale) {
        int sum = 0;
        int gap = 0;
        for (int value : array) {
            sum = (sum ^ value) + gap * scale;
            gap = scale;
        }
        return sum + gap;
    }

    // needs: unswitch
    // loop lacks: (Branch|Select\S*) v\d+ [!=]= 0
    static long invariantBranch(int[] array, boolean adds) {
        long result = 1;
        int i = 0;
        for (; i < array.length; i++) {
            if (adds) {
                result += array[i];
            } else {
                result = result * 31 ^ array[i];
            }
            if (result == 28) return -i;
            if (array[i] > 30) break;
        }
        return result / (array.length - 3) + i;
    }

    // needs: range-checks
    // loop lacks: Guard
    static int checkedByHand(int from, int to, int limit) {
        int hash = 0;
        for (int i = from; i < to; i++) {
            if (i < 0 || i + 1 >= limit) hash = -hash;
            hash = hash * 31 + i;
            if (2 * i > limit + 40) hash++;
        }
        return hash;
    }

    // needs: range-checks
    // loop lacks: Guard
    static int twoCountersAndLateTest(int[] from, int[] to, int count) {
        int i = 0;
        int place = to.length - 1;
        do {
            to[place--] = from[i] / 3;
        } while (++i < count);
        return place;
    }

    static int largest(int... values) {
        int best = Integer.MIN_VALUE;
        for (int value : values) best = Math.max(best, value);
        return best;
    }

    // needs: short-loops
    // lacks: NewArray|Load|Poll
    static int variableArguments(int a, int b) { return largest(a, b, a ^ b) + largest(); }

    public static void main(String[] args) {
        long sum = 0;
        for (int i = 0; i < 300; i++) {
            int[] array = java.util.stream.IntStream.range(i % 7, 20 + i % 17).toArray();
            sum += settledVariable(array, i) + invariantBranch(array, i % 2 == 0) + checkedByHand(i % 5, 20, 30);
            sum += twoCountersAndLateTest(array, new int[40], 10 + i % 4) + variableArguments(i, 77);
        }
        System.err.println(twoCountersAndLateTest(new int[1], new int[1], -5));
        System.err.println(sum + " " + settledVariable(new int[0], 3) + " " + settledVariable(new int[1], 3) + " "
            + checkedByHand(0, 99, 90) + " " + checkedByHand(-1, 9, 90));
        try {
            invariantBranch(new int[3], false);
        } catch (ArithmeticException e) {
            System.err.println(e.getMessage());
        }
    }
}
