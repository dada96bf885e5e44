// In 21 java.lang.foreign is a preview, with other names here and there, and its own way to close an arena.
// jdk: 21-21
// javac: --enable-preview --release 21
// flags: --enable-preview --enable-native-access=ALL-UNNAMED
// collect-flags: -XX:CollectEvery=20000
import static java.lang.foreign.ValueLayout.*;

import java.lang.foreign.*;
import java.lang.invoke.*;
import java.util.Arrays;

public class Preview {
    static final Linker LINKER = Linker.nativeLinker();

    static MethodHandle function(String name, FunctionDescriptor descriptor, Linker.Option... options) {
        return LINKER.downcallHandle(LINKER.defaultLookup().find(name).orElseThrow(), descriptor, options);
    }

    static int compare(MemorySegment a, MemorySegment b) {
        return Integer.compare(a.reinterpret(4).get(JAVA_INT, 0), b.reinterpret(4).get(JAVA_INT, 0));
    }

    public static void main(String[] args) throws Throwable {
        MemorySegment numbers;
        try (Arena arena = Arena.ofShared()) {
            MethodHandle labs = function("labs", FunctionDescriptor.of(JAVA_LONG, JAVA_LONG), Linker.Option.isTrivial());
            long sum = 0;
            for (long i = 0; i < 20_000; i++) sum += (long) labs.invokeExact(100 - i);
            System.out.println(sum);

            MethodHandle ldiv = function("ldiv", FunctionDescriptor.of(MemoryLayout.structLayout(JAVA_LONG, JAVA_LONG), JAVA_LONG, JAVA_LONG));
            System.out.println(Arrays.toString(((MemorySegment) ldiv.invoke(arena, 1L << 40, 1000L)).toArray(JAVA_LONG)));

            MemorySegment text = arena.allocate(40), state = arena.allocate(Linker.Option.captureStateLayout());
            function("sprintf", FunctionDescriptor.of(JAVA_INT, ADDRESS, ADDRESS, JAVA_DOUBLE, JAVA_INT), Linker.Option.firstVariadicArg(2))
                    .invoke(text, arena.allocateUtf8String("%g %d"), 25.0, -3);
            Object closed = function("close", FunctionDescriptor.of(JAVA_INT, JAVA_INT), Linker.Option.captureCallState("errno")).invoke(state, -1);
            System.out.println(text.getUtf8String(0) + " " + closed + " " + state.get(JAVA_INT, 0));

            FunctionDescriptor comparator = FunctionDescriptor.of(JAVA_INT, ADDRESS, ADDRESS);
            MethodHandle compare = MethodHandles.lookup().findStatic(Preview.class, "compare", comparator.toMethodType());
            numbers = arena.allocateArray(JAVA_INT, 5, -1, 9, 3);
            function("qsort", FunctionDescriptor.ofVoid(ADDRESS, JAVA_LONG, JAVA_LONG, ADDRESS))
                    .invoke(numbers, 4L, 4L, LINKER.upcallStub(compare, comparator, arena));
            System.out.println(Arrays.toString(numbers.toArray(JAVA_INT)));
            System.out.println(SymbolLookup.libraryLookup("libm.so.6", arena).find("cos").isPresent());
        }
        System.out.println(numbers.scope().isAlive());
    }
}
