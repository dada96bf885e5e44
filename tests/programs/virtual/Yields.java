// Virtual threads yield from every kind of frame, with every kind of value alive, and go on rightly.
// jdk: 21
// flags: -Djdk.virtualThreadScheduler.parallelism=2
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntSupplier;

public class Yields {
    record Pair(int left, Object right) { }

    static class Late { int of(int x) { return x + 1; } }
    static class Later extends Late { @Override int of(int x) { return x * 7; } }

    static Late late = new Late();
    static volatile boolean released;

    static void show(String label, Callable<Object> work) throws Exception {
        List<FutureTask<Object>> tasks = new ArrayList<>();
        for (int i = 0; i < 3; i++) {
            tasks.add(new FutureTask<>(work));
            Thread.startVirtualThread(tasks.get(i));
        }
        System.out.print(label + " =");
        for (FutureTask<Object> task : tasks) System.out.print(" " + task.get());
        System.out.println();
    }

    static boolean bool(int i) { Thread.yield(); return i % 3 == 0; }
    static byte tiny(int i) { Thread.yield(); return (byte) -i; }
    static char letter(int i) { Thread.yield(); return (char) (-i); }
    static float single(int i) { Thread.yield(); return i / 4f; }
    static double twice(int i) { Thread.yield(); return i / 8.0; }
    static long wide(int i) { Thread.yield(); return -i * 0x1_0000_0001L; }
    static String text(int i) { Thread.yield(); return "n" + i; }

    // Each result is awaited with the earlier ones on the operand stack.
    static long results(int i) {
        return (bool(i) ? 1 : 0) + tiny(i) + letter(i) + (long) (single(i) * 4 + twice(i) * 8) + wide(i) + text(i).length();
    }

    // More arguments than there are registers, which are read only after the yield.
    static long many(int depth, Object a, long b, Object c, int d, Object e, long f, Object g, int h, Object i, double j,
            double k, double l, double m, double n, double o, double p, double q, double r, Object s) {
        long below = depth == 0 ? wide(d) : many(depth - 1, s, f, a, h, c, b, e, d, g, r, j, k, l, m, n, o, p, q, i);
        Thread.yield();
        return below * 31 + ("" + a + c + e + g + i + s).hashCode() + b + d + f + h + (long) (j + k + l + m + n + o + p + q + r * 3);
    }

    // Compiled code need not make these objects, unless it is deoptimized.
    static int eliminated(int i) {
        Pair outer = new Pair(i, new Pair(-i, new int[] {i, 2 * i}));
        Thread.yield();
        return outer.left + ((int[]) ((Pair) outer.right).right)[1];
    }

    static int thrower(int depth) {
        Thread.yield();
        if (depth == 0) throw new IllegalStateException("bottom");
        if (depth % 4 != 0) return thrower(depth - 1);
        try {
            return thrower(depth - 1);
        } catch (IllegalStateException caught) {
            Thread.yield();
            if (depth < 8) throw caught;
            return depth + caught.getStackTrace().length;
        }
    }

    // The loop is taken over while it runs, and its code is invalidated while it is parked.
    static long loop(int turns) {
        long sum = 0;
        int[] kept = {turns};
        for (int i = 0; i < turns; i++) {
            sum += late.of(i);
            if (i % 1000 == 0) Thread.yield();
            if (i == turns - 5) while (!released) LockSupport.park();
        }
        return sum + kept[0];
    }

    static List<String> names(StackTraceElement[] trace) {
        return Arrays.stream(trace).map(StackTraceElement::getMethodName).toList();
    }

    // The callers are all still frozen when the trace is taken.
    static Object traced(int depth) {
        if (depth > 0) return traced(depth - 1);
        Thread.yield();
        List<String> walked = StackWalker.getInstance().walk(frames -> frames.map(StackWalker.StackFrame::getMethodName).toList());
        return walked.equals(names(new Throwable().getStackTrace())) + " " + walked.size() + " " + walked.getLast() + " " + callerAfterYield();
    }

    static String callerAfterYield() {
        Thread.yield();
        return StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE).getCallerClass().getName();
    }

    // An initializer is called by the VM, so the thread keeps its carrier.
    static class Slow {
        static final int VALUE = ((IntSupplier) () -> {
            Thread.yield();
            LockSupport.parkNanos(1_000_000);
            return 5;
        }).getAsInt();
    }

    static long sum(int count, java.util.function.IntToLongFunction term) {
        long sum = 0;
        for (int i = 0; i < count; i++) sum = sum * 3 + term.applyAsLong(i);
        return sum;
    }

    public static void main(String[] args) throws Exception {
        show("results", () -> sum(1500, Yields::results));
        show("arguments", () -> sum(600, i -> many(i % 4, "a" + i, i, "c", -i, "e" + i, 7L << 40, "g", 9, "i", 1, 2, 3, 4, 5, 6, 7, 8, i, "s" + i)));
        show("eliminated", () -> sum(8000, Yields::eliminated));
        show("exceptions", () -> sum(400, i -> thrower(8 + i % 5)));
        show("traces", () -> traced(300));
        show("initializer", () -> Slow.VALUE);
        MethodHandle handle = MethodHandles.lookup().findStatic(Yields.class, "text", MethodType.methodType(String.class, int.class));
        Method method = Yields.class.getDeclaredMethod("twice", int.class);
        show("indirect", () -> sum(500, i -> {
            try {
                return ((String) handle.invokeExact(i)).hashCode() + ((Double) method.invoke(null, i)).longValue();
            } catch (Throwable failure) {
                throw new AssertionError(failure);
            }
        }));

        FutureTask<Long> looping = new FutureTask<>(() -> loop(200_000));
        Thread looper = Thread.startVirtualThread(looping);
        while (looper.getState() != Thread.State.WAITING) Thread.sleep(1);
        System.out.println("parked in " + names(looper.getStackTrace()));
        late = (Late) Class.forName("Yields$Later").getDeclaredConstructor().newInstance();
        System.gc();
        released = true;
        LockSupport.unpark(looper);
        System.out.println("loop = " + looping.get());
    }
}
