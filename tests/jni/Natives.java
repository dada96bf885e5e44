import java.lang.management.*;
import java.net.*;
import java.nio.*;
import java.util.*;
import java.util.concurrent.Callable;

/** Drives library.c. What it prints must be the same on every VM. */
public class Natives {
    static { System.loadLibrary("library"); }

    interface Named { default String name() { return "default"; } }
    static class Base implements Named { String kind() { return "base"; } }
    static class Derived extends Base { String kind() { return "derived"; } }
    static class Values {
        boolean z; byte b; char c; short s; int i; volatile long j; float f; double d; Object l;
        static boolean Z; static byte B; static char C; static short S; static int I; static long J; static float F;
        static double D; static Object L;

        Values(boolean z, byte b, char c, short s, int i, long j, float f, double d, Object l) {
            this.z = z; this.b = b; this.c = c; this.s = s; this.i = i; this.j = j; this.f = f; this.d = d; this.l = l;
        }
        boolean z() { return z; } byte b() { return b; } char c() { return c; } short s() { return s; }
        int i() { return i; } long j() { return j; } float f() { return f; } double d() { return d; } Object l() { return l; }
        static boolean Z() { return Z; } static byte B() { return B; } static char C() { return C; }
        static short S() { return S; } static int I() { return I; } static long J() { return J; }
        static float F() { return F; } static double D() { return D; } static Object L() { return L; }

        public String toString() { return Arrays.asList(z, b, (int) c, s, i, j, f, d, l, Z, B, (int) C, S, I, J, F, D, L).toString(); }
    }
    /** Loads a second library from a loader of its own. */
    public static class Plugin {
        public static void load(String path) { System.load(path); }
    }

    static native String spread(byte b, double d0, char c, float f0, short s, double d1, boolean z, long j0, Object o, float f1,
        double d2, double d3, double d4, double d5, float f2, double d6, int i0, long j1, int i1, int i2, int i3, int i4, long j2,
        String last);
    static native boolean narrowBoolean(int bits);
    static native byte narrowByte(int bits);
    static native char narrowChar(int bits);
    static native float half(float value);
    native Object choose(int how, double weight, Object a, Object b);
    static native double weigh(boolean usesEnv, byte b, float f, short s, long j);
    static native int over_loaded(int value);
    static native int over_loaded(String[] values);
    static native int caf\u00e9();
    static native int registered();
    static native void register(int which);
    synchronized native boolean holdsOwnLock();
    synchronized native void runLocked(Runnable action);

    static native String everyType(Values values);
    static native String everyArray(Object[] arrays);
    static native String strings(String text);
    static native String classes(byte[] file, ClassLoader loader);
    static native String references();
    static native Object fail(int how, Object subject);
    static native String recover(Callable<?> action);
    static native int recurse(int depth);
    static native ByteBuffer buffers(Buffer direct, Buffer heap);
    static native long sumCritically(int[] from, int[] to);
    static native void fillAroundCall(int[] array, Runnable action);
    static native String fromOwnThread(ThreadGroup group);

    static void churn() {
        for (int i = 0; i < 2_000; i++) garbage = new byte[1_000];
        System.gc();
    }
    static Object garbage;
    static int recurseInJava(int depth) { return depth == 0 ? 0 : 1 + recurse(depth - 1); }
    static String describeThread() {
        Thread thread = Thread.currentThread();
        return thread.getName() + " " + thread.getThreadGroup().getName() + " " + thread.isDaemon();
    }

    static void show(String label, Callable<Object> action) {
        try {
            System.out.println(label + ": " + action.call());
        } catch (Throwable e) {
            System.out.println(label + ": " + (e instanceof LinkageError || e instanceof ArrayStoreException ? e.getClass() : e));
        }
    }

    static String monitorsOf(Thread thread, Object receiver) {
        ThreadInfo info = ManagementFactory.getThreadMXBean().getThreadInfo(new long[] {thread.getId()}, true, false)[0];
        List<String> monitors = new ArrayList<>();
        for (MonitorInfo monitor : info.getLockedMonitors()) {
            boolean isReceiver = monitor.getIdentityHashCode() == System.identityHashCode(receiver);
            monitors.add((isReceiver ? "receiver" : "other") + " in " + monitor.getLockedStackFrame().getMethodName());
        }
        return monitors.toString();
    }

    synchronized void callLocked(Natives receiver, Runnable action) { receiver.runLocked(action); }
    synchronized void reportLocked(String[] report) { report[0] = monitorsOf(Thread.currentThread(), this); }

    /** The frame of a synchronized native is not given the lock of another object of its class. */
    static String framesOfMonitors() throws Exception {
        Natives receiver = new Natives();
        String[] report = new String[2];
        Thread caller = new Thread(() -> new Natives().callLocked(receiver, () -> receiver.reportLocked(report)));
        synchronized (receiver) {
            caller.start();
            while (!String.valueOf(ManagementFactory.getThreadMXBean().getThreadInfo(caller.getId()).getLockName()).startsWith("Natives@")) Thread.yield();
            report[1] = monitorsOf(caller, receiver);
        }
        caller.join();
        return Arrays.toString(report);
    }

