import java.util.*;

public class Yielding {
    static native int pause(int number);

    static int depth() {
        try {
            return depth() + 1;
        } catch (StackOverflowError e) {
            return 0;
        }
    }

    static void spin() { for (;;) { } }

    // Each frame holds a lock and objects across the host's yield.
    static int work(int number, int depth) {
        List<Integer> kept = new ArrayList<>(List.of(number, depth));
        synchronized (kept) {
            int inner = depth == 0 ? pause(number) : work(number, depth - 1);
            if (number % 50 == 0 && depth == 0) System.gc();
            return Thread.holdsLock(kept) ? inner + kept.get(1) : -1;
        }
    }
}
