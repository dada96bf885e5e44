// Loops over buffers, whose stores change no field, but may change an array or what another buffer shows.
import java.nio.*;
import java.util.Arrays;

public class RawLoops {
    static void copy(ByteBuffer from, ByteBuffer to, int start, int end) {
        for (int i = start; i < end; i++) to.put(i, (byte) (from.get(i) + 1));
    }

    static void scale(IntBuffer from, IntBuffer to) {
        for (int i = 0; i < 200; i++) to.put(i, from.get(i) * 3 + i);
    }

    static long sum(ByteBuffer buffer, int start) {
        long sum = 0;
        for (int i = start; i < 200; i++) sum += buffer.getInt(i * 4);
        return sum;
    }

    // Some are NaNs, whose bits must not change on the way.
    static long moveFloats(ByteBuffer from, ByteBuffer to) {
        long hash = 0;
        for (int i = 0; i < 800; i += 16) {
            int bits = from.getInt(i);
            to.putFloat(i + 4, Float.intBitsToFloat(bits | (i & 32) * 0x3fc0000));
            to.putDouble(i + 8, from.getDouble(i));
            hash = hash * 31 + bits + (long) Float.intBitsToFloat(bits);
        }
        return hash;
    }

    static int seesArray(byte[] array, ByteBuffer view) {
        int hash = 0;
        for (int i = 0; i < 100; i++) {
            hash = hash * 31 + array[5];
            view.putInt(4, i * 0x01020304);
            hash += array[5];
            array[9] = (byte) i;
            hash += view.getInt(8);
            array[9] = 0;
        }
        return hash;
    }

    static ByteBuffer from(ByteBuffer buffer, int start) {
        return buffer.slice(start, 900).order(ByteOrder.nativeOrder());
    }

    public static void main(String[] args) {
        ByteBuffer memory = ByteBuffer.allocateDirect(1024);
        byte[] array = new byte[16], contents = new byte[1024];
        long hash = 0;
        for (int round = 0; round < 1500; round++) {
            ByteBuffer middle = from(memory, 40), other = from(memory, round % 81);
            copy(middle, other, round % 7, 900);
            scale(middle.asIntBuffer(), from(memory, round % 21 * 4).asIntBuffer());
            hash += moveFloats(other, middle);
            memory.get(0, contents);
            hash = hash * 31 + Arrays.hashCode(contents) + sum(other, round % 3) + seesArray(array, ByteBuffer.wrap(array));
        }
        System.out.println(hash);
        try {
            copy(memory, from(memory, 100), 0, 901);
        } catch (IndexOutOfBoundsException e) {
            memory.get(0, contents);
            System.out.println(Arrays.hashCode(contents));
        }
    }
}
