// Random signatures, with structs and more arguments than registers. Each call goes down to an upcall's stub, so
// it passes through the platform's ABI in both directions. tests/launcher/foreign_test.py has real C at one end.
// jdk: 25
// flags: --enable-native-access=ALL-UNNAMED
// collect-flags: -XX:CollectEvery=50000
import static java.lang.foreign.ValueLayout.*;

import java.lang.foreign.*;
import java.lang.invoke.*;
import java.util.*;

public class Signatures {
    static final Linker LINKER = Linker.nativeLinker();
    static final Random RANDOM = new Random(15);
    static final MemoryLayout[] SCALARS = {
        JAVA_BOOLEAN, JAVA_BYTE, JAVA_CHAR, JAVA_SHORT, JAVA_INT, JAVA_LONG, JAVA_FLOAT, JAVA_DOUBLE, ADDRESS};
    static final MemoryLayout[] STRUCTS = {
        struct(JAVA_BYTE, JAVA_BYTE, JAVA_BYTE), struct(JAVA_INT, JAVA_FLOAT), struct(JAVA_LONG, JAVA_LONG),
        struct(JAVA_LONG, JAVA_DOUBLE), struct(JAVA_DOUBLE, JAVA_LONG), struct(JAVA_FLOAT, JAVA_FLOAT, JAVA_FLOAT),
        struct(JAVA_DOUBLE, JAVA_DOUBLE, JAVA_DOUBLE, JAVA_DOUBLE), struct(JAVA_INT, JAVA_INT, JAVA_INT),
        struct(MemoryLayout.sequenceLayout(5, JAVA_LONG)), MemoryLayout.unionLayout(JAVA_DOUBLE, JAVA_LONG)};

    static String received;
    static Object answer;

    static MemoryLayout struct(MemoryLayout... members) {
        return MemoryLayout.structLayout(members);
    }

    static MemoryLayout anyLayout(boolean mayBeStruct) {
        MemoryLayout[] choices = mayBeStruct && RANDOM.nextBoolean() ? STRUCTS : SCALARS;
        return choices[RANDOM.nextInt(choices.length)];
    }

    static Object anyValue(MemoryLayout layout, Arena arena) {
        long bits = RANDOM.nextLong();
        return switch (layout) {
            case OfBoolean _ -> bits < 0;
            case OfByte _ -> (byte) bits;
            case OfChar _ -> (char) bits;
            case OfShort _ -> (short) bits;
            case OfInt _ -> (int) bits;
            case OfLong _ -> bits;
            case OfFloat _ -> (float) bits;
            case OfDouble _ -> (double) bits;
            case AddressLayout _ -> MemorySegment.ofAddress(bits);
            default -> {
                // No byte is large enough to be part of a NaN.
                MemorySegment struct = arena.allocate(layout);
                for (long i = 0; i < struct.byteSize(); i++) struct.set(JAVA_BYTE, i, (byte) RANDOM.nextInt(100));
                yield struct;
            }
        };
    }

    static String show(Object... values) {
        return Arrays.stream(values).map(value -> !(value instanceof MemorySegment segment) ? String.valueOf(value)
                : segment.byteSize() == 0 ? "@" + segment.address() : Arrays.toString(segment.toArray(JAVA_BYTE)))
                .toList().toString();
    }

    static Object receive(Object[] arguments) {
        received = show(arguments);
        return answer;
    }

    static void check(MemoryLayout result, MemoryLayout[] parameters, int calls) throws Throwable {
        FunctionDescriptor descriptor = result == null ? FunctionDescriptor.ofVoid(parameters) : FunctionDescriptor.of(result, parameters);
        MethodHandle target = MethodHandles.lookup().findStatic(Signatures.class, "receive", MethodType.methodType(Object.class, Object[].class))
                .asCollector(Object[].class, parameters.length).asType(descriptor.toMethodType());
        int wrong = 0;
        try (Arena arena = Arena.ofConfined()) {
            MethodHandle function = LINKER.downcallHandle(LINKER.upcallStub(target, descriptor, arena), descriptor);
            if (result instanceof GroupLayout) function = function.bindTo(arena);
            for (int call = 0; call < calls; call++) {
                Object[] arguments = Arrays.stream(parameters).map(layout -> anyValue(layout, arena)).toArray();
                answer = result == null ? null : anyValue(result, arena);
                Object returned = function.invokeWithArguments(arguments);
                if (!received.equals(show(arguments)) || !show(returned).equals(show(answer))) wrong++;
            }
        }
        System.out.println(parameters.length + " to " + result + ": " + wrong + " wrong, " + received.hashCode());
    }

    static MemoryLayout[] anyLayouts(int count, boolean mayBeStructs) {
        MemoryLayout[] layouts = new MemoryLayout[count];
        Arrays.setAll(layouts, i -> anyLayout(mayBeStructs));
        return layouts;
    }

    static MemoryLayout[] repeat(MemoryLayout layout, int count) {
        return Collections.nCopies(count, layout).toArray(MemoryLayout[]::new);
    }

    public static void main(String[] args) throws Throwable {
        check(null, anyLayouts(0, false), 3);
        for (MemoryLayout result : SCALARS) check(result, anyLayouts(RANDOM.nextInt(7), false), 400);
        // Around the last register of each kind, on either CPU.
        for (int count = 5; count <= 9; count++) check(JAVA_INT, repeat(JAVA_LONG, count), 400);
        for (int count = 8; count <= 9; count++) check(JAVA_FLOAT, repeat(JAVA_DOUBLE, count), 400);
        for (MemoryLayout result : STRUCTS) check(result, anyLayouts(RANDOM.nextInt(14), true), 5);
        check(JAVA_LONG, repeat(JAVA_INT, 120), 2);
    }
}
