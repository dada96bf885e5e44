import java.lang.invoke.*;
import java.lang.module.*;
import java.lang.reflect.*;
import java.nio.file.Path;
import java.util.*;
import java.util.concurrent.Callable;

/** Uses java.lang.foreign by reflection, so that it compiles for 17 and runs on both 21 and 25. */
public class Foreign {
    static Object ownArena;

    public static int release() {
        return Runtime.version().feature();
    }

    static Class<?> type(String name) throws Exception {
        return Class.forName("java.lang.foreign." + name);
    }

    static Object constant(String owner, String name) throws Exception {
        return type(owner).getField(name).get(null);
    }

    static Object arrayOf(String element, Object... values) throws Exception {
        Object array = Array.newInstance(type(element), values.length);
        System.arraycopy(values, 0, array, 0, values.length);
        return array;
    }

    /** A call of a method of java.lang.foreign, and the ways to make it. */
    record Call(String owner, String name, Object receiver, Object... arguments) {
        Method method() throws Exception {
            next:
            for (Method method : type(owner).getMethods()) {
                if (!method.getName().equals(name) || method.getParameterCount() != arguments.length) continue;
                Class<?>[] parameters = MethodType.methodType(void.class, method.getParameterTypes()).wrap().parameterArray();
                for (int i = 0; i < arguments.length; i++) {
                    if (arguments[i] != null && !parameters[i].isInstance(arguments[i])) continue next;
                }
                return method;
            }
            throw new NoSuchMethodException(name);
        }

        Object reflect() throws Exception {
            try {
                return method().invoke(receiver, arguments);
            } catch (InvocationTargetException e) {
                if (e.getCause() instanceof Error error) throw error;
                throw (Exception) e.getCause();
            }
        }

        Object by(String route) throws Throwable {
            if (route.equals("reflection")) return reflect();
            MethodHandle handle;
            if (route.equals("reflecting handle")) {
                handle = MethodHandles.lookup().unreflect(Method.class.getMethod("invoke", Object.class, Object[].class));
                handle = MethodHandles.insertArguments(handle.asFixedArity(), 0, method(), receiver, arguments);
            } else {
                handle = MethodHandles.lookup().unreflect(method()).asFixedArity();
                handle = MethodHandles.insertArguments(receiver != null ? handle.bindTo(receiver) : handle, 0, arguments);
            }
            // Here the JDK's own code makes the call.
            return route.equals("proxy") ? MethodHandleProxies.asInterfaceInstance(Callable.class, handle).call() : handle.invoke();
        }
    }

    static Object call(String owner, String name, Object receiver, Object... arguments) throws Exception {
        return new Call(owner, name, receiver, arguments).reflect();
    }

    static Object linker() throws Exception {
        return call("Linker", "nativeLinker", null);
    }

    static Object arena(String kind) throws Exception {
        return call("Arena", kind, null);
    }

    /** Of a function from long to long. */
    static Object unary() throws Exception {
        Object layout = constant("ValueLayout", "JAVA_LONG");
        return call("FunctionDescriptor", "of", null, layout, arrayOf("MemoryLayout", layout));
    }

    static MethodHandle target(String name) throws Exception {
        return MethodHandles.lookup().findStatic(Foreign.class, name, MethodType.methodType(long.class, long.class));
    }

    static Call callOf(String what) throws Exception {
        Object none = constant("MemorySegment", "NULL"), options = arrayOf("Linker$Option"), global = arena("global");
        Object somewhere = call("MemorySegment", "ofAddress", null, 4096L);
        return switch (what) {
            case "resize" -> new Call("MemorySegment", "reinterpret", none, 8L);
            case "rescope" -> new Call("MemorySegment", "reinterpret", none, global, null);
            case "resize and rescope" -> new Call("MemorySegment", "reinterpret", none, 8L, global, null);
            case "target layout" -> new Call("AddressLayout", "withTargetLayout", constant("ValueLayout", "ADDRESS"), constant("ValueLayout", "JAVA_INT"));
            case "downcall" -> new Call("Linker", "downcallHandle", linker(), unary(), options);
            case "bound downcall" -> new Call("Linker", "downcallHandle", linker(), somewhere, unary(), options);
            case "upcall" -> new Call("Linker", "upcallStub", linker(), target("twice"), unary(), global, options);
            case "library" -> new Call("SymbolLookup", "libraryLookup", null, "libm.so.6", global);
            case "library by path" -> new Call("SymbolLookup", "libraryLookup", null, Path.of("none"), global);
            default -> new Call("SymbolLookup", "find", call("Linker", "defaultLookup", linker()), "labs");
        };
    }

