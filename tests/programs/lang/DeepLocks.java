// Recursion that holds many locks in each frame overflows. A synchronized method that could not take its lock
// runs none of its code, and leaves its callers' locks alone.
// flags: -Xss256k
public class DeepLocks {
    int unlocked;
    int unbalanced;

    synchronized void methods() {
        try {
            first();
        } finally {
            if (!Thread.holdsLock(this)) unlocked++;
        }
    }
    synchronized void first() { second(); }
    synchronized void second() { third(); }
    synchronized void third() { blocks(); }

    void blocks() {
        synchronized (this) { synchronized (DeepLocks.class) { synchronized (this) { synchronized (this) {
            synchronized (this) { synchronized (this) { synchronized (this) { synchronized (this) {
                synchronized (this) { synchronized (this) { synchronized (this) { synchronized (this) {
                    methods();
                } } } }
            } } } }
        } } } }
    }

    // Each number of locks held beforehand makes another of them the one that is too many.
    void start(int held) {
        if (held == 0) {
            methods();
        } else {
            synchronized (this) { start(held - 1); }
        }
    }

    public static void main(String[] args) {
        DeepLocks locks = new DeepLocks();
        int overflows = 0;
        for (int round = 0; round < 34; round++) {
            try {
                locks.start(round);
            } catch (StackOverflowError e) {
                overflows++;
            }
            if (Thread.holdsLock(locks) || Thread.holdsLock(DeepLocks.class)) locks.unbalanced++;
        }
        System.out.println(overflows + " " + locks.unlocked + " " + locks.unbalanced);
    }
}
