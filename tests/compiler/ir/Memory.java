/** Loads and stores that are needless, and some that only look it. */
public class Memory {
    int a, b;
    byte small;
    volatile int flag;
    static Memory kept;

    // needs: loads
    // has 1: Load.Int .a
    static int loadedTwice(Memory m, int[] array) {
        int first = m.a;
        m.b = array[0] = first;
        return first + m.a;
    }

    // needs: loads
    // lacks: = Load
    // has: Narrow
    static int storedThenLoaded(Memory m, int x) {
        m.small = (byte) x;
        return m.small + 1000;
    }

    // needs: loads
    // lacks: = Load
    static int storedOnBothPaths(Memory m, int x) {
        if ((x & 1) == 0) m.a = x; else m.a = x / 3;
        return m.a;
    }

    // needs: loads
    // has 1: Load.Int I<<2
    static int neighbours(int[] array, int i) {
        int first = array[i];
        array[i + 1] = first + 1;
        return array[i];
    }

    // has 2: Load.Int .a
    static int aliased(Memory m, Memory other) {
        int first = m.a;
        other.a = first + 1;
        return first + m.a;
    }

    // has 2: Load.Int .a
    static int acrossVolatile(Memory m) { return m.a + m.flag + m.a; }

    // needs: stores
    // has 1: Store .a
    static void overwritten(Memory m, int x) {
        m.a = x;
        m.a = x + 1;
    }

    // has 2: Store .a
    static void seenByHandler(Memory m, int x) {
        m.a = x;
        m.a = 1000 / x;
    }

    // needs: stores
    // lacks: Store .a
    // has: Store .b
    static void zeroAlready(int x) {
        Memory m = new Memory();
        m.a = 0;
        m.b = x;
        kept = m;
    }

    // needs: offsets
    // has: Load.Int I<<2\+24
    static int constantOffset(int[] array, int i) { return array[(i & 7) + 2] + 1000; }

    public static void main(String[] args) {
        Memory m = new Memory();
        int[] array = new int[16];
        long sum = 0;
        for (int i = 1; i < 200; i++) {
            sum += loadedTwice(m, array) + storedThenLoaded(m, i * 3) + storedOnBothPaths(m, i) + neighbours(array, i & 7)
                + aliased(m, i % 2 == 0 ? m : new Memory()) + acrossVolatile(m) + constantOffset(array, i);
            overwritten(m, i);
            seenByHandler(m, i);
            zeroAlready(i);
        }
        try {
            seenByHandler(m, 0);
        } catch (ArithmeticException e) {
            System.err.println(sum + " " + m.a + " " + kept.a + " " + kept.b);
        }
    }
}
