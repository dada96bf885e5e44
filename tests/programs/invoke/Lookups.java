// What a Lookup finds, how it describes and calls it, and how it fails; also hidden classes. The library's own
// assertions check each MemberName that the VM fills in.
// flags: -esa
import static java.lang.invoke.MethodType.methodType;

import java.lang.invoke.*;
import java.lang.invoke.MethodHandles.Lookup;
import java.util.*;
import java.util.function.Supplier;

public class Lookups {
    interface Action { Object run() throws Throwable; }
    interface Named {
        default String name() { return "default"; }
        String missing();
    }
    abstract static class Base implements Named {
        static int shared = 1;
        final long fixed = Long.parseLong("2");
        final String sealed() { return "final"; }
        public String missing() { return "base"; }
    }
    static class Derived extends Base {
        public String missing() { return "derived"; }
        private String own() { return "private"; }
        static Lookup inside() { return MethodHandles.lookup(); }
    }
    static class Late {
        static int value = 7;
        static { System.out.println("initializing Late"); }
    }
    record Point(int x) {}
    public static class Template implements Supplier<Object> {
        public Object get() {
            try {
                return secret() + MethodHandles.classData(MethodHandles.lookup(), "_", String.class);
            } catch (IllegalAccessException e) {
                return e;
            }
        }
    }

    static final Lookup LOOKUP = MethodHandles.lookup();
    static final MethodType TEXT = methodType(String.class);

    private static String secret() { return "nestmate with "; }

    static void show(String label, Action action) {
        String text;
        try {
            text = String.valueOf(action.run());
        } catch (Throwable e) {
            text = e + (e.getCause() == null ? "" : " from " + e.getCause());
        }
        System.out.println(label + ": " + text.replaceAll("[@/](0x)?[0-9a-f]{4,}", ""));
    }

    static void call(String label, Lookup lookup, Action find) {
        show(label, () -> {
            MethodHandle handle = (MethodHandle) find.run();
            MethodHandleInfo info = lookup.revealDirect(handle);
            return info + " " + info.getModifiers() + " = " + handle.invoke(new Derived());
        });
    }

    static void methods() {
        Lookup inside = Derived.inside();
        for (Class<?> type : List.of(Named.class, Base.class, Derived.class)) {
            for (String name : List.of("name", "missing", "sealed", "own")) {
                call("virtual", inside, () -> inside.findVirtual(type, name, TEXT));
                call("special", inside, () -> inside.findSpecial(type, name, TEXT, Derived.class));
            }
        }
        call("Object's, through an interface", LOOKUP, () -> LOOKUP.findVirtual(Named.class, "getClass", methodType(Class.class)));
        call("unreflected", LOOKUP, () -> LOOKUP.unreflect(Named.class.getMethod("missing")));
        show("null receiver", () -> LOOKUP.findVirtual(Base.class, "sealed", TEXT).invoke(null));
        show("not an implementor", () -> MethodHandles.explicitCastArguments(LOOKUP.findVirtual(Named.class, "name", TEXT),
            methodType(String.class, Object.class)).invoke("text"));
        show("static as virtual", () -> LOOKUP.findVirtual(Lookups.class, "secret", TEXT));
        show("virtual as static", () -> LOOKUP.findStatic(Derived.class, "missing", TEXT));
        show("private elsewhere", () -> LOOKUP.findVirtual(String.class, "isLatin1", methodType(boolean.class)));
        show("public lookup", () -> MethodHandles.publicLookup().findVirtual(Supplier.class, "get", methodType(Object.class)));
        show("public lookup, private class", () -> MethodHandles.publicLookup().findVirtual(Base.class, "missing", TEXT));
        show("inherited constructor", () -> LOOKUP.findConstructor(Point.class, methodType(void.class)));
        show("abstract class", () -> LOOKUP.findConstructor(Base.class, methodType(void.class)).invoke());
        show("initializer", () -> LOOKUP.findStatic(Late.class, "<clinit>", methodType(void.class)));
        show("primitive", () -> LOOKUP.findVirtual(int.class, "toString", TEXT));
        show("array", () -> ((int[]) LOOKUP.findVirtual(int[].class, "clone", methodType(Object.class)).invoke(new int[3])).length);
        show("caller-sensitive", () -> ((Lookup) LOOKUP.findStatic(MethodHandles.class, "lookup", methodType(Lookup.class))
            .invoke()).lookupClass().getClassLoader() == Lookups.class.getClassLoader());
        show("invoker", () -> LOOKUP.findVirtual(MethodHandle.class, "invoke", methodType(long.class, int.class))
            .invoke(MethodHandles.identity(int.class), 3));
        show("linker as a target", () -> MethodHandles.tryFinally(MethodHandles.constant(int.class, 3),
            MethodHandles.dropArguments(MethodHandles.identity(int.class), 0, Throwable.class)).invoke());
        show("reflected invoke", () -> MethodHandle.class.getMethod("invokeExact", Object[].class)
            .invoke(MethodHandles.zero(int.class), (Object) new Object[0]));
    }

    static void fields() {
        show("inherited static", () -> LOOKUP.revealDirect(LOOKUP.findStaticSetter(Derived.class, "shared", int.class)));
        show("final", () -> LOOKUP.findSetter(Derived.class, "fixed", long.class));
        show("wrong type", () -> LOOKUP.findGetter(Derived.class, "fixed", int.class));
        show("wrong kind", () -> LOOKUP.findGetter(Derived.class, "shared", int.class));
        show("record", () -> {
            java.lang.reflect.Field field = Point.class.getDeclaredField("x");
            field.setAccessible(true);
            return LOOKUP.unreflectSetter(field);
        });
        show("lazy", () -> {
            MethodHandle getter = LOOKUP.findStaticGetter(Late.class, "value", int.class);
            System.out.println("found");
            return getter.invoke();
        });
        show("dropped results", () -> {
            VarHandle cells = MethodHandles.arrayElementVarHandle(long[].class);
            long[] array = {0};
            for (int i = 0; i < 20_000; i++) cells.getAndAdd(array, 0, 3L);
            return array[0];
        });
    }

    @SuppressWarnings("unchecked")
    static void hiddenClasses() throws Exception {
        byte[] file = Lookups.class.getResourceAsStream("Lookups$Template.class").readAllBytes();
        Lookup nestmate = LOOKUP.defineHiddenClassWithClassData(file, "data", true, Lookup.ClassOption.NESTMATE);
        for (Lookup hidden : List.of(nestmate, LOOKUP.defineHiddenClass(file, false))) {
            Class<?> type = hidden.lookupClass();
            show("hidden", () -> type.arrayType() + " " + type.getNestHost() + " " + type.getModifiers());
            show("call", () -> ((Supplier<Object>) hidden.findConstructor(type, methodType(void.class)).invoke()).get());
            show("declaring class", type::getDeclaringClass);
        }
    }

    public static void main(String[] args) throws Exception {
        methods();
        fields();
        hiddenClasses();
    }
}
