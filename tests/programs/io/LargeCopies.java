// Large copies and transfers go in slices, which must add up to the whole, also where the ranges overlap.
// modes: default collect
import static java.nio.file.StandardOpenOption.*;

import java.io.FileInputStream;
import java.nio.*;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.Random;
import java.util.zip.CRC32;

public class LargeCopies {
    static void show(ByteBuffer buffer) {
        CRC32 crc = new CRC32();
        crc.update(buffer.duplicate().clear());
        System.out.println(crc.getValue());
    }

    public static void main(String[] args) throws Exception {
        byte[] noise = new byte[18_000_000];
        new Random(5).nextBytes(noise);
        ByteBuffer direct = ByteBuffer.allocateDirect(noise.length).put(0, noise);
        for (ByteBuffer buffer : new ByteBuffer[] {direct, ByteBuffer.wrap(noise)}) {
            show(buffer.put(1001, buffer, 0, 17_000_000));
            show(buffer.put(0, buffer, 777, 17_000_000));
        }
        long[] longs = new long[noise.length / 8];
        direct.asLongBuffer().get(longs);
        direct.order(ByteOrder.LITTLE_ENDIAN).asLongBuffer().put(longs);
        show(direct);

        try (FileChannel first = FileChannel.open(Path.of("first"), CREATE, READ, WRITE);
             FileChannel second = FileChannel.open(Path.of("second"), CREATE, READ, WRITE)) {
            System.out.println(first.write(direct) + " " + first.transferTo(3, Long.MAX_VALUE, second));
            System.out.println(second.read(direct.clear(), 5));
            show(direct);
        }
        try (FileInputStream zeros = new FileInputStream("/dev/zero")) {
            System.out.println(zeros.read(noise) + " " + zeros.getChannel().read(new ByteBuffer[] {direct.clear(), ByteBuffer.allocate(9)}));
            show(direct);
        }
    }
}
