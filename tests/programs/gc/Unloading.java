// A loader and its compiled code go when nothing leads to them; an instance, a Class or a frame keeps them.
// So does a compilation, for as long as it runs, which is why none runs in the background here.
// demi-flags: -Xbatch
// run: -Xbatch -XX:CompileThresholdScaling=0.05 -XX:+PrintCompilation -Xlog:class+unload -XX:+VerifyAfterGC
// expect: Unloading\$Plugin::mix
// then: \[class,unload\] .*Unloading\$Plugin
// then: ^nothing keeps it: false$
// expect 4: \[class,unload\] .*Unloading\$Plugin
import java.io.InputStream;
import java.lang.ref.WeakReference;
import java.util.function.IntSupplier;

public class Unloading {
    public static class Plugin implements IntSupplier, Runnable {
        static final int[] TABLE = {1, 2, 3};

        static int mix(int x) { return x * 31 + TABLE[x & 1]; }

        public int getAsInt() {
            int x = 0;
            for (int i = 0; i < 2000; i++) x = mix(x);
            return x;
        }

        public void run() {
            new Thread(Plugin::report).start();
        }

        // By now only this frame and its thread's task lead to the class.
        static void report() { Host.whileRunning(); }
    }

    public static class Host {
        static final java.util.concurrent.Semaphore GO = new java.util.concurrent.Semaphore(0);
        static volatile Thread thread;

        public static void whileRunning() {
            thread = Thread.currentThread();
            GO.acquireUninterruptibly();
        }
    }

    static class Loader extends ClassLoader {
        Class<?> define() throws Exception {
            try (InputStream in = Unloading.class.getResourceAsStream("Unloading$Plugin.class")) {
                byte[] bytes = in.readAllBytes();
                return defineClass(null, bytes, 0, bytes.length);
            }
        }
    }

    static Object keeper;
    static WeakReference<Loader> loader;

    static void load() throws Exception {
        Loader fresh = new Loader();
        loader = new WeakReference<>(fresh);
        keeper = fresh.define().getConstructor().newInstance();
        System.out.println(((IntSupplier) keeper).getAsInt());
    }

    static void report(String what) {
        System.gc();
        System.out.println(what + " keeps it: " + !loader.refersTo(null));
    }

    public static void main(String[] args) throws Exception {
        load();
        report("an instance");
        keeper = null;
        report("nothing");

        load();
        keeper = keeper.getClass();
        report("its Class");

        load();
        keeper = java.lang.reflect.Array.newInstance(keeper.getClass(), 0);
        report("an empty array");

        load();
        ((Runnable) keeper).run();
        keeper = null;
        while (Host.thread == null) Thread.yield();
        report("a running thread");
        Host.GO.release();
        Host.thread.join();
        Host.thread = null;
        // A thread may hold its last objects for a moment after it has been joined.
        for (int i = 0; i < 1000 && !loader.refersTo(null); i++) System.gc();
        report("a finished thread");
    }
}
