// Closing a shared scope waits for the threads that are reading its memory, which then fail cleanly.
// flags: --add-modules jdk.incubator.foreign
// javac: --add-modules jdk.incubator.foreign
// jdk: 17-17
import java.util.concurrent.*;
import jdk.incubator.foreign.*;

public class SharedScope {
    public static void main(String[] args) throws Exception {
        for (int round = 0; round < 5; round++) {
            ResourceScope scope = ResourceScope.newSharedScope();
            // Large enough for the C library to unmap it when it is freed.
            MemorySegment segment = MemorySegment.allocateNative(1 << 20, scope);
            CountDownLatch reading = new CountDownLatch(2000);
            FutureTask<String> reader = new FutureTask<>(() -> {
                try {
                    for (int i = 0; ; i++, reading.countDown()) MemoryAccess.getIntAtIndex(segment, i & 0xffff);
                } catch (IllegalStateException e) {
                    return "closed";
                }
            });
            new Thread(reader).start();
            reading.await();
            while (scope.isAlive()) {
                try {
                    scope.close();
                } catch (IllegalStateException busy) {
                    Thread.yield();
                }
            }
            System.out.println(reader.get());
        }
    }
}
