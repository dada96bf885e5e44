// The JDK's continuations on their own: nested ones, the reasons to be pinned, and walks of their stacks. Those that
// are dropped let go of their classes.
// jdk: 21
// javac: --add-exports=java.base/jdk.internal.vm=ALL-UNNAMED
// flags: --add-exports=java.base/jdk.internal.vm=ALL-UNNAMED -esa
import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import jdk.internal.vm.Continuation;
import jdk.internal.vm.ContinuationScope;

public class Continuations {
    static final ContinuationScope OUTER = new ContinuationScope("outer");
    static final ContinuationScope INNER = new ContinuationScope("inner");

    public static class Plugin implements Consumer<Runnable> {
        int step(int i, Runnable pause) {
            pause.run();
            return i;
        }

        @Override public void accept(Runnable pause) {
            for (int i = 0;; i++) step(i, pause);
        }
    }

    static List<String> own(StackTraceElement[] trace) {
        return Arrays.stream(trace).filter(e -> e.getClassName().equals("Continuations")).map(StackTraceElement::getMethodName).toList();
    }

    static void inside() {
        for (int i = 0; i < 3; i++) {
            System.out.println("inner " + i + " " + own(new Throwable().getStackTrace()));
            Continuation.yield(i == 1 ? OUTER : INNER);
        }
        throw new IllegalStateException("done");
    }

    static void outside() {
        Continuation inner = new Continuation(INNER, Continuations::inside);
        try {
            while (true) {
                inner.run();
                System.out.println("back in outer, inner at " + own(inner.getStackTrace()));
            }
        } catch (IllegalStateException e) {
            System.out.println(e.getMessage() + " " + inner.isDone());
        }
    }

    static void tryToYield(String label) {
        try {
            Continuation.yield(OUTER);
        } catch (IllegalStateException e) {
            label += " " + e.getMessage();
        }
        System.out.println(label);
    }

    static class Initializer {
        static { tryToYield("initializer"); }
    }

    static void pins() {
        synchronized (OUTER) { tryToYield("monitor"); }
        Continuation.pin();
        tryToYield("critical " + Continuation.isPinned(OUTER));
        Continuation.unpin();
        new Initializer();
        StackWalker.getInstance().walk(frames -> { tryToYield("native"); return null; });
        tryToYield("free");
    }

    @SuppressWarnings("unchecked")
    static WeakReference<ClassLoader> abandonPlugin() throws Exception {
        URL home = Continuations.class.getProtectionDomain().getCodeSource().getLocation();
        ClassLoader loader = new URLClassLoader(new URL[] {home}, null);
        Consumer<Runnable> plugin = (Consumer<Runnable>) loader.loadClass("Continuations$Plugin").getConstructor().newInstance();
        Continuation running = new Continuation(OUTER, () -> plugin.accept(() -> Continuation.yield(OUTER)));
        for (int i = 0; i < 30_000; i++) {
            running.run();
            if (i % 10_000 == 0) System.gc();
        }
        return new WeakReference<>(loader);
    }

    public static void main(String[] args) throws Exception {
        Continuation outer = new Continuation(OUTER, Continuations::outside);
        outer.run();
        System.out.println("both at " + own(outer.getStackTrace()));
        outer.run();
        System.out.println("outer done " + outer.isDone());

        for (Continuation pinned = new Continuation(OUTER, Continuations::pins); !pinned.isDone(); ) pinned.run();

        WeakReference<ClassLoader> loader = abandonPlugin();
        for (int i = 0; i < 100 && loader.get() != null; i++) {
            System.gc();
            Thread.sleep(10);
        }
        System.out.println("unloaded " + (loader.get() == null));
    }
}