    public static String attempt(String what, String route) {
        try {
            callOf(what).by(route);
            return "allowed";
        } catch (Throwable e) {
            while (e.getCause() != null) e = e.getCause();
            return e.toString();
        }
    }

    public static String enableNativeAccess() throws Exception {
        ModuleReference empty = new ModuleReference(ModuleDescriptor.newModule("empty").build(), null) {
            @Override
            public ModuleReader open() {
                throw new UnsupportedOperationException();
            }
        };
        ModuleFinder finder = new ModuleFinder() {
            @Override
            public Optional<ModuleReference> find(String name) {
                return Optional.of(empty).filter(any -> name.equals("empty"));
            }

            @Override
            public Set<ModuleReference> findAll() {
                return Set.of(empty);
            }
        };
        Configuration modules = ModuleLayer.boot().configuration().resolve(finder, ModuleFinder.of(), Set.of("empty"));
        ModuleLayer.Controller controller = ModuleLayer.defineModulesWithOneLoader(modules, List.of(ModuleLayer.boot()), null);
        try {
            ModuleLayer.Controller.class.getMethod("enableNativeAccess", Module.class).invoke(controller, controller.layer().findModule("empty").get());
            return "allowed";
        } catch (InvocationTargetException e) {
            return e.getCause().toString();
        }
    }

    /** The size of what a pointer that is read from memory gives access to, by each layout that the JDK hands out. */
    public static long reachOfPointers() throws Exception {
        List<Object> layouts = new ArrayList<>(List.of(constant("ValueLayout", "ADDRESS")));
        if (release() > 21) layouts.addAll(((Map<?, ?>) call("Linker", "canonicalLayouts", linker())).values());
        Object segment = call("MemorySegment", "fill", call("Arena", "allocate", arena("global"), 8L, 8L), (byte) 8);
        long reach = 0;
        for (Object layout : layouts) {
            if (type("AddressLayout").isInstance(layout))
                reach += (long) call("MemorySegment", "byteSize", call("MemorySegment", "get", segment, layout, 0L));
        }
        return reach;
    }

    /** How many megabytes, or stubs, an arena gives before it has no more. */
    public static int exhaust(String kind, boolean takesStubs, boolean closes) throws Exception {
        Object arena = arena(kind);
        int count = 0;
        try {
            for (; count < 100_000; count++) {
                if (takesStubs) stubIn(arena, "twice");
                else call("Arena", "allocate", arena, 1L << 20, 8L);
            }
        } catch (OutOfMemoryError e) {
            if (closes) call("Arena", "close", arena);
        }
        return count;
    }

    public static long allocate(long size) throws Exception {
        return (long) call("MemorySegment", "address", call("Arena", "allocate", arena("global"), size, 8L));
    }

    // JDK 21 has a property with which it leaves new memory as it is.
    public static int countUncleared() throws Exception {
        System.setProperty("jdk.internal.foreign.skipZeroMemory", "true");
        int count = 0;
        for (int i = 0; i < 100; i++) {
            Object segment = call("Arena", "allocate", arena("global"), 1000L, 1L);
            java.nio.ByteBuffer bytes = (java.nio.ByteBuffer) call("MemorySegment", "asByteBuffer", segment);
            while (bytes.hasRemaining()) count += bytes.get() != 0 ? 1 : 0;
        }
        return count;
    }

    static long stubIn(Object arena, String name) throws Exception {
        return (long) call("MemorySegment", "address", call("Linker", "upcallStub", linker(), target(name), unary(), arena, arrayOf("Linker$Option")));
    }

    public static long stub(String name) throws Exception {
        return stubIn(ownArena = arena("ofShared"), name);
    }

    public static long callThroughC(long function, long argument) throws Throwable {
        Object address = call("MemorySegment", "ofAddress", null, function);
        return (long) ((MethodHandle) call("Linker", "downcallHandle", linker(), address, unary(), arrayOf("Linker$Option"))).invokeExact(argument);
    }

    static long twice(long x) {
        return 2 * x;
    }

    static long fail(long x) {
        throw new IllegalStateException("from the upcall");
    }

    static long spin(long x) {
        for (;;) x++;
    }

    static long closeOwnArena(long x) {
        try {
            call("Arena", "close", ownArena);
        } catch (Exception e) {
            throw new AssertionError(e);
        }
        System.gc();
        return x + 1;
    }
}
