// Takes the stack traces of threads that run, take traces themselves and end, none of which needs a pause.
// run: -Xlog:safepoint
// forbid: ThreadDump
import java.io.InputStream;
import java.util.Arrays;
import java.util.concurrent.CountDownLatch;

public class OtherStacks {
    static final int SAMPLES = 50;

    public static class Spinner implements Runnable {
        public static volatile boolean isSpinning;
        public static volatile boolean isOver;
        static Object latest;

        static int descend(int depth) {
            if (depth > 0) return descend(depth - 1) + 1;
            for (isSpinning = true; !isOver; Thread.yield()) {
                for (int i = 0; i < 100; i++) latest = new int[8];
            }
            return 0;
        }

        @Override
        public void run() {
            descend(20);
        }
    }

    // A trace has to keep such a class alive, by a reference that the traced thread makes for the asking one.
    static class Unloadable extends ClassLoader {
        Class<?> copyOf(Class<?> type) throws Exception {
            try (InputStream in = type.getResourceAsStream(type.getName() + ".class")) {
                byte[] bytes = in.readAllBytes();
                return defineClass(null, bytes, 0, bytes.length);
            }
        }
    }

    static long framesOf(Thread thread, String method) {
        return Arrays.stream(thread.getStackTrace()).filter(frame -> frame.getMethodName().equals(method)).count();
    }

    static void sampleSpinner() throws Exception {
        Class<?> type = new Unloadable().copyOf(Spinner.class);
        Thread spinner = new Thread((Runnable) type.getConstructor().newInstance());
        spinner.start();
        while (!type.getField("isSpinning").getBoolean(null)) Thread.yield();
        int whole = 0;
        for (int i = 0; i < SAMPLES; i++) whole += framesOf(spinner, "descend") == 21 ? 1 : 0;
        type.getField("isOver").setBoolean(null, true);
        while (spinner.getStackTrace().length != 0 || spinner.isAlive()) Thread.yield();
        System.out.println("whole traces of a running thread: " + whole);
    }

    static int samplePartner(Thread partner, CountDownLatch begun, CountDownLatch done) throws InterruptedException {
        begun.countDown();
        begun.await();
        int found = 0;
        for (int i = 0; i < SAMPLES; i++) found += framesOf(partner, "samplePartner");
        done.countDown();
        done.await();
        return found;
    }

    public static void main(String[] args) throws Exception {
        sampleSpinner();

        CountDownLatch begun = new CountDownLatch(2);
        CountDownLatch done = new CountDownLatch(2);
        Thread main = Thread.currentThread();
        int[] foundByOther = new int[1];
        Thread other = new Thread(() -> {
            try {
                foundByOther[0] = samplePartner(main, begun, done);
            } catch (InterruptedException e) {
                throw new AssertionError(e);
            }
        });
        other.start();
        int found = samplePartner(other, begun, done);
        other.join();
        System.out.println("threads that trace each other: " + found + " " + foundByOther[0]);
    }
}
