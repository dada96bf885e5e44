// Several threads close shared scopes at once, while their readers are still starting, and another thread takes the
// stack traces of them all and collects garbage.
// flags: --add-modules jdk.incubator.foreign
// javac: --add-modules jdk.incubator.foreign
// modes: default eager deoptimize
// jdk: 17-17
import java.nio.ByteBuffer;
import java.util.*;
import java.util.concurrent.*;
import jdk.incubator.foreign.*;

public class SharedScopeCrowd {
    // Large enough for the allocator to unmap it when it is freed.
    static final int SIZE = 1 << 20;
    static final int CLOSERS = 3, READERS = 3, ROUNDS = 20;
    static final Set<Thread> WATCHED = ConcurrentHashMap.newKeySet();

    static FutureTask<Integer> start(Callable<Integer> work) {
        FutureTask<Integer> task = new FutureTask<>(work);
        Thread thread = new Thread(task);
        thread.start();
        WATCHED.add(thread);
        return task;
    }

    /** 1 if it has seen only what was written, until the scope was closed. */
    static int readUntilClosed(ByteBuffer buffer) {
        try {
            for (;;) {
                int sum = 0;
                for (int i = 0; i < SIZE; i += 64) sum += buffer.get(i);
                if (sum != SIZE / 64) return 0;
            }
        } catch (IllegalStateException closed) {
            return 1;
        }
    }

    static int closeScopes() throws Exception {
        int stopped = 0;
        for (int round = 0; round < ROUNDS; round++) {
            ResourceScope scope = ResourceScope.newSharedScope();
            ByteBuffer buffer = MemorySegment.allocateNative(SIZE, scope).fill((byte) 1).asByteBuffer();
            List<FutureTask<Integer>> readers = new ArrayList<>();
            for (int i = 0; i < READERS; i++) readers.add(start(() -> readUntilClosed(buffer)));
            while (scope.isAlive()) {
                try {
                    scope.close();
                } catch (IllegalStateException busy) {
                    Thread.yield();
                }
            }
            for (FutureTask<Integer> reader : readers) stopped += reader.get();
        }
        return stopped;
    }

    public static void main(String[] args) throws Exception {
        List<FutureTask<Integer>> closers = new ArrayList<>();
        for (int i = 0; i < CLOSERS; i++) closers.add(start(SharedScopeCrowd::closeScopes));
        int strayTraces = 0;
        for (int turn = 0; !closers.stream().allMatch(FutureTask::isDone); turn++) {
            WATCHED.removeIf(thread -> !thread.isAlive());
            for (Thread thread : WATCHED) {
                StackTraceElement[] trace = thread.getStackTrace();
                if (trace.length > 0 && !trace[trace.length - 1].getClassName().equals("java.lang.Thread")) strayTraces++;
            }
            if (turn % 50 == 0) System.gc();
            Thread.sleep(1);
        }
        for (FutureTask<Integer> closer : closers) System.out.println(closer.get() + " readers stopped");
        System.out.println(strayTraces + " traces that begin elsewhere than in Thread");
    }
}
