import java.io.IOException;
import java.io.InputStream;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;

public class Holder {
    static final Semaphore release = new Semaphore(0);
    static Thread caller;
    static int depth;

    static native int hostAction();

    static int one() { return 1; }

    // Has another thread hold a lock that the calling thread needs in order to end.
    static void hold(boolean group) throws InterruptedException {
        caller = Thread.currentThread();
        Object lock = group ? caller.getThreadGroup() : caller;
        CountDownLatch held = new CountDownLatch(1);
        new Thread(() -> {
            synchronized (lock) {
                held.countDown();
                release.acquireUninterruptibly();
            }
        }).start();
        held.await();
    }

    static boolean isCallerAlive() { return caller.isAlive(); }

    static void releaseAndAwaitCaller() throws InterruptedException {
        release.release();
        caller.join();
        while (caller.getThreadGroup() != null || Thread.activeCount() > 1) Thread.sleep(1);
    }

    static int descend(int frames) { return frames == 0 ? 0 : 1 + descend(frames - 1); }

    static int callHost() { return hostAction(); }

    static void overflow() {
        depth++;
        overflow();
    }

    static int depthWithStack(long bytes) throws InterruptedException {
        depth = 0;
        Thread thread = new Thread(null, () -> {
            try {
                overflow();
            } catch (StackOverflowError expected) { }
        }, "deep", bytes);
        thread.start();
        thread.join();
        return depth;
    }

    static String resource(ClassLoader loader) throws IOException {
        try (InputStream in = loader.getResource("version.txt").openStream()) {
            return new String(in.readAllBytes());
        }
    }

    static void pack(String path, String version) throws IOException {
        java.nio.file.Path next = java.nio.file.Path.of(path + ".next");
        try (var jar = new java.util.jar.JarOutputStream(java.nio.file.Files.newOutputStream(next))) {
            jar.putNextEntry(new java.util.zip.ZipEntry("version.txt"));
            jar.write(version.getBytes());
        }
        next.toFile().renameTo(new java.io.File(path));
    }
}
