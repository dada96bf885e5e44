import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

// What the tests of the embedding API call.
public class Guest {
    static int counter;
    static final int FIXED = Integer.parseInt("7");
    static volatile boolean running;
    static Object kept;

    String name;
    long total;

    Guest(String name) { this.name = name; }

    static class Polite extends Guest {
        Polite() { super("polite"); }
        @Override String greet(String other) { return "Dear " + other; }
    }

    String greet(String other) { return name + " greets " + other; }
    static int add(int a, int b) { return a + b; }
    static int next() { return ++counter; }
    static String all(boolean z, byte b, char c, short s, int i, long j, float f, double d) {
        return z + " " + b + " " + (int) c + " " + s + " " + i + " " + j + " " + f + " " + d;
    }
    static byte negate(byte b) { return (byte) -b; }
    static double half(double d) { return d / 2; }
    static String echo(String text) { return text; }
    static int codePoints(String text) { return text.codePointCount(0, text.length()); }
    static String which(Object o) { return "object"; }
    static String which(List<?> o) { return "list"; }
    static int[] reversed(int[] values) {
        int[] result = new int[values.length];
        for (int i = 0; i < values.length; i++) result[i] = values[values.length - 1 - i];
        return result;
    }
    static void increment(ByteBuffer buffer) {
        for (int i = 0; i < buffer.capacity(); i++) buffer.put(i, (byte) (buffer.get(i) + 1));
    }
    static ByteBuffer direct(int size) { return ByteBuffer.allocateDirect(size).put(0, (byte) 42); }
    static void print() { System.out.println("to out"); System.err.println("to err"); }
    static void fail(String message) { throw new IllegalStateException(message, new IOException("cause")); }
    static void failEndlessly() { throw new Error() { @Override public String toString() { while (true) { } } }; }

    static native int hostAdd(int a, int b);
    static native String hostText(String text, long number, double ratio);
    native String hostName();
    static native int down(int depth);
    static native void hostAction();
    static int up(int depth) { return depth == 0 ? 0 : down(depth - 1) + 1; }
    static int sumInHost(int count) {
        int sum = 0;
        for (int i = 0; i < count; i++) sum = hostAdd(sum, 1);
        return sum;
    }
    static String attempt() {
        try {
            hostAction();
            return "nothing";
        } catch (RuntimeException e) {
            return e.toString();
        }
    }
    static void actInThread() throws InterruptedException {
        Thread thread = new Thread(Guest::hostAction);
        thread.start();
        thread.join();
    }
    static void failInHandler(boolean exits) throws InterruptedException {
        Thread thread = new Thread(() -> { throw new IllegalStateException(); }, "failing");
        thread.setUncaughtExceptionHandler((failed, error) -> {
            if (exits) System.exit(3);
            throw new AssertionError();
        });
        thread.start();
        thread.join();
    }

    static int churn(int count) {
        int sum = 0;
        for (int i = 0; i < count; i++) {
            int[] cell = new int[64];
            kept = cell;
            sum += cell.length;
        }
        return sum;
    }
    static void exhaustHeap() {
        List<long[]> hoard = new ArrayList<>();
        while (true) hoard.add(new long[1000]);
    }
    static int recurse(int depth) { return recurse(depth + 1) + 1; }
    static void exit(int status) {
        try {
            System.exit(status);
        } finally {
            System.out.println("finally");
        }
    }
    static void hook() { Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println("hook"))); }
    static int startSleepers(int most) {
        int started = 0;
        try {
            for (; started < most; started++) new Thread(() -> block("park")).start();
        } catch (OutOfMemoryError refused) {
            return started;
        }
        return started;
    }
    static void hoardClasses(byte[] bytes) {
        List<Class<?>> hoard = new ArrayList<>();
        while (true) hoard.add(new ClassLoader() { final Class<?> defined = defineClass(null, bytes, 0, bytes.length); }.defined);
    }

    // Tries its best never to return.
    static void block(String how) {
        while (true) {
            try {
                running = true;
                switch (how) {
                    case "spin" -> { while (true) { } }
                    case "count" -> { for (int i = 0; i < Integer.MAX_VALUE; i++) for (int j = 0; j < Integer.MAX_VALUE; j++) counter += i ^ j; }
                    case "sleep" -> Thread.sleep(Long.MAX_VALUE);
                    case "wait" -> { synchronized (Guest.class) { Guest.class.wait(); } }
                    case "park" -> LockSupport.park();
                    case "lock" -> { synchronized (Guest.class) { new Thread(() -> { synchronized (Guest.class) { } }).start(); block("sleep"); } }
                    default -> throw new IllegalArgumentException(how);
                }
            } catch (Throwable caught) {
                System.out.println("caught " + caught);
            }
        }
    }
}
