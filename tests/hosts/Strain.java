import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

public class Strain {
    static volatile Object sink;

    static int one() { return 1; }

    // Compiles, collects in every way, shrinks the heap, starts a thread and looks at a file.
    static int work() throws Exception {
        Thread other = new Thread(() -> { for (int i = 0; i < 300_000; i++) sink = new int[i % 100]; });
        other.start();
        for (int round = 0; round < 3; round++) {
            byte[] large = new byte[12 << 20];
            for (int i = 0; i < large.length; i += 1000) {
                if (large[i] != 0) throw new AssertionError("memory was not zeroed");
                large[i] = 1;
            }
            large = null;
            System.gc();
        }
        other.join();
        return Files.size(Path.of(System.getProperty("java.home"), "release")) > 0 ? 1 : 0;
    }

    static int overflow() {
        try {
            return overflow();
        } catch (StackOverflowError expected) {
            return 1;
        }
    }

    static void takeUntilRefused(Runnable take) {
        try {
            for (;;) take.run();
        } catch (OutOfMemoryError expected) { }
    }

    public static void main(String[] args) throws Exception {
        List<Object> kept = new ArrayList<>();
        List<Thread> threads = new ArrayList<>();
        for (String what : args) {
            switch (what) {
                case "threads" -> takeUntilRefused(() -> {
                    Thread thread = new Thread(() -> { while (!Thread.interrupted()) LockSupport.park(); });
                    thread.start();
                    threads.add(thread);
                });
                case "buffers" -> takeUntilRefused(() -> kept.add(ByteBuffer.allocateDirect(1 << 20)));
                case "heap" -> {
                    List<Object> arrays = new ArrayList<>();
                    takeUntilRefused(() -> arrays.add(new Object[20_000]));
                    arrays.clear();
                }
                default -> throw new IllegalArgumentException(what);
            }
            System.gc();
        }
        for (Thread thread : threads) thread.interrupt();
        for (Thread thread : threads) thread.join();
        for (int i = 0; i < 300_000; i++) sink = new int[i % 100];
        System.out.println("worked " + (args.length == 0 ? work() : 1));
    }
}
