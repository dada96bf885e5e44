// Where a stack trace starts, what it hides, how deep it goes, and that it outlives its classes' other uses.
import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.function.Supplier;

public class StackTraces {
    static class Refilled extends RuntimeException {
        Refilled() { this("inner"); }
        Refilled(String message) { super(message); }
        @Override public Throwable fillInStackTrace() { return super.fillInStackTrace(); }
    }

    static class MadeInConstructor {
        final Throwable made = new Error();
    }

    public static class Plugin implements Supplier<Throwable> {
        public Throwable get() { return new Exception(); }
    }

    static void print(String label, StackTraceElement[] trace) {
        System.out.println(label);
        for (StackTraceElement frame : trace) {
            System.out.println("  " + frame + " " + frame.getClassLoaderName() + " " + frame.getModuleVersion());
        }
    }

    static Throwable thrownBy(Runnable action) {
        try {
            action.run();
        } catch (Throwable e) {
            return e;
        }
        throw new AssertionError("nothing was thrown");
    }

    static Throwable at(int depth) { return depth == 0 ? new Throwable() : at(depth - 1); }

    static void nullMessages() {
        int[] none = null;
        System.out.println(thrownBy(() -> none[0]++).getMessage());
        System.out.println(thrownBy(() -> { throw new NullPointerException(); }).getMessage());
        System.out.println(thrownBy(() -> Thread.holdsLock(null)).getMessage());
        java.util.function.Consumer<String> hidden = String::length;
        System.out.println(thrownBy(() -> hidden.accept(null)).getMessage());
        System.out.println(thrownBy(() -> none.clone()).fillInStackTrace().getMessage());
    }

    @SuppressWarnings("unchecked")
    static void unloading() throws Exception {
        URL[] path = {StackTraces.class.getProtectionDomain().getCodeSource().getLocation()};
        ClassLoader loader = new URLClassLoader("plugins", path, null);
        Throwable kept = ((Supplier<Throwable>) loader.loadClass(Plugin.class.getName()).getConstructor().newInstance()).get();
        WeakReference<ClassLoader> weak = new WeakReference<>(loader);
        loader = null;
        System.gc();
        System.out.println("the trace keeps its loader: " + (weak.get() != null));
        print("plugin", kept.getStackTrace());
        kept = null;
        System.gc();
        System.out.println("and then lets go: " + (weak.get() == null));
    }

    static void otherThreads() throws Exception {
        CountDownLatch done = new CountDownLatch(1);
        // No lambda: HotSpot shows hidden frames, and their addresses, in other threads' traces.
        Thread waiter = new Thread() {
            public void run() {
                try {
                    done.await();
                } catch (InterruptedException e) {
                    throw new AssertionError(e);
                }
            }
        };
        print("not started", waiter.getStackTrace());
        waiter.start();
        while (waiter.getState() != Thread.State.WAITING) Thread.yield();
        print("waiting", waiter.getStackTrace());
        print("among all", Thread.getAllStackTraces().get(waiter));
        print("this one", Thread.getAllStackTraces().get(Thread.currentThread()));
        done.countDown();
        waiter.join();
        print("ended", waiter.getStackTrace());
    }

    public static void main(String[] args) throws Exception {
        print("refilled", new Refilled().getStackTrace());
        print("in a constructor", new MadeInConstructor().made.getStackTrace());
        print("lambda", thrownBy(() -> List.of(0).forEach(n -> System.out.println(1 / n))).getStackTrace());
        print("native", thrownBy(() -> new Object().notify()).getStackTrace());
        System.out.println(at(1000).getStackTrace().length + " " + at(2000).getStackTrace().length);
        nullMessages();
        unloading();
        otherThreads();
    }
}
