// A virtual thread that recurses without end overflows, even if it yields at each level and so never has much on
// its carrier's stack. Scoped values are right afterwards, wherever the stack ran out.
// jdk: 25
// flags: -Xss256k
// skip: collect
// output: yielding = overflowed
// output: platform = outer inner outer false
// output: virtual = outer inner outer false
public class Overflow {
    static final ScopedValue<String> NAME = ScopedValue.newInstance();
    static final ScopedValue<Integer> DEPTH = ScopedValue.newInstance();

    static int endless() {
        Thread.yield();
        return endless() + 1;
    }

    static void bindDeeper(int depth) {
        try {
            ScopedValue.where(DEPTH, depth + 1).run(() -> bindDeeper(depth + 1));
        } catch (StackOverflowError expected) {
            // The next line may overflow too, which the caller then catches.
        }
        if (DEPTH.orElse(0) != depth) throw new AssertionError(DEPTH.get() + " at " + depth);
    }

    static String afterOverflow() {
        bindDeeper(0);
        Thread.yield();
        return NAME.get();
    }

    static void scopes(String label) {
        String seen = ScopedValue.where(NAME, "outer").call(() ->
                afterOverflow() + " " + ScopedValue.where(NAME, "inner").call(Overflow::afterOverflow) + " " + NAME.get());
        System.out.println(label + " = " + seen + " " + NAME.isBound());
    }

    public static void main(String[] args) throws Exception {
        Thread.startVirtualThread(() -> {
            try {
                endless();
            } catch (StackOverflowError expected) {
                System.out.println("yielding = overflowed");
            }
        }).join();
        // Nothing may be first linked or initialized at the end of the stack.
        ScopedValue.where(DEPTH, 0).run(() -> DEPTH.orElse(DEPTH.get()));
        DEPTH.orElse(0);
        scopes("platform");
        Thread.startVirtualThread(() -> scopes("virtual")).join();
    }
}
