/** Runs code for the first time, compiles it, traps, locks and throws, while the host refuses it memory. */
public class Starved {
    static native void starve();
    static native int failures();

    static class Shape { int sides() { return 0; } }
    static class Square extends Shape { @Override int sides() { return 4; } }

    static final Object LOCK = new Object();
    static long[] garbage;
    static volatile int[][] young;
    static final int[] TABLE = {1, 2, 3};

    static synchronized int descend(int depth) { return depth == 0 ? 0 : descend(depth - 1) + 1; }

    static int step(Shape shape, int i) {
        int[] pair = {i, 1};
        try {
            synchronized (LOCK) {
                if (i % 700 == 699) pair[1] = descend(100);
                return shape.sides() + pair[1] + TABLE[i < 1500 ? i % 3 : i % 4];
            }
        } catch (ArrayIndexOutOfBoundsException e) {
            return pair[0];
        }
    }

    static int sum(Shape shape, int from, int to) {
        int sum = 0;
        for (int i = from; i < to; i++) sum += step(shape, i);
        return sum;
    }

    static int run() throws InterruptedException {
        int sum = sum(new Shape(), 0, 600);
        starve();
        sum += sum(new Shape(), 600, 1550) + sum(new Square(), 0, 50);
        synchronized (LOCK) { LOCK.wait(1); }
        return sum;
    }

    /** Compiled code reads through its references right after the collection, before it polls. */
    static int readAcrossCollection() {
        young = new int[][] {{7}};
        int[][] numbers = young;
        Runtime.getRuntime().gc();
        return numbers[0][0];
    }

    static int collect() {
        for (int i = 0; i < 6; i++) readAcrossCollection();
        // The young objects will be moved to where this lies, which until then reads as wild references.
        garbage = new long[8000];
        java.util.Arrays.fill(garbage, -1);
        readAcrossCollection();
        garbage = null;
        Unmapped.descend(new Square());
        return Unmapped.sum;
    }

    /** Is interpreted, and has a frame at each call in descend, which is more places than a method keeps maps for. */
    static class Unmapped {
        static final int CALLS = 40;
        static int depth, callsLeft, sum;

        static void descend(Shape shape) {
            callsLeft = ++depth;
            next(); next(); next(); next(); next(); next(); next(); next(); next(); next();
            next(); next(); next(); next(); next(); next(); next(); next(); next(); next();
            next(); next(); next(); next(); next(); next(); next(); next(); next(); next();
            next(); next(); next(); next(); next(); next(); next(); next(); next(); next();
            sum += shape.sides();
        }

        static void next() {
            if (--callsLeft != 0) return;
            if (depth < CALLS) {
                descend(new Square());
                return;
            }
            starve();
            sum += readAcrossCollection();
        }
    }

    static volatile boolean mayEnd;

    /** An ending thread locks its Thread object to wake its joiners, and queuing for a lock takes memory. */
    static String endWhileLocked() throws InterruptedException {
        Thread ending = new Thread(() -> {
            while (!mayEnd) Thread.yield();
            starve();
        });
        Thread joiner = new Thread(() -> {
            try {
                ending.join();
            } catch (InterruptedException e) {
                throw new AssertionError(e);
            }
        });
        ending.start();
        joiner.start();
        while (joiner.getState() != Thread.State.WAITING) Thread.sleep(1);
        synchronized (ending) {
            mayEnd = true;
            // Fewer failures may all have come before it got to the lock.
            while (failures() < 20 && ending.getState() == Thread.State.RUNNABLE) Thread.sleep(1);
        }
        joiner.join(20_000);
        return (ending.isAlive() ? "alive, " : "dead, ") + (joiner.isAlive() ? "not joined" : "joined");
    }

    static boolean holdsLocks() { return Thread.holdsLock(LOCK) || Thread.holdsLock(Starved.class); }
}
