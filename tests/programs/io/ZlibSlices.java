// Large buffers go through zlib in slices. Every call must still take and give exactly what a single one would.
// modes: default collect
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Random;
import java.util.zip.*;

public class ZlibSlices {
    static final Random random = new Random(12);
    static final byte[] text = new byte[5_000_000], packed = new byte[6_000_000];
    static long trace;

    static void note(long value) { trace = trace * 31 + value; }

    // Stretches of noise, of few letters and of repeats from far back, so that every kind of block comes up.
    static void fillText() {
        for (int at = 0; at < text.length; ) {
            int end = Math.min(text.length, at + 1 + random.nextInt(50_000)), kind = random.nextInt(3);
            int distance = 32_500 + random.nextInt(12);
            for (; at < end; at++) {
                text[at] = kind == 0 && at >= distance ? text[at - distance] : (byte) random.nextInt(kind == 1 ? 20 : 256);
            }
        }
    }

    static int drain(Deflater deflater, int size, int room, int flush, boolean toTheEnd) {
        int count;
        do {
            count = deflater.deflate(packed, size, Math.min(room, packed.length - size), flush);
            size += count;
            note(count);
            note(deflater.getBytesRead());
        } while (toTheEnd ? !deflater.finished() : !deflater.needsInput());
        return size;
    }

    static void roundTrip(int level, int length, int room) throws DataFormatException {
        boolean raw = random.nextBoolean();
        Deflater deflater = new Deflater(level, raw);
        int dictionary = random.nextInt(3) == 0 ? random.nextInt(random.nextBoolean() ? 40_000 : 2_000_000) + 1 : 0;
        if (dictionary != 0) deflater.setDictionary(text, 7, dictionary);
        int size = 0;
        for (int at = 0; at < length; ) {
            int part = random.nextInt(3) == 0 ? length - at : Math.min(length - at, 1 + random.nextInt(150_000));
            if (random.nextInt(4) == 0) {
                deflater.setLevel(random.nextInt(10));
                deflater.setStrategy(random.nextInt(3));
            }
            deflater.setInput(text, at, part);
            at += part;
            int flush = new int[] {Deflater.NO_FLUSH, Deflater.NO_FLUSH, Deflater.SYNC_FLUSH, Deflater.FULL_FLUSH}[random.nextInt(4)];
            size = drain(deflater, size, room, flush, false);
        }
        deflater.finish();
        size = drain(deflater, size, room, Deflater.NO_FLUSH, true);
        deflater.end();

        Inflater inflater = new Inflater(raw);
        if (raw && dictionary != 0) inflater.setDictionary(text, 7, dictionary);
        inflater.setInput(packed, 0, size);
        byte[] back = new byte[length + 1];
        for (int at = 0; !inflater.finished(); ) {
            if (inflater.needsDictionary()) inflater.setDictionary(text, 7, dictionary);
            at += inflater.inflate(back, at, Math.min(room, back.length - at));
            note(at);
            note(inflater.getBytesRead());
        }
        inflater.end();
        CRC32 crc = new CRC32();
        crc.update(packed, 0, size);
        System.out.println(level + " " + length + " " + size + " " + crc.getValue() + " " + trace + " "
            + Arrays.equals(back, 0, length, text, 0, length));
    }

    public static void main(String[] args) throws Exception {
        fillText();
        int[] rooms = {512, 20_000, 1_500_000, Integer.MAX_VALUE};
        for (int i = 0; i < 80; i++) roundTrip(i % 10, 30_000 + random.nextInt(300_000), rooms[random.nextInt(4)]);
        for (int i = 0; i < 8; i++) roundTrip(i / 7, text.length - random.nextInt(100_000), i < 2 ? 3_000_000 : Integer.MAX_VALUE);

        ByteBuffer direct = ByteBuffer.allocateDirect(text.length).put(text);
        for (Checksum sum : new Checksum[] {new CRC32(), new Adler32()}) {
            sum.update(text, 3, text.length - 3);
            sum.update(direct.position(5));
            System.out.println(sum.getValue());
        }
    }
}
