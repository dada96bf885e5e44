import static java.lang.foreign.ValueLayout.*;

import java.lang.foreign.*;
import java.lang.invoke.*;

/** Prints the nanoseconds that each kind of call through java.lang.foreign takes, at best. It needs JDK 25. */
public class ForeignCallTimes {
    static final int CALLS = 1_000_000;
    static final Linker LINKER = Linker.nativeLinker();
    static final FunctionDescriptor UNARY = FunctionDescriptor.of(JAVA_LONG, JAVA_LONG);
    static final MemorySegment LABS = LINKER.defaultLookup().findOrThrow("labs");
    static final MemorySegment STATE = Arena.global().allocate(Linker.Option.captureStateLayout());
    static final MethodHandle PLAIN = LINKER.downcallHandle(UNARY);
    static final MethodHandle WITH_ERRNO = LINKER.downcallHandle(LABS, UNARY, Linker.Option.captureCallState("errno"));

    interface Loop {
        void run() throws Throwable;
    }

    static void time(String name, Loop loop) throws Throwable {
        long best = Long.MAX_VALUE;
        for (int round = 0; round < 15; round++) {
            long start = System.nanoTime();
            loop.run();
            best = Math.min(best, System.nanoTime() - start);
        }
        System.out.printf("%-24s %6.1f%n", name, (double) best / CALLS);
    }

    static void callPlainly(MemorySegment function) throws Throwable {
        for (long i = 0, x = 1; i < CALLS; i++) x = (long) PLAIN.invokeExact(function, x);
    }

    public static void main(String[] args) throws Throwable {
        MemorySegment stub = LINKER.upcallStub(MethodHandles.identity(long.class), UNARY, Arena.global());
        time("downcall", () -> callPlainly(LABS));
        time("downcall with errno", () -> {
            for (long i = 0, x = 1; i < CALLS; i++) x = (long) WITH_ERRNO.invokeExact(STATE, x);
        });
        time("downcall to an upcall", () -> callPlainly(stub));
    }
}
