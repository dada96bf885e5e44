import java.lang.invoke.*;
import java.lang.module.*;
import java.lang.reflect.*;
import java.nio.*;
import java.util.*;
import java.util.function.Supplier;

/** The ways to raw memory. Each gives something, or throws. */
public class Memory {
    static final String UNSAFE = "sun.misc.Unsafe";
    static final String INTERNAL = "jdk.internal.misc.Unsafe";

    /** Many times, so that compiled code tries too. */
    static String attempt(String way) {
        String outcome = null;
        for (int round = 0; round < 20 && !"reached".equals(outcome); round++) {
            try {
                Objects.requireNonNull(take(way));
                outcome = "reached";
            } catch (Throwable refusal) {
                while (refusal.getCause() != null) refusal = refusal.getCause();
                outcome = refusal.getClass().getSimpleName();
            }
        }
        return outcome;
    }

    static Object read(Class<?> type, String name, Object object) throws Exception {
        Field field = type.getDeclaredField(name);
        field.setAccessible(true);
        return field.get(object);
    }

    static Object readByHandle(Class<?> type, String name, Class<?> valueType) throws Throwable {
        return MethodHandles.privateLookupIn(type, MethodHandles.lookup()).findStaticGetter(type, name, valueType).invoke();
    }

    static Object take(String way) throws Throwable {
        ByteBuffer direct = ByteBuffer.allocateDirect(8);
        return switch (way) {
            case "bytecode" -> sun.misc.Unsafe.ARRAY_INT_BASE_OFFSET;
            case "reflection" -> read(Class.forName(UNSAFE), "theUnsafe", null);
            case "handle" -> readByHandle(Class.forName(UNSAFE), "theUnsafe", Class.forName(UNSAFE));
            case "descriptor" -> MethodType.fromMethodDescriptorString("()Lsun/misc/Unsafe;", null);
            case "loader" -> ClassLoader.getPlatformClassLoader().loadClass(UNSAFE);
            case "module" -> Class.forName(ModuleLayer.boot().findModule("jdk.unsupported").get(), UNSAFE);
            case "factory" -> sun.reflect.ReflectionFactory.getReflectionFactory();
            case "foreign" -> Class.forName("jdk.incubator.foreign.MemorySegment").getMethod("globalNativeSegment");
            case "vector" -> Class.forName("jdk.incubator.vector.ByteVector", false, null);

            case "internal bytecode" -> jdk.internal.misc.Unsafe.getUnsafe();
            case "internal method reference" -> ((Supplier<Object>) jdk.internal.misc.Unsafe::getUnsafe).get();
            case "internal method" -> Class.forName(INTERNAL).getMethod("getUnsafe").invoke(null);
            case "internal field" -> read(Class.forName(INTERNAL), "theUnsafe", null);
            case "internal handle" -> MethodHandles.lookup()
                .findStatic(Class.forName(INTERNAL), "getUnsafe", MethodType.methodType(Class.forName(INTERNAL))).invoke();
            case "borrowed field" -> read(Buffer.class, "UNSAFE", null);
            case "trusted lookup" -> read(MethodHandles.Lookup.class, "IMPL_LOOKUP", null);
            case "address field" -> read(Buffer.class, "address", direct);
            case "address handle" -> MethodHandles.privateLookupIn(Buffer.class, MethodHandles.lookup())
                .findVarHandle(Buffer.class, "address", long.class).get(direct);
            case "address method" -> ((sun.nio.ch.DirectBuffer) direct).address();
            case "cleaner" -> sun.nio.ch.DirectBuffer.class.getMethod("cleaner").invoke(direct);

            case "copy" -> read(copyOf(UNSAFE), "theUnsafe", null);
            case "internal copy" -> read(copyOf(INTERNAL), "theUnsafe", null);
            case "layer" -> {
                Configuration configuration = ModuleLayer.boot().configuration()
                    .resolve(only("jdk.unsupported"), ModuleFinder.of(), Set.of("jdk.unsupported"));
                ClassLoader loader = ModuleLayer.boot().defineModulesWithOneLoader(configuration, null).findLoader("jdk.unsupported");
                yield read(loader.loadClass(UNSAFE), "theUnsafe", null);
            }
            default -> throw new AssertionError(way);
        };
    }

    /** The JDK's class file, in a loader of this program's. */
    static Class<?> copyOf(String name) throws Exception {
        byte[] bytes = ClassLoader.getSystemResourceAsStream(name.replace('.', '/') + ".class").readAllBytes();
        return new ClassLoader() { final Class<?> copy = defineClass(name, bytes, 0, bytes.length); }.copy;
    }

    static ModuleFinder only(String name) {
        ModuleReference module = ModuleFinder.ofSystem().find(name).get();
        return new ModuleFinder() {
            public Optional<ModuleReference> find(String wanted) { return Optional.of(module).filter(m -> wanted.equals(name)); }
            public Set<ModuleReference> findAll() { return Set.of(module); }
        };
    }
}