    static void signatures() {
        show("spread", () -> spread((byte) -1, 0.5, '\uffff', 1.5f, (short) -2, 2.5, true, 1L << 40, null, 3.5f, 4.5, 5.5, 6.5, 7.5,
            8.5f, 9.5, -3, -4, 5, 6, 7, 8, 9, "last"));
        show("narrow", () -> narrowBoolean(0x100) + " " + narrowBoolean(2) + " " + narrowByte(0x1ff) + " " + (int) narrowChar(-1));
        show("names", () -> over_loaded(1) + " " + over_loaded(new String[2]) + " " + caf\u00e9() + " " + new Natives().holdsOwnLock());
        show("monitors", Natives::framesOfMonitors);
        show("hot", () -> {
            double sum = 0;
            for (int i = 0; i < 50_000; i++) sum += half(i) + registered();
            return sum;
        });
        show("wrappers", () -> {
            Set<Object> seen = new LinkedHashSet<>();
            Natives self = new Natives() { public String toString() { return "self"; } };
            for (int i = 0; i < 1_000; i++) {
                seen.add(narrowBoolean(0x100) + " " + narrowBoolean(2) + " " + (int) narrowByte(0x1ff) + " " + (int) narrowChar(-1));
                seen.add(weigh(i % 3 == 0, (byte) -1, 0.5f, (short) -6, 1L << 40));
                seen.add(self.choose(0, -1, "a", "b") + " " + self.choose(0, 1, "a", null) + " " + self.choose(3, 1, "a", "b"));
                if (i % 333 == 0) seen.add(self.choose(1, 0, new String("moved"), "b") + " " + self.choose(1, 0, "a", null));
                try {
                    seen.add(self.choose(2, 0, "a", "b"));
                } catch (IllegalStateException e) {
                    seen.add(e + " in " + e.getStackTrace()[0].getMethodName());
                }
            }
            return seen;
        });
        for (int which = 0; which < 4; which++) {
            int chosen = which;
            show("register " + which, () -> {
                register(chosen);
                return registered();
            });
        }
    }

    static void data() throws Exception {
        show("types", () -> everyType(new Values(true, (byte) -1, '\u20ac', (short) -2, -3, -4L << 40, 0.5f, -0.25, "text")));
        Object[] arrays = {new boolean[] {true, false, true}, new byte[] {1, 2, 3}, new char[] {'a', 'b', 'c'}, new short[] {1, 2, 3},
            new int[] {1, 2, 3}, new long[] {1, 2, 3L << 40}, new float[] {1, 2, 3}, new double[] {1, 2, 3}};
        show("arrays", () -> everyArray(arrays) + Arrays.deepToString(arrays));
        show("Latin-1", () -> strings("a\u00e9\0z"));
        show("UTF-16", () -> strings("a\u20ac\ud83d\ude00"));
        byte[] file = Natives.class.getResourceAsStream("Natives$Plugin.class").readAllBytes();
        show("classes", () -> classes(file, new ClassLoader(null) {}));
        show("buffers", () -> {
            ByteBuffer direct = ByteBuffer.allocateDirect(24).put(9, (byte) 42);
            ByteBuffer view = buffers(direct.position(8).asIntBuffer(), ByteBuffer.allocate(1));
            return view + " " + view.get(1);
        });
        show("critical", () -> {
            Thread collector = new Thread(() -> { for (int i = 0; i < 5; i++) churn(); });
            collector.start();
            int[] from = new int[1_000], to = new int[1_000];
            Arrays.fill(from, 3);
            boolean isRight = true;
            do {
                isRight &= sumCritically(from.clone(), to) == 3_000 && Arrays.equals(from, to);
            } while (collector.isAlive());
            return isRight;
        });
    }

    static void callsInCriticalRegion() {
        show("calls in a critical region", () -> {
            int[] array = new int[2], inner = new int[1];
            fillAroundCall(array, () -> {
                sumCritically(new int[] {7}, inner);
                // More than fits in Demi's eden.
                for (int i = 0; i < 3; i++) churn();
            });
            try {
                fillAroundCall(new int[2], () -> { throw new IllegalStateException(); });
            } catch (IllegalStateException e) {
                churn();
            }
            return Arrays.toString(array) + inner[0];
        });
        // At nearly any time one of the threads is in a region, and together they allocate many heaps.
        show("overlapping regions", () -> {
            Thread[] threads = new Thread[4];
            for (int i = 0; i < threads.length; i++) {
                threads[i] = new Thread(() -> {
                    for (int j = 0; j < 2_000; j++) {
                        fillAroundCall(new int[2], () -> {
                            garbage = new byte[20_000];
                            Thread.yield();
                        });
                    }
                });
                threads[i].start();
            }
            for (Thread thread : threads) thread.join();
            return "ended";
        });
    }

    static void unloading() throws Exception {
        String path = new java.io.File("libplugin.so").getAbsolutePath();
        URL[] here = {Natives.class.getProtectionDomain().getCodeSource().getLocation()};
        Callable<Object> load = () -> new URLClassLoader(here, null).loadClass("Natives$Plugin").getMethod("load", String.class).invoke(null, path);
        load.call();
        for (int tries = 0; tries < 500 && System.getProperty("plugin.unloaded") == null; tries++) {
            System.gc();
            Thread.sleep(10);
        }
        load.call();
        System.out.println("unloaded: " + System.getProperty("plugin.unloaded") + ", loads: " + System.getProperty("plugin.loads"));
    }

    public static void main(String[] args) throws Exception {
        if (args.length > 0) {
            callsInCriticalRegion();
            return;
        }
        signatures();
        data();
        show("references", Natives::references);
        for (int how = 0; how < 16; how++) {
            int chosen = how;
            show("fail " + how, () -> fail(chosen, new String[1]));
        }
        show("recover", () -> recover(() -> { throw new IllegalStateException("from Java"); }));
        show("recursion", () -> recurse(50));
        show("overflow", () -> recurse(Integer.MAX_VALUE));
        show("thread", () -> fromOwnThread(new ThreadGroup("group")));
        unloading();
    }
}
