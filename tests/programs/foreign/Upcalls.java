// Upcalls from the calling thread and from threads that C has started, and the ends of their stubs.
// jdk: 25
// flags: --enable-native-access=ALL-UNNAMED -Xmx64m
// collect-flags: -XX:CollectEvery=20000
import static java.lang.foreign.ValueLayout.*;

import java.lang.foreign.*;
import java.lang.invoke.*;
import java.lang.ref.WeakReference;
import java.util.*;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongUnaryOperator;

public class Upcalls {
    static final Linker LINKER = Linker.nativeLinker();
    static final FunctionDescriptor UNARY = FunctionDescriptor.of(JAVA_LONG, JAVA_LONG);
    static final MethodHandle CALL = LINKER.downcallHandle(UNARY);

    static MethodHandle function(String name, MemoryLayout... parameters) {
        return LINKER.downcallHandle(LINKER.defaultLookup().findOrThrow(name), FunctionDescriptor.of(JAVA_INT, parameters));
    }

    static MemorySegment stub(LongUnaryOperator action, Arena arena) throws ReflectiveOperationException {
        MethodHandle apply = MethodHandles.lookup().findVirtual(LongUnaryOperator.class, "applyAsLong", UNARY.toMethodType());
        return LINKER.upcallStub(apply.bindTo(action), UNARY, arena);
    }

    static long call(MemorySegment function, long argument) {
        try {
            return (long) CALL.invokeExact(function, argument);
        } catch (Throwable e) {
            throw new AssertionError(e);
        }
    }

    static void nested(Arena arena) throws Throwable {
        MemorySegment[] self = new MemorySegment[1];
        self[0] = stub(depth -> {
            long[] kept = {depth};
            if (depth > 0) return call(self[0], depth - 1) + kept[0];
            System.gc();
            return Arrays.stream(new Throwable().getStackTrace()).filter(frame -> frame.getMethodName().equals("call")).count();
        }, arena);
        System.out.println("nested = " + call(self[0], 20));
    }

    static void threadsOfC(Arena arena) throws Throwable {
        MethodHandle create = function("pthread_create", ADDRESS, ADDRESS, ADDRESS, JAVA_LONG);
        MethodHandle join = function("pthread_join", JAVA_LONG, ADDRESS);
        Set<Thread> threads = ConcurrentHashMap.newKeySet();
        MemorySegment square = stub(x -> x * x, arena);
        MemorySegment body = stub(count -> {
            threads.add(Thread.currentThread());
            List<Long> squares = new ArrayList<>();
            for (long i = 0; i < count; i++) squares.add(call(square, i));
            System.gc();
            return squares.stream().mapToLong(Long::longValue).sum();
        }, arena);
        MemorySegment ids = arena.allocate(JAVA_LONG, 4), result = arena.allocate(JAVA_LONG);
        for (int i = 0; i < 4; i++) create.invoke(ids.asSlice(8 * i), MemorySegment.NULL, body, 1000L * (i + 1));
        for (int i = 0; i < 4; i++)
            System.out.println("thread = " + join.invoke(ids.getAtIndex(JAVA_LONG, i), result) + " " + result.get(JAVA_LONG, 0));
        for (Thread thread : threads) {
            thread.join();
            System.out.println("ended = " + thread.isDaemon() + " " + thread.getName().startsWith("Thread-"));
        }
    }

    // Under an upcall a virtual thread cannot leave its carrier. Afterwards it can, and stays its arena's owner.
    static void virtualThreads() throws InterruptedException {
        long[] sums = new long[8];
        List<Thread> threads = new ArrayList<>();
        for (int i = 0; i < sums.length; i++) {
            int index = i;
            threads.add(Thread.startVirtualThread(() -> {
                try (Arena arena = Arena.ofConfined()) {
                    Thread self = Thread.currentThread();
                    MemorySegment cell = arena.allocate(JAVA_LONG), stub = stub(x -> {
                        Thread.yield();
                        return Thread.currentThread() == self ? x + index : -1;
                    }, arena);
                    for (int round = 0; round < 2000; round++) {
                        cell.set(JAVA_LONG, 0, call(stub, cell.get(JAVA_LONG, 0)));
                        Thread.yield();
                    }
                    sums[index] = cell.get(JAVA_LONG, 0);
                } catch (ReflectiveOperationException e) {
                    throw new AssertionError(e);
                }
            }));
        }
        for (Thread thread : threads) thread.join();
        System.out.println("virtual = " + Arrays.toString(sums));
    }

    static void collectsTarget() throws Throwable {
        long[] captured = {7};
        WeakReference<long[]> weak = new WeakReference<>(captured);
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment stub = stub(adding(captured), arena);
            captured = null;
            System.gc();
            System.out.println("open = " + call(stub, 1) + " " + (weak.get() != null));
        }
        System.gc();
        System.out.println("closed = " + (weak.get() != null));
    }

    // The function that C is given must not keep its own arena from being closed.
    static void closesItself() throws Throwable {
        Arena arena = Arena.ofShared();
        long[] captured = {7};
        WeakReference<long[]> weak = new WeakReference<>(captured);
        MemorySegment address = MemorySegment.ofAddress(stub(closing(arena, captured), arena).address());
        captured = null;
        long result = call(address, 1);
        System.gc();
        System.out.println("closed itself = " + result + " " + (weak.get() != null));
    }

    static LongUnaryOperator closing(Arena arena, long[] addend) {
        return x -> {
            arena.close();
            return x + addend[0];
        };
    }

    static LongUnaryOperator adding(long[] addend) {
        return x -> x + addend[0];
    }

    // More at once than one page of stubs holds, and then again.
    static void many() throws Throwable {
        for (int round = 0; round < 2; round++) {
            try (Arena arena = Arena.ofConfined()) {
                List<MemorySegment> stubs = new ArrayList<>();
                for (int i = 0; i < 2500; i++) stubs.add(stub(adding(new long[] {i}), arena));
                long hash = 0;
                for (MemorySegment stub : stubs) hash = hash * 31 + call(stub, round);
                System.out.println("many = " + hash);
            }
        }
    }

    public static void main(String[] args) throws Throwable {
        try (Arena arena = Arena.ofShared()) {
            nested(arena);
            threadsOfC(arena);
        }
        virtualThreads();
        collectsTarget();
        closesItself();
        many();
    }
}
