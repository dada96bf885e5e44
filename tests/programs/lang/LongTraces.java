// Each level of a deep recursion wraps the exception from below. The causes' traces would take 160 MB if the equal
// ones were not shared, and those that differ must stay apart.
// flags: -Xmx32m -Xss16m
// modes: default interpreter concurrent
// concurrent-flags: -XX:CollectEvery=5000
// output: 1: 2
// output: 1022: 1023
// output: 1023: 1024
// output: 20001: 1024
// output: left right left
public class LongTraces {
    static void descend(int depth) {
        if (depth == 0) throw new IllegalStateException();
        try {
            descend(depth - 1);
        } catch (IllegalStateException e) {
            throw new IllegalStateException(null, e);
        }
    }

    static Throwable bury(int depth) { return depth == 0 ? new Throwable() : bury(depth - 1); }
    static Throwable left() { return bury(1022); }
    static Throwable right() { return bury(1022); }
    static String oldest(Throwable made) { return made.getStackTrace()[1023].getMethodName(); }

    public static void main(String[] args) {
        try {
            descend(20_000);
        } catch (IllegalStateException e) {
            int causes = 0;
            for (Throwable cause = e; cause != null; cause = cause.getCause()) {
                if (++causes == 1 || causes == 1022 || causes == 1023 || causes == 20_001)
                    System.out.println(causes + ": " + cause.getStackTrace().length);
            }
        }
        System.out.println(oldest(left()) + " " + oldest(right()) + " " + oldest(left()));
    }
}
