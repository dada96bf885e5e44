// modes: default eager collect
import java.nio.ByteBuffer;
import java.util.*;
import java.util.zip.*;

/** Deflater, Inflater and the checksums, between arrays and direct memory. */
public class Zlib {
    static final byte[] TEXT = "it was the best of times, it was the worst of times; ".repeat(40).getBytes();

    static ByteBuffer buffer(boolean direct) {
        return (direct ? ByteBuffer.allocateDirect(4000) : ByteBuffer.allocate(4000)).position(7).slice();
    }

    static void roundTrip(boolean plainIsDirect, boolean packedIsDirect, boolean raw) throws Exception {
        Deflater deflater = new Deflater(6, raw);
        ByteBuffer packed = buffer(packedIsDirect);
        deflater.setInput(buffer(plainIsDirect).put(TEXT).flip());
        deflater.finish();
        deflater.deflate(packed);
        Inflater inflater = new Inflater(raw);
        ByteBuffer plain = buffer(plainIsDirect);
        inflater.setInput(packed.put((byte) 0).flip());
        inflater.inflate(plain);
        System.out.println(deflater.finished() + " " + deflater.getBytesRead() + " " + deflater.getAdler() + " " + inflater.finished() + " "
                + inflater.getRemaining() + " " + plain.flip().equals(ByteBuffer.wrap(TEXT)));
        deflater.end();
        inflater.end();
    }

    static void dictionaryAndLevels() throws Exception {
        byte[] packed = new byte[8000];
        Deflater deflater = new Deflater();
        deflater.setDictionary(buffer(true).put(TEXT, 0, 50).flip());
        int size = 0;
        for (int level : new int[] {0, 9, -1}) {
            deflater.setLevel(level);
            deflater.setStrategy(level == 9 ? Deflater.HUFFMAN_ONLY : Deflater.DEFAULT_STRATEGY);
            deflater.setInput(TEXT);
            while (!deflater.needsInput()) size += deflater.deflate(packed, size, 100, Deflater.SYNC_FLUSH);
        }
        deflater.finish();
        while (!deflater.finished()) size += deflater.deflate(packed, size, 100);

        byte[] plain = new byte[8000];
        Inflater inflater = new Inflater();
        inflater.setInput(packed, 0, size);
        System.out.println(inflater.inflate(plain) + " " + inflater.needsDictionary() + " " + inflater.getAdler());
        try {
            inflater.setDictionary(TEXT, 1, 50);
        } catch (IllegalArgumentException e) {
            System.out.println(e);
        }
        inflater.setDictionary(TEXT, 0, 50);
        System.out.println(inflater.inflate(plain) + " " + inflater.finished() + " " + Arrays.hashCode(plain));

        inflater.reset();
        inflater.setInput(TEXT);
        try {
            inflater.inflate(plain);
        } catch (DataFormatException e) {
            System.out.println(e + " after " + inflater.getBytesRead());
        }
        try {
            new Deflater(42);
        } catch (IllegalArgumentException e) {
            System.out.println(e.getClass());
        }
    }

    public static void main(String[] args) throws Exception {
        for (int bits = 0; bits < 8; bits++) roundTrip((bits & 1) != 0, (bits & 2) != 0, (bits & 4) != 0);
        dictionaryAndLevels();
        for (Checksum sum : List.of(new CRC32(), new Adler32(), new CRC32C())) {
            sum.update(0x1fe);
            sum.update(TEXT, 3, 1000);
            sum.update(new byte[0]);
            sum.update(buffer(true).put(TEXT).flip().position(5));
            System.out.println(sum.getValue());
        }
    }
}
