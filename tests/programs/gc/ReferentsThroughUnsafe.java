// An old object that is only weakly held when marking begins is read out of its reference by way of Unsafe, and put
// where the marker never looks. Its reference must not be cleared.
// flags: -Xmx256m -Xmn2m --add-opens java.base/java.lang.ref=ALL-UNNAMED --add-exports java.base/jdk.internal.misc=ALL-UNNAMED
// javac: --add-exports java.base/jdk.internal.misc=ALL-UNNAMED
// modes: none
// output: cleared while held: [0, 0, 0, 0, 0, 0]
// run: -XX:+UseConcurrentGC -Xlog:gc -XX:MaxTenuringThreshold=1 -Xbatch
// expect 2: Pause Remark
// run: -XX:+UseConcurrentGC -Xlog:gc -XX:MaxTenuringThreshold=1 -Xint
// expect 2: Pause Remark
import java.lang.invoke.*;
import java.lang.ref.*;
import java.lang.reflect.Field;
import java.util.Arrays;
import jdk.internal.misc.Unsafe;

public class ReferentsThroughUnsafe {
    static final Unsafe UNSAFE = Unsafe.getUnsafe();
    static final long OFFSET = UNSAFE.objectFieldOffset(Reference.class, "referent");
    static final VarHandle HANDLE;
    static final Field FIELD;
    static {
        try {
            HANDLE = MethodHandles.privateLookupIn(Reference.class, MethodHandles.lookup())
                .findVarHandle(Reference.class, "referent", Object.class);
            FIELD = Reference.class.getDeclaredField("referent");
            FIELD.setAccessible(true);
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    static final int WAYS = 6;
    static final int COUNT = 6000;
    static final Object[] BALLAST = new Object[4000];
    static Object chain;

    static Object read(Object reference, int way) throws IllegalAccessException {
        return switch (way) {
            case 0 -> UNSAFE.getReference(reference, OFFSET);
            case 1 -> UNSAFE.getReferenceVolatile(reference, OFFSET);
            case 2 -> UNSAFE.compareAndExchangeReference(reference, OFFSET, BALLAST, BALLAST);
            case 3 -> UNSAFE.getReferenceAcquire(reference, OFFSET);
            case 4 -> (Object) HANDLE.getOpaque((Reference<?>) reference);
            default -> FIELD.get(reference);
        };
    }

    public static void main(String[] args) throws Exception {
        // This keeps the marker busy.
        for (int i = 0; i < 500_000; i++) chain = new Object[] {chain};
        Object[] held = new Object[COUNT];
        Reference<?>[] references = new Reference<?>[COUNT];
        int[] cleared = new int[WAYS];
        for (int step = 0; step < 60 * COUNT; step++) {
            // Each object is let go for a tenth of the time.
            int dropped = step % COUNT, taken = (step + COUNT - COUNT / 10) % COUNT;
            if (held[dropped] != null && references[dropped].refersTo(null)) cleared[dropped % WAYS]++;
            held[dropped] = null;
            Object value = references[taken] == null ? null : read(references[taken], taken % WAYS);
            if (value == null) references[taken] = new WeakReference<>(value = new int[4]);
            held[taken] = new Object[] {value};
            BALLAST[step % BALLAST.length] = new byte[2000];
        }
        System.out.println("cleared while held: " + Arrays.toString(cleared));
    }
}
