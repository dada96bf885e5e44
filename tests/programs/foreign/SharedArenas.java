// Closes a shared arena under threads that use it in every kind of compiled loop, and in bulk. Its block is large
// enough for free to unmap it, so an access that comes too late is fatal.
// jdk: 25
// collect-flags: -XX:CollectEvery=20000
import static java.lang.foreign.ValueLayout.*;

import java.lang.foreign.*;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.*;
import java.util.*;
import java.util.concurrent.*;
import java.util.function.Consumer;

public class SharedArenas {
    static volatile long sink;

    static void fill(MemorySegment segment) {
        for (long offset = 0; offset < segment.byteSize(); offset += 4) segment.set(JAVA_INT, offset, 7);
    }

    // It has no call and no end, so only closing can make it look at the arena again.
    static void spin(MemorySegment segment, CountDownLatch hot) {
        hot.countDown();
        for (int i = 0; ; i++) segment.setAtIndex(JAVA_INT, i & 255, i);
    }

    static void fillBuffer(ByteBuffer buffer) {
        for (int i = 0; i < buffer.limit(); i++) buffer.put(i, (byte) i);
    }

    static void closeUnder(String label, Thread.Builder threads, int rounds, Consumer<MemorySegment> use) throws Exception {
        Arena arena = Arena.ofShared();
        MemorySegment segment = arena.allocate(33 << 20, 8).asSlice(0, 4096);
        CountDownLatch hot = new CountDownLatch(rounds);
        FutureTask<String> user = new FutureTask<>(() -> {
            try {
                for (;;) {
                    if (use == null) spin(segment, hot);
                    use.accept(segment);
                    hot.countDown();
                }
            } catch (IllegalStateException e) {
                return e.getMessage();
            }
        });
        threads.start(user);
        hot.await(300, TimeUnit.MILLISECONDS);
        Thread.sleep(use == null ? 300 : 0);
        arena.close();
        System.out.println(label + " = " + user.get());
    }

    static void mapped() throws Exception {
        Path file = Files.write(Path.of("mapped"), new byte[4096]);
        MemorySegment segment;
        try (FileChannel channel = FileChannel.open(file, StandardOpenOption.READ, StandardOpenOption.WRITE); Arena arena = Arena.ofShared()) {
            segment = channel.map(FileChannel.MapMode.READ_WRITE, 0, 4096, arena);
            fill(segment);
            segment.force();
            segment.load();
            System.out.println("mapped = " + segment.isLoaded() + " " + Files.readAllBytes(file)[4092]);
            segment.unload();
        }
        try {
            fill(segment);
        } catch (IllegalStateException e) {
            System.out.println("unmapped = " + e.getMessage());
        }
    }

    public static void main(String[] args) throws Exception {
        Thread.Builder platform = Thread.ofPlatform(), virtual = Thread.ofVirtual();
        closeUnder("virtual", virtual, 1, null);
        closeUnder("yielding", virtual, 20_000, segment -> {
            for (int i = 0; i < 8; i++) {
                segment.set(JAVA_BYTE, i, (byte) i);
                if (i == 4) Thread.yield();
            }
        });
        closeUnder("loop", platform, 20_000, SharedArenas::fill);
        closeUnder("endless loop", platform, 1, null);
        closeUnder("buffer", platform, 20_000, segment -> fillBuffer(segment.asByteBuffer()));
        closeUnder("bulk", platform, 20_000, segment -> sink = segment.copyFrom(segment.fill((byte) 1)).mismatch(MemorySegment.ofArray(new byte[4096])));
        mapped();
    }
}
