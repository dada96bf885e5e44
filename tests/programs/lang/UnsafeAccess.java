// Unsafe on fields, arrays and raw memory.
// javac: --add-exports=java.base/jdk.internal.misc=ALL-UNNAMED
// flags: --add-exports=java.base/jdk.internal.misc=ALL-UNNAMED
import java.lang.reflect.Field;
import java.nio.*;
import java.util.Arrays;
import sun.misc.Unsafe;

public class UnsafeAccess {
    interface Action {
        Object run() throws Throwable;
    }

    static void show(String label, Action action) {
        Object result;
        try {
            result = action.run();
        } catch (Throwable e) {
            result = e;
        }
        System.out.println(label + ": " + (result instanceof Object[] a ? Arrays.deepToString(a) : result));
    }

    static class Lazy {
        static long counter = 7;
        int built = 1;

        static {
            System.out.println("Lazy is initialized");
        }
    }

    static Unsafe unsafe;
    boolean z;
    byte b;
    char c;
    short s;
    int i;
    long j;
    float f;
    double d;
    Object o;

    static long offset(String name) throws Exception {
        return unsafe.objectFieldOffset(UnsafeAccess.class.getDeclaredField(name));
    }

    void fields() throws Exception {
        unsafe.putBooleanVolatile(this, offset("z"), true);
        unsafe.putByte(this, offset("b"), (byte) -2);
        unsafe.putCharVolatile(this, offset("c"), (char) 0xfffd);
        unsafe.putShort(this, offset("s"), (short) -4);
        unsafe.putOrderedInt(this, offset("i"), -5);
        unsafe.putLongVolatile(this, offset("j"), Long.MIN_VALUE);
        unsafe.putFloatVolatile(this, offset("f"), -0f);
        unsafe.putDouble(this, offset("d"), 1e300);
        System.gc();
        unsafe.putObject(this, offset("o"), new StringBuilder("young in old"));
        for (int n = 0; n < 2000; n++) Arrays.fill(new long[2000], n);
        show("stored", () -> new Object[] {z, b, (int) c, s, i, j, f, d, o});
        show("loaded", () -> new Object[] {unsafe.getBoolean(this, offset("z")), unsafe.getByteVolatile(this, offset("b")),
            (int) unsafe.getChar(this, offset("c")), unsafe.getShortVolatile(this, offset("s")),
            unsafe.getFloat(this, offset("f")), unsafe.getDoubleVolatile(this, offset("d"))});
        show("atomics", () -> new Object[] {unsafe.compareAndSwapInt(this, offset("i"), 5, 1),
            unsafe.compareAndSwapInt(this, offset("i"), -5, 1), unsafe.getAndAddLong(this, offset("j"), -1), j,
            unsafe.compareAndSwapObject(this, offset("o"), null, ""), unsafe.getAndSetObject(this, offset("o"), "new"), o});
    }

    static void classes() throws Exception {
        Field counter = Lazy.class.getDeclaredField("counter");
        show("wrong kind", () -> unsafe.objectFieldOffset(counter));
        show("uninitialized", () -> jdk.internal.misc.Unsafe.getUnsafe().shouldBeInitialized(Lazy.class));
        show("no constructor", () -> ((Lazy) unsafe.allocateInstance(Lazy.class)).built);
        show("static", () -> unsafe.getLong(unsafe.staticFieldBase(counter), unsafe.staticFieldOffset(counter)));
        for (Class<?> type : new Class<?>[] {int.class, int[].class, Runnable.class, Number.class, Class.class}) {
            show("allocate " + type, () -> unsafe.allocateInstance(type));
        }
        show("scales", () -> new Object[] {unsafe.arrayIndexScale(boolean[].class), unsafe.arrayIndexScale(char[].class),
            unsafe.arrayIndexScale(double[].class)});
        show("checked", () -> { unsafe.throwException(new java.io.IOException("unannounced")); return null; });
    }

    static void memory() {
        long address = unsafe.allocateMemory(16);
        unsafe.setMemory(address, 16, (byte) 0x11);
        unsafe.putLong(address + 3, 0x0102030405060708L);
        long grown = unsafe.reallocateMemory(address, 1 << 20);
        unsafe.copyMemory(grown, grown + 2, 12);
        byte[] bytes = new byte[16];
        unsafe.copyMemory(null, grown, bytes, Unsafe.ARRAY_BYTE_BASE_OFFSET, 16);
        show("raw", () -> Arrays.toString(bytes));
        show("any byte is true", () -> unsafe.getBoolean(null, grown + 6));
        show("too much", () -> unsafe.reallocateMemory(grown, 1L << 62));
        unsafe.freeMemory(grown);

        ByteBuffer swapped = ByteBuffer.allocateDirect(65).position(1).slice().order(ByteOrder.BIG_ENDIAN);
        swapped.asLongBuffer().put(new long[] {1, 2, 3, 4, 5, 6, 7, 8});
        int[] ints = new int[16];
        short[] shorts = new short[32];
        swapped.asIntBuffer().get(ints);
        swapped.asShortBuffer().get(shorts);
        show("swapped", () -> new Object[] {ints, shorts});
    }

    public static void main(String[] args) throws Exception {
        Field instance = Unsafe.class.getDeclaredField("theUnsafe");
        instance.setAccessible(true);
        unsafe = (Unsafe) instance.get(null);
        new UnsafeAccess().fields();
        classes();
        memory();
    }
}
