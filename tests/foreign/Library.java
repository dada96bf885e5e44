import static java.lang.foreign.ValueLayout.*;

import java.lang.foreign.*;
import java.lang.invoke.*;
import java.nio.file.Path;
import java.util.*;

/** Calls library.c, and is called by it. The first argument says what to do, and the second is the library. */
public class Library {
    static final Linker LINKER = Linker.nativeLinker();
    static final Arena ARENA = Arena.global();
    static final MemoryLayout MIXED = MemoryLayout.structLayout(JAVA_LONG, JAVA_DOUBLE);
    static final MemoryLayout FLOATS = MemoryLayout.structLayout(JAVA_FLOAT, JAVA_FLOAT, JAVA_FLOAT);
    static final MemoryLayout DOUBLES = MemoryLayout.structLayout(MemoryLayout.sequenceLayout(4, JAVA_DOUBLE));
    static final MemoryLayout LARGE = MemoryLayout.structLayout(MemoryLayout.sequenceLayout(5, JAVA_LONG));
    static final FunctionDescriptor UNARY = FunctionDescriptor.of(JAVA_LONG, JAVA_LONG);

    static SymbolLookup library;
    static MethodHandle again;

    static MethodHandle function(String name, FunctionDescriptor descriptor, Linker.Option... options) {
        MethodHandle handle = LINKER.downcallHandle(library.findOrThrow(name), descriptor, options);
        return descriptor.returnLayout().orElse(null) instanceof GroupLayout ? handle.bindTo(ARENA) : handle;
    }

    static MemorySegment stub(String name) throws ReflectiveOperationException {
        return LINKER.upcallStub(MethodHandles.lookup().findStatic(Library.class, name, UNARY.toMethodType()), UNARY, ARENA);
    }

    // C calls Java, which passes each call on to C. So every signature crosses in both directions.
    static void signatures() throws Throwable {
        Map<String, FunctionDescriptor> functions = new LinkedHashMap<>();
        functions.put("mixed", FunctionDescriptor.of(MIXED, MIXED, JAVA_BYTE, FLOATS));
        functions.put("rotated", FunctionDescriptor.of(FLOATS, FLOATS));
        functions.put("reversed", FunctionDescriptor.of(DOUBLES, JAVA_INT, DOUBLES));
        functions.put("shifted", FunctionDescriptor.of(LARGE, JAVA_LONG, LARGE));
        functions.put("crowded", FunctionDescriptor.of(JAVA_DOUBLE, JAVA_LONG, JAVA_FLOAT, JAVA_INT, JAVA_DOUBLE, JAVA_SHORT,
                JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_INT, JAVA_LONG, JAVA_DOUBLE, JAVA_DOUBLE, JAVA_DOUBLE,
                JAVA_DOUBLE, JAVA_DOUBLE, JAVA_DOUBLE, JAVA_FLOAT));
        MethodHandle callBack = function("call_back", FunctionDescriptor.ofVoid(ADDRESS, ADDRESS, ADDRESS, ADDRESS, ADDRESS));
        callBack.invokeWithArguments(functions.keySet().stream().map(library::findOrThrow).toList());
        callBack.invokeWithArguments(functions.entrySet().stream().map(each ->
                LINKER.upcallStub(function(each.getKey(), each.getValue()), each.getValue(), ARENA)).toList());

        FunctionDescriptor descriptor = FunctionDescriptor.of(JAVA_DOUBLE, JAVA_INT);
        List<Object> arguments = new ArrayList<>(List.of(10));
        for (int i = 0; i < 10; i++) {
            descriptor = descriptor.appendArgumentLayouts(JAVA_INT, JAVA_DOUBLE);
            arguments.addAll(List.of(-i, i + 0.5));
        }
        System.out.println(function("alternating", descriptor, Linker.Option.firstVariadicArg(1)).invokeWithArguments(arguments));
    }

    static long twice(long x) {
        return 2 * x;
    }

    // Calls the function on the first element while it has the array's address from JNI.
    static native void mapInRegion(long function, long[] values);

    static native long identity(long x);

    static long callJniAndCollect(long x) { return collectAndNegate(identity(x)); }

    static long collectAndNegate(long x) {
        System.gc();
        return -x;
    }

    static long recurse(long x) {
        try {
            return (long) again.invokeExact(x) + 1;
        } catch (Throwable e) {
            throw (Error) e;
        }
    }

    public static void main(String[] args) throws Throwable {
        library = SymbolLookup.libraryLookup(Path.of(args[1]), ARENA);
        switch (args[0]) {
            case "signatures" -> signatures();
            case "loader" -> {
                System.load(args[1]);
                library = SymbolLookup.loaderLookup();
                signatures();
            }
            case "return", "exit" -> {
                function("remember", FunctionDescriptor.ofVoid(ADDRESS)).invoke(stub("twice"));
                if (args[0].equals("exit")) System.exit(3);
            }
            case "sandboxed" -> {
                System.out.println(function("refuse_late_code", FunctionDescriptor.of(JAVA_INT)).invoke());
                System.out.println(LINKER.downcallHandle(stub("twice"), UNARY).invoke(21L));
            }
            case "critical" -> {
                MethodHandle map = function("map_in_place", FunctionDescriptor.ofVoid(ADDRESS, JAVA_INT, ADDRESS), Linker.Option.critical(true));
                long[] values = {1, 2, 3};
                map.invoke(MemorySegment.ofArray(values), 3, stub("collectAndNegate"));
                System.out.println(Arrays.toString(values));
            }
            case "region" -> {
                System.load(args[1]);
                long[] values = {1, 2};
                mapInRegion(stub("callJniAndCollect").address(), values);
                System.out.println(Arrays.toString(values));
            }
            default -> {
                again = LINKER.downcallHandle(stub("recurse"), UNARY);
                System.out.println(recurse(0));
            }
        }
    }
}
