// Closing a shared scope stops every kind of compiled loop over its memory, and does not wait for a thread that is
// busy with another scope.
// flags: --add-modules jdk.incubator.foreign
// javac: --add-modules jdk.incubator.foreign
// modes: default eager deoptimize tier1
// demi-flags: -Xbatch
// jdk: 17-17
import java.lang.invoke.VarHandle;
import java.nio.*;
import java.util.concurrent.*;
import jdk.incubator.foreign.*;

public class SharedScopeLoops {
    // Large enough for the allocator to unmap it when it is freed.
    static final int SIZE = 40 << 20;
    static final VarHandle INT = MemoryHandles.varHandle(int.class, ByteOrder.nativeOrder());
    static volatile boolean isOver;
    static Object sink;

    interface Loop { long run(MemorySegment segment, ByteBuffer buffer, int size); }

    static void close(String name, Loop loop) throws Exception {
        try (ResourceScope scope = ResourceScope.newSharedScope()) {
            MemorySegment small = MemorySegment.allocateNative(8192, scope);
            for (int i = 0; i < 700; i++) loop.run(small, small.asByteBuffer(), 8192);
        }
        ResourceScope scope = ResourceScope.newSharedScope();
        MemorySegment segment = MemorySegment.allocateNative(SIZE, scope);
        ByteBuffer buffer = segment.asByteBuffer();
        CountDownLatch running = new CountDownLatch(2);
        FutureTask<String> user = new FutureTask<>(() -> {
            try {
                for (;; running.countDown()) loop.run(segment, buffer, SIZE);
            } catch (IllegalStateException e) {
                return "stopped";
            }
        });
        new Thread(user).start();
        running.await();
        Thread.sleep(1);
        while (scope.isAlive()) {
            try {
                scope.close();
            } catch (IllegalStateException busy) {
                Thread.yield();
            }
        }
        System.out.println(name + " " + user.get());
    }

    public static void main(String[] args) throws Exception {
        close("reading a buffer", (segment, buffer, size) -> {
            long sum = 0;
            for (int i = 0; i < size; i++) sum += buffer.get(i);
            return sum;
        });
        close("reading a segment", (segment, buffer, size) -> {
            long sum = 0;
            for (int i = 0; i < size; i += 4) sum += (int) INT.get(segment, (long) i);
            return sum;
        });
        close("allocating too", (segment, buffer, size) -> {
            for (int i = 0; i < size; i += 64) sink = new int[buffer.get(i) + 1];
            return 0;
        });
        close("writing", (segment, buffer, size) -> {
            for (int i = 0; i < size; i += 8) buffer.putLong(i, i);
            return 0;
        });

        MemorySegment other = MemorySegment.allocateNative(SIZE, ResourceScope.newSharedScope());
        Thread bystander = new Thread(() -> { while (!isOver) other.fill((byte) 1); });
        bystander.start();
        close("filling", (segment, buffer, size) -> {
            segment.fill((byte) 7);
            return 0;
        });
        isOver = true;
        bystander.join();
    }
}
