/** Branches that become conditional moves, or that need not be taken twice. */
public class Branches {
    static int calls;

    // needs: selects
    // has 1: Select
    // lacks: Branch
    static int unpredictable(int x, int y) { return (x & 1) == 0 ? y + 1 : y - x; }

    // has: Branch
    // lacks: Select
    static int predictable(int x, int y) { return (x & 15) == 0 ? y + 1 : y - x; }

    // has: Branch
    static int mayThrow(int x, int y) { return x != 0 ? y / x : 0; }

    // needs: selects
    // has: Compare
    // lacks: Branch
    static boolean flag(double x) { return x > 190; }

    static boolean isBetween(int x) { return x > 2 && x < 6; }

    // needs: thread-jumps
    // has 2: Branch
    // lacks: Phi|Compare|Select
    static void predicate(int x) {
        if (isBetween(x)) calls++;
    }

    static int positionOf(int x) {
        if (x == 1) return 0;
        if (x == 4) return 1;
        if (x == 7) return 2;
        return 3;
    }

    // This is what a switch with patterns comes to.
    // needs: thread-jumps
    // lacks: Switch
    static void dispatch(int x) {
        switch (positionOf(x)) {
            case 0 -> calls += 2;
            case 1, 2 -> calls ^= 5;
            default -> calls--;
        }
    }

    // lacks: Multiply
    static int settledLate(int n) {
        int mode = 0;
        for (int i = 0; i < n; i++) {
            if (i < 0) mode = 1;
            calls += mode * n;
        }
        return calls;
    }

    public static void main(String[] args) {
        long sum = 0;
        for (int i = 0; i < 200; i++) {
            predicate(i % 9);
            dispatch(i % 9);
            sum += unpredictable(i, 5) + predictable(i, 5) + mayThrow(i % 2, 5) + (flag(i % 2 * 200) ? 1 : 0) + settledLate(5);
        }
        System.err.println(sum + " " + flag(Double.NaN));
    }
}
