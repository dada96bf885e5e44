/** Runs code for the first time, compiles it, traps, locks and throws, while the host refuses it memory. */
public class Starved {
    static native void starve();

    static class Shape { int sides() { return 0; } }
    static class Square extends Shape { @Override int sides() { return 4; } }

    static final Object LOCK = new Object();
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

    static boolean holdsLocks() { return Thread.holdsLock(LOCK) || Thread.holdsLock(Starved.class); }
}
