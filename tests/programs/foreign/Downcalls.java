// Calls of the C library: lookups, critical calls on the heap, errno, and pauses while a call waits.
// jdk: 25
// flags: --enable-native-access=ALL-UNNAMED
// collect-flags: -XX:CollectEvery=20000
import static java.lang.foreign.ValueLayout.*;

import java.lang.foreign.*;
import java.lang.invoke.MethodHandle;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.concurrent.Callable;

public class Downcalls {
    static final Linker LINKER = Linker.nativeLinker();
    static final Linker.Option ON_HEAP = Linker.Option.critical(true), ERRNO = Linker.Option.captureCallState("errno");
    static final FunctionDescriptor TRANSFER = FunctionDescriptor.of(JAVA_LONG, JAVA_INT, ADDRESS, JAVA_LONG);
    static final MethodHandle MEMCPY = function("memcpy", FunctionDescriptor.ofVoid(ADDRESS, ADDRESS, JAVA_LONG), ON_HEAP);
    static final MethodHandle TOUPPER = function("toupper", FunctionDescriptor.of(JAVA_INT, JAVA_INT), Linker.Option.critical(false));
    static final MethodHandle READ = function("read", TRANSFER);

    static volatile Object garbage;
    static volatile boolean isDone;

    static MethodHandle function(String name, FunctionDescriptor descriptor, Linker.Option... options) {
        return LINKER.downcallHandle(LINKER.defaultLookup().findOrThrow(name), descriptor, options);
    }

    static void attempt(String label, Callable<Object> action) {
        try {
            System.out.println(label + " = " + action.call());
        } catch (Exception e) {
            System.out.println(label + " = " + e);
        }
    }

    static void lookups() throws Throwable {
        for (String name : new String[] {"cos", "dlopen", "stdout", "deflate", "JNI_CreateJavaVM", "a\0b", ""})
            System.out.println("default = " + LINKER.defaultLookup().find(name).isPresent());
        System.out.println("loader = " + SymbolLookup.loaderLookup().find("cos").isPresent());
        attempt("no such name", () -> SymbolLookup.libraryLookup("libnone.so", Arena.global()));
        attempt("no such path", () -> SymbolLookup.libraryLookup(Path.of("none"), Arena.global()));
        attempt("no library", () -> SymbolLookup.libraryLookup(Path.of("/dev/null"), Arena.global()));
        MethodHandle cbrt;
        try (Arena arena = Arena.ofConfined()) {
            SymbolLookup math = SymbolLookup.libraryLookup("libm.so.6", arena);
            cbrt = LINKER.downcallHandle(math.findOrThrow("cbrt"), FunctionDescriptor.of(JAVA_DOUBLE, JAVA_DOUBLE));
            System.out.println("library = " + (double) cbrt.invokeExact(8.0) + " " + math.find("none").isPresent());
        }
        try {
            System.out.println((double) cbrt.invokeExact(8.0));
        } catch (IllegalStateException e) {
            System.out.println("closed library = " + e.getMessage());
        }
    }

    // Young arrays, while another thread causes collections that would move them.
    static void critical(Arena arena) throws Throwable {
        Thread allocator = Thread.ofPlatform().start(() -> {
            while (!isDone) garbage = new byte[4000];
        });
        MemorySegment outside = arena.allocate(JAVA_INT, 500);
        long hash = 0;
        for (int i = 0; i < 20_000; i++) {
            int[] from = new int[501], to = new int[502];
            from[1 + i % 500] = (int) TOUPPER.invokeExact(i % 128);
            MEMCPY.invokeExact(outside, MemorySegment.ofArray(from).asSlice(4), 2000L);
            MEMCPY.invokeExact(MemorySegment.ofArray(to).asSlice(8), outside, 2000L);
            hash = hash * 31 + to[2 + i % 500];
        }
        isDone = true;
        allocator.join();
        System.out.println("critical = " + hash);
        int[] state = new int[2];
        Object count = function("read", TRANSFER, ON_HEAP, ERRNO).invoke(MemorySegment.ofArray(state).asSlice(4), -1, MemorySegment.ofArray(new byte[1]), 1L);
        System.out.println("errno on the heap = " + count + " " + Arrays.toString(state));
    }

    // The second read is compiled, if anything is.
    static void pausesGoOn(Arena arena) throws Throwable {
        MemorySegment pipe = arena.allocate(JAVA_INT, 2), buffer = arena.allocate(1);
        function("pipe", FunctionDescriptor.of(JAVA_INT, ADDRESS)).invoke(pipe);
        for (int emptyReads : new int[] {0, 30_000}) {
            Thread reader = Thread.ofPlatform().start(() -> {
                try {
                    long count = 0;
                    for (int i = emptyReads; i >= 0; i--) count += (long) READ.invokeExact(pipe.get(JAVA_INT, 0), buffer, i == 0 ? 1L : 0L);
                    System.out.println("read = " + count + " " + buffer.get(JAVA_BYTE, 0));
                } catch (Throwable e) {
                    throw new AssertionError(e);
                }
            });
            for (int i = 0; i < 10; i++) {
                Thread.sleep(10);
                System.gc();
            }
            function("write", TRANSFER).invoke(pipe.get(JAVA_INT, 4), arena.allocateFrom(JAVA_BYTE, (byte) 42), 1L);
            reader.join();
        }
    }

    public static void main(String[] args) throws Throwable {
        lookups();
        try (Arena arena = Arena.ofShared()) {
            critical(arena);
            pausesGoOn(arena);
        }
    }
}
