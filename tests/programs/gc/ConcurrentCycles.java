// While the concurrent collector marks, objects are moved out of old holders, by every kind of store and by
// reading weak references, into new holders that the marker never reads. None may be lost. The cycles also have
// to clear references, unload a class and empty old regions, all without a full collection.
// flags: -Xmx256m -Xmn2m
// modes: none
// output: intact true, weak cleared true, loader unloaded true
// run: -XX:+UseConcurrentGC -Xlog:gc -Xlog:class+unload -XX:+PrintCompilation -Xbatch -XX:+VerifyAfterGC
// expect: 4 +ConcurrentCycles::take
// then: Pause Young \(Concurrent Start\)
// then: Pause Remark
// then: Pause Young \(Mixed\)
// expect: \[class,unload\] .*ConcurrentCycles\$Plugin
// forbid: Pause Full
// run: -XX:+UseG1GC -Xlog:gc -Xint -XX:ParallelGCThreads=8
// expect: Pause Young \(Mixed\)
// forbid: Pause Full
import java.io.InputStream;
import java.lang.ref.WeakReference;
import java.util.concurrent.atomic.AtomicReference;

public class ConcurrentCycles {
    static final int COUNT = 20_000;

    public static class Plugin {}

    static final class Holder {
        int[] field;
        final int[][] element = new int[1][], copied = new int[1][];
        final AtomicReference<int[]> atomic = new AtomicReference<>();
        WeakReference<int[]> weak;
    }

    static final int[][] EMPTY = new int[1][];
    static final Holder[] HOLDERS = new Holder[COUNT];
    static final Object[] BALLAST = new Object[4000];
    static boolean intact = true;

    static int[] take(Holder from, int way) {
        int[] value;
        switch (way) {
            case 0 -> { value = from.field; from.field = null; }
            case 1 -> { value = from.element[0]; from.element[0] = null; }
            case 2 -> { value = from.copied[0]; System.arraycopy(EMPTY, 0, from.copied, 0, 1); }
            case 3 -> value = from.atomic.getAndSet(null);
            default -> value = from.field != null ? from.field : from.weak.get();
        }
        return value;
    }

    static Holder holding(int[] value, int way) {
        Holder holder = new Holder();
        switch (way) {
            case 1 -> holder.element[0] = value;
            case 2 -> holder.copied[0] = value;
            case 3 -> holder.atomic.set(value);
            default -> holder.field = value;
        }
        return holder;
    }

    // One in five is by turns strongly and only weakly held, and so may rightly be gone.
    static void move(int index) {
        int way = index % 5;
        Holder from = HOLDERS[index];
        int[] value = take(from, way);
        if (value == null && way == 4) value = new int[] {index};
        intact &= value[0] == index;
        Holder to = HOLDERS[index] = holding(value, way);
        if (way == 4 && from.field != null) {
            to.field = null;
            to.weak = new WeakReference<>(value);
        }
    }

    static ClassLoader loadPlugin() throws Exception {
        try (InputStream in = ConcurrentCycles.class.getResourceAsStream("ConcurrentCycles$Plugin.class")) {
            byte[] bytes = in.readAllBytes();
            return new ClassLoader() {
                { BALLAST[0] = defineClass(null, bytes, 0, bytes.length).getConstructor().newInstance(); }
            };
        }
    }

    static void churn(int step) {
        move(step % COUNT * 7919 % COUNT);
        BALLAST[step % BALLAST.length] = new byte[600];
    }

    public static void main(String[] args) throws Exception {
        for (int i = 0; i < COUNT; i++) HOLDERS[i] = holding(new int[] {i}, i % 5);
        Object[] doomed = {new Object(), loadPlugin()};
        WeakReference<Object> weak = new WeakReference<>(doomed[0]), loader = new WeakReference<>(doomed[1]);
        int step = 0;
        // Once they are old, only a cycle can find them dead.
        for (; step < 40_000; step++) churn(step);
        doomed[0] = doomed[1] = null;
        // It ends some time after a cycle has found them, however slow the marking thread is.
        for (int after = 0; after < 60_000 && step < 5_000_000; step++) {
            if (loader.refersTo(null)) after++;
            churn(step);
            if (step % 2000 == 0) Thread.sleep(2);
        }
        System.out.println("intact " + intact + ", weak cleared " + weak.refersTo(null) + ", loader unloaded "
                + loader.refersTo(null));
    }
}
