// Whom caller-sensitive methods see through reflection, the constructors that serialization uses, and that
// accessors keep no class loaded.
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.lang.invoke.MethodHandles;
import java.lang.ref.WeakReference;
import java.lang.reflect.*;
import java.util.concurrent.Callable;
import sun.reflect.ReflectionFactory;

public class AccessorCallers {
    static class Base {
        String mark;
        Base() { mark = "base"; }
        Base(int number) { mark = "base " + number; }
    }
    static class Derived extends Base {
        Derived() { mark = "derived"; }
    }
    abstract static class Unfinished extends Base {}
    public static class Guest {
        public int value;
        public int twice() { return 2 * value; }
    }
    private static int secret = 7;

    static void show(Callable<Object> action) {
        try {
            System.out.println(action.call());
        } catch (Throwable e) {
            System.out.println(e);
        }
    }

    static String make(Class<?> type, Constructor<?> constructor, Object... arguments) throws Exception {
        Object made = ReflectionFactory.getReflectionFactory().newConstructorForSerialization(type, constructor).newInstance(arguments);
        return made.getClass().getName() + " " + ((Base) made).mark;
    }

    static WeakReference<Class<?>> useAndDrop() throws Exception {
        byte[] file = Guest.class.getResourceAsStream("AccessorCallers$Guest.class").readAllBytes();
        Class<?> type = MethodHandles.lookup().defineHiddenClass(file, true).lookupClass();
        Object guest = type.getConstructor().newInstance();
        Method twice = type.getMethod("twice");
        type.getField("value").setInt(guest, 21);
        for (int i = 0; i < 2; i++) {
            System.out.println(twice.invoke(guest));
            System.gc();
        }
        return new WeakReference<>(type);
    }

    // Guest, with a name that leaves no room for a suffix.
    static Class<?> longNamed() throws Exception {
        String file = new String(Guest.class.getResourceAsStream("AccessorCallers$Guest.class").readAllBytes(), ISO_8859_1);
        byte[] renamed = file.replace("\0\25AccessorCallers$Guest", "\u00ff\u00f8" + "G".repeat(0xfff8)).getBytes(ISO_8859_1);
        return new ClassLoader() {
            Class<?> define() { return defineClass(null, renamed, 0, renamed.length); }
        }.define();
    }

    public static void main(String[] args) throws Exception {
        Method lookup = MethodHandles.class.getMethod("lookup");
        Method get = Field.class.getMethod("get", Object.class);
        Method invoke = Method.class.getMethod("invoke", Object.class, Object[].class);
        show(() -> lookup.invoke(null));
        show(() -> invoke.invoke(lookup, null, null));
        show(() -> Class.class.getMethod("forName", String.class).invoke(null, "AccessorCallers$Base"));
        show(() -> get.invoke(AccessorCallers.class.getDeclaredField("secret"), (Object) null));
        show(() -> get.invoke(Guest.class.getField("value"), new Guest()));
        show(() -> Class.class.getMethod("getClassLoader").invoke(String.class));
        show(() -> ClassLoader.class.getMethod("getPlatformClassLoader").invoke(null).getClass());

        show(() -> make(Derived.class, Base.class.getDeclaredConstructor()));
        show(() -> make(Derived.class, Base.class.getDeclaredConstructor(int.class), 3));
        show(() -> make(Derived.class, Object.class.getConstructor()));
        if (Runtime.version().feature() >= 25) {
            show(() -> make(Base.class, Derived.class.getDeclaredConstructor()));
            for (Class<?> type : new Class<?>[] {Unfinished.class, int[].class, Runnable.class}) {
                show(() -> {
                    try {
                        return make(type, Object.class.getConstructor());
                    } catch (InvocationTargetException e) {
                        return e.getCause();
                    }
                });
            }
        }

        Class<?> longNamed = longNamed();
        Object guest = longNamed.getConstructor().newInstance();
        longNamed.getField("value").set(guest, longNamed.getName().length());
        System.out.println(longNamed.getMethod("twice").invoke(guest));

        WeakReference<Class<?>> dropped = useAndDrop();
        for (int i = 0; i < 5 && dropped.get() != null; i++) System.gc();
        System.out.println("unloaded: " + (dropped.get() == null));
    }
}
