// What a program drops without closing does not pile up, though the heap is far from full. Nor do idle threads
// keep descriptors.
// modes: default
// demi-flags: -Xms1g -Xmn900m -XX:+DisableExplicitGC
// output: streams are closed: true
// output: deflaters are freed: true
// output: descriptors of idle threads: 0
import java.io.*;
import java.nio.ByteBuffer;
import java.nio.channels.Pipe;
import java.nio.file.*;
import java.util.concurrent.*;
import java.util.zip.Deflater;

public class DroppedResources {
    static int descriptors() { return new File("/proc/self/fd").list().length; }

    public static void main(String[] args) throws Exception {
        int threads = 50;
        Pipe pipe = Pipe.open();
        int before = descriptors();
        CountDownLatch done = new CountDownLatch(threads);
        ExecutorService pool = Executors.newFixedThreadPool(threads);
        for (int i = 0; i < threads; i++) {
            pool.submit(() -> {
                Files.readAllBytes(Path.of("/dev/null"));
                pipe.source().read(ByteBuffer.allocate(1));
                done.countDown();
                return null;
            });
        }
        Thread.sleep(50);
        pipe.sink().write(ByteBuffer.allocate(threads));
        done.await();
        int kept = descriptors() - before;
        pool.shutdown();

        int most = 0;
        for (int i = 1; i <= 5000; i++) {
            new FileInputStream("/dev/null");
            if (i % 100 == 0) most = Math.max(most, descriptors());
        }
        System.out.println("streams are closed: " + (most < 1000));

        // A quarter of a megabyte each.
        ConcurrentLinkedQueue<java.lang.ref.WeakReference<Deflater>> made = new ConcurrentLinkedQueue<>();
        for (int i = 0; i < 2000; i++) made.add(new java.lang.ref.WeakReference<>(new Deflater()));
        System.out.println("deflaters are freed: " + (made.stream().filter(one -> !one.refersTo(null)).count() < 300));
        System.out.println("descriptors of idle threads: " + kept);
    }
}
