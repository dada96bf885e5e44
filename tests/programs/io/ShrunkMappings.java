// Touching a mapped file that has shrunk throws InternalError, however it is touched, and the mapping stays good.
// HotSpot crashes in some of these, and throws late in others.
// output: read: InternalError InternalError
// output: write: InternalError InternalError
// output: copy out: InternalError InternalError
// output: copy in: InternalError InternalError
// output: swapping copy: InternalError InternalError
// output: compare: InternalError InternalError
// output: atomic: InternalError InternalError
// output: checksum: InternalError InternalError
// output: deflate: InternalError InternalError
// output: inflate into: InternalError InternalError
// output: load: InternalError InternalError
// output: force: fine fine
// output: what is left: fine fine
// output: read-only: InternalError InternalError
// output: private: InternalError InternalError
// output: private page kept: 7
// output: hot loop: InternalError InternalError
// output: cold caller of hot code: InternalError
// output: missed by racing threads: 0
// output: after growing again: 1 42 43
// output: finally
// output: hook
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.MappedByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.FileChannel.MapMode;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.zip.CRC32;
import java.util.zip.Deflater;
import java.util.zip.Inflater;

public class ShrunkMappings {
    static final int LEFT = 1 << 16;
    static final int SIZE = 4 * LEFT;
    static final int GONE = 2 * LEFT;
    static final VarHandle INTS = MethodHandles.byteBufferViewVarHandle(int[].class, ByteOrder.nativeOrder());
    static volatile long sink;

    interface Touch {
        void run() throws Exception;
    }

    static String outcome(Touch touch) {
        try {
            touch.run();
            Thread.yield();
            return "fine";
        } catch (InternalError e) {
            return "InternalError";
        } catch (Exception e) {
            return e.toString();
        }
    }

    static String outcomeWithoutWaiting(ByteBuffer buffer) {
        try {
            sink = buffer.getInt(GONE);
            return "fine";
        } catch (InternalError e) {
            return "InternalError";
        }
    }

    static void show(String label, Touch touch) {
        System.out.println(label + ": " + outcome(touch) + " " + outcome(touch));
    }

    static long sum(ByteBuffer buffer, int end) {
        long sum = 0;
        for (int i = 0; i < end; i += 16) sum += buffer.getInt(i);
        return sum;
    }

    static void deflate(ByteBuffer input) {
        Deflater deflater = new Deflater();
        deflater.setInput(input);
        deflater.finish();
        while (!deflater.finished()) deflater.deflate(new byte[1024]);
    }

    static void inflate(ByteBuffer output) throws Exception {
        Deflater deflater = new Deflater();
        deflater.setInput(new byte[LEFT]);
        deflater.finish();
        byte[] packed = new byte[1024];
        Inflater inflater = new Inflater();
        inflater.setInput(packed, 0, deflater.deflate(packed));
        inflater.inflate(output);
    }

    static int missedByRacingThreads(ByteBuffer map) throws Exception {
        AtomicInteger missed = new AtomicInteger();
        Thread[] threads = new Thread[4];
        for (int i = 0; i < threads.length; i++) {
            threads[i] = new Thread(() -> {
                for (int round = 0; round < 300; round++) {
                    if (!outcome(() -> sink = map.get(GONE)).equals("InternalError")) missed.incrementAndGet();
                }
            });
            threads[i].start();
        }
        for (Thread thread : threads) thread.join();
        return missed.get();
    }

    static int byteInFile(FileChannel file, int position) throws Exception {
        ByteBuffer one = ByteBuffer.allocate(1);
        file.read(one, position);
        return one.get(0);
    }

    public static void main(String[] args) throws Exception {
        Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println("hook")));
        FileChannel file = FileChannel.open(Path.of("mapped"), StandardOpenOption.CREATE, StandardOpenOption.READ,
                StandardOpenOption.WRITE);
        MappedByteBuffer map = file.map(MapMode.READ_WRITE, 0, SIZE);
        map.put(0, (byte) 1);
        MappedByteBuffer own = file.map(MapMode.PRIVATE, 0, SIZE);
        own.put(1, (byte) 7);
        MappedByteBuffer readOnly;
        try (FileChannel reader = FileChannel.open(Path.of("mapped"))) {
            readOnly = reader.map(MapMode.READ_ONLY, 0, SIZE);
        }
        for (int i = 0; i < 100; i++) sink = sum(map, LEFT);
        file.truncate(LEFT);

        show("read", () -> sink = map.get(GONE));
        show("write", () -> map.putLong(GONE, 5));
        show("copy out", () -> map.get(0, new byte[SIZE]));
        show("copy in", () -> map.put(8, new byte[SIZE - 8]));
        show("swapping copy", () -> map.asLongBuffer().get(new long[SIZE / 8]));
        show("compare", () -> sink = map.mismatch(readOnly));
        show("atomic", () -> sink = (int) INTS.getAndAdd(map, GONE, 1));
        show("checksum", () -> new CRC32().update(map.duplicate()));
        show("deflate", () -> deflate(map.duplicate()));
        show("inflate into", () -> inflate(map.slice(GONE, LEFT)));
        show("load", map::load);
        show("force", map::force);
        show("what is left", () -> sink = sum(map, LEFT));
        show("read-only", () -> sink = sum(readOnly, SIZE));
        show("private", () -> own.put(GONE, (byte) 1));
        System.out.println("private page kept: " + own.get(1));
        show("hot loop", () -> sink = sum(map, SIZE));
        System.out.println("cold caller of hot code: " + outcomeWithoutWaiting(map));
        System.out.println("missed by racing threads: " + missedByRacingThreads(map));

        file.write(ByteBuffer.wrap(new byte[] {43}), SIZE - 1);
        map.put(GONE, (byte) 42);
        System.out.println("after growing again: " + byteInFile(file, 0) + " " + byteInFile(file, GONE) + " "
                + own.get(SIZE - 1));
        file.truncate(0);
        try {
            outcome(() -> sink = readOnly.get(0));
        } finally {
            System.out.println("finally");
        }
    }
}
