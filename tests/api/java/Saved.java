import java.io.*;
import java.lang.invoke.*;
import java.lang.ref.*;
import java.nio.ByteBuffer;
import java.util.*;
import java.util.concurrent.*;
import java.util.function.*;

public class Saved {
    static int count;
    static Object kept;
    static final Map<Integer, String> words = new HashMap<>();
    static final BlockingQueue<Runnable> jobs = new LinkedBlockingQueue<>();

    static native int ask();

    static int next() { return ++count; }

    static int askOften() {
        int sum = 0;
        for (int i = 0; i < 50_000; i++) sum += ask();
        return sum;
    }

    static void askOnWorker() {
        FutureTask<Integer> answer = new FutureTask<>(Saved::ask);
        jobs.add(answer);
        kept = answer;
    }

    static int answer() throws Exception { return (Integer) ((Future<?>) kept).get(); }

    static void keep(Object object) { kept = object; }

    static Object kept() { return kept; }

    static void keepBuffer(int size) { kept = ByteBuffer.allocateDirect(size); }

    static void keepArray(int size) { kept = new byte[size]; }

    static void keepLastOf(int count) { kept = Arrays.stream(new byte[count][1 << 20]).toList().get(count - 1); }

    static int release() { return Runtime.version().feature(); }

    // True where there is nothing to refuse.
    static boolean mayWidenSegments() throws Exception {
        if (release() < 22) return true;
        Class<?> segment = Class.forName("java.lang.foreign.MemorySegment");
        try {
            segment.getMethod("reinterpret", long.class).invoke(segment.getField("NULL").get(null), 8);
            return true;
        } catch (java.lang.reflect.InvocationTargetException e) {
            return !e.getCause().getMessage().contains("DEMI_GRANT_RAW_MEMORY");
        }
    }

    static void keepUnsafe() throws Exception { kept = Class.forName("sun.misc.Unsafe"); }

    static void keepJar(String path) throws IOException { kept = new java.util.jar.JarFile(path); }

    static String variable(String name) { return String.valueOf(System.getenv(name)); }

    static void startWorker() {
        Thread worker = new Thread(() -> {
            try {
                while (true) jobs.take().run();
            } catch (InterruptedException e) {
                throw new Error(e);
            }
        });
        worker.setDaemon(true);
        worker.start();
    }

    // Makes classes that come and go, garbage and code, partly on another thread.
    static int work(int round) throws Throwable {
        MethodHandle add = MethodHandles.lookup().findStatic(Integer.class, "sum",
                                                             MethodType.methodType(int.class, int.class, int.class));
        MethodHandle addRound = MethodHandles.insertArguments(add, 0, round);
        IntFunction<String> word = i -> "w" + i % 97 + round;
        for (int i = 0; i < 5_000; i++) words.put((int) addRound.invokeExact(i) % 1000, word.apply(i));
        FutureTask<Integer> hash = new FutureTask<>(words::hashCode);
        jobs.add(hash);
        kept = new Object[] {new byte[200_000 + round], new WeakReference<>(new Object()), addRound};
        return hash.get();
    }
}
