import java.util.function.UnaryOperator;

/** Locks, boxes and merged objects that compiled code does without, and that a trap brings back. */
public class LocksAndBoxes {
    static final class Counter {
        int count;

        synchronized void add(int n) {
            if (n < 0) System.err.println("holds " + Thread.holdsLock(this));
            count += n;
        }
    }

    record Point(long x, double y) {
        Point plus(int n) { return new Point(x + n, y + 0.5); }
    }

    static final UnaryOperator<Integer> TWICE = n -> n * 2;
    static final Integer SEVEN = 7;
    static Object kept;

    // needs: escape-analysis
    // lacks: Monitor|NewInstance
    static int localLock(int n) {
        Counter counter = new Counter();
        synchronized (counter) {
            for (int i = 0; i < 5; i++) counter.add(n);
        }
        if (n < 0) System.err.println("still holds " + Thread.holdsLock(counter));
        return counter.count;
    }

    // needs: coarsen-locks
    // has 1: MonitorEnter
    // has 1: MonitorExit
    static int lockedTwice(Counter counter) {
        synchronized (counter) { counter.count++; }
        synchronized (counter) { return counter.count *= 3; }
    }

    // has 1: MonitorEnter
    static int lockedAcrossLoop(Counter counter, int n) {
        synchronized (counter) { for (int i = 0; i < n; i++) counter.count ^= i; }
        synchronized (counter) { return counter.count; }
    }

    // The division may leave for the interpreter.
    // has 2: MonitorEnter
    static int trapBetweenLocks(Counter counter, int divisor) {
        synchronized (counter) { counter.count++; }
        int quotient = 100 / divisor;
        synchronized (counter) { return counter.count += quotient; }
    }

    // lacks: Box|NewInstance|Load
    static int boxedCall(int n) { return TWICE.apply(n); }

    // needs: escape-analysis
    // lacks: Box|NewInstance|Load
    static long boxedSum(int n, int step) {
        Long sum = 0L;
        for (int i = 0; i < n; i++) sum += step;
        if (step < 0) System.err.println(sum + " is cached: " + (sum == Long.valueOf(sum.longValue())));
        return sum;
    }

    // Whether two boxes are one depends on the cache.
    // has: Load.Reference
    static boolean comparedBox(int n) { return (Integer) n == SEVEN; }

    // needs: escape-analysis
    // lacks: NewInstance
    static double mergedInLoop(int n) {
        Point point = new Point(0, 0);
        for (int i = 0; i < n; i++) {
            if (i % 3 != 0) point = point.plus(i);
            if (i == 99) kept = point;
        }
        return point.x + point.y;
    }

    // After the merge, the object has two names.
    // has 2: NewInstance
    static int mergedAndStillUsed(int n) {
        Counter first = new Counter();
        Counter either = n % 2 == 0 ? first : new Counter();
        either.count = n;
        return first.count;
    }

    // has: NewInstance
    static int mergedTwice(int n) {
        Counter a = new Counter();
        Counter b = a;
        for (int i = 0; i < n % 3; i++) {
            a = new Counter();
            b = new Counter();
        }
        a.count = n;
        return b.count;
    }

    // needs: escape-analysis
    // lacks: NewInstance
    static boolean compared(Object other, int n) { return new Point(n, 0) == other; }

    public static void main(String[] args) {
        Counter counter = new Counter();
        double sum = 0;
        for (int i = 1; i < 300; i++) {
            sum += localLock(i) + lockedTwice(counter) + trapBetweenLocks(counter, i) + boxedCall(i) + boxedSum(9, i)
                + mergedInLoop(i % 20) + mergedAndStillUsed(i) + mergedTwice(i);
            sum += lockedAcrossLoop(counter, i);
            if (comparedBox(i % 200) || compared(kept, i)) sum++;
        }
        try {
            trapBetweenLocks(counter, 0);
        } catch (ArithmeticException e) {
            System.err.println(sum + " " + Thread.holdsLock(counter));
        }
        System.err.println(localLock(-1) + " " + boxedSum(9, -2) + " " + boxedSum(9, -200) + " " + comparedBox(7) + " "
            + mergedInLoop(120) + " " + kept);
    }
}
