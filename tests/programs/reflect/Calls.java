// Method.invoke and Constructor.newInstance, before and after the JDK generates bytecode for them.
import java.lang.invoke.MethodHandles;
import java.lang.reflect.*;
import java.util.concurrent.Callable;

public class Calls {
    interface Shape {
        default String kind() { return "shape"; }
        private String own() { return "private"; }
    }
    static class Base implements Shape {
        Base() {}
        Base(long wide, String text) { throw new IllegalStateException(wide + text); }
        public String kind() { return "base"; }
        static String mixed(long l, byte b, double d, CharSequence text, float f) { return l + " " + b + " " + d + text + f; }
        static char letter() { return '\uffff'; }
        static byte negative() { return -1; }
        static void nothing() {}
        static native void unbound();
    }
    static class Derived extends Base {
        public String kind() { return "derived"; }
    }
    static class Broken {
        static { if (true) throw new IllegalStateException("in the initializer"); }
        static void run() {}
    }

    static void show(Callable<Object> action) {
        try {
            System.out.println(action.call());
        } catch (Exception | LinkageError e) {
            System.out.println(e + (e instanceof InvocationTargetException ? " from " + e.getCause() : ""));
        }
    }

    static Method method(Class<?> type, String name) {
        for (Method method : type.getDeclaredMethods()) {
            if (method.getName().equals(name)) return method;
        }
        throw new IllegalArgumentException(name);
    }

    public static void main(String[] args) throws Exception {
        Method mixed = method(Base.class, "mixed"), kind = method(Shape.class, "kind");
        show(() -> mixed.invoke("ignored", 'a', (byte) -1, 1.5f, null, 1L << 40));
        show(() -> mixed.invoke(null, 1, 1, 1, "", 1));
        show(() -> mixed.invoke(null, null, (byte) 1, 1, "", 1));
        show(() -> mixed.invoke(null, 1, (byte) 1, 1, 1, 1));
        show(() -> mixed.invoke(null, (Object[]) null));
        show(() -> (int) (Character) method(Base.class, "letter").invoke(null, (Object[]) null));
        show(() -> method(Base.class, "negative").invoke(null) + " " + method(Base.class, "nothing").invoke(null));
        show(() -> method(Base.class, "unbound").invoke(null));
        show(() -> kind.invoke(new Derived()) + " " + kind.invoke(new Shape() {}) + " " + method(Shape.class, "own").invoke(new Base()));
        show(() -> kind.invoke("text"));
        show(() -> Object.class.getMethod("getClass").invoke(new int[0]));
        show(() -> method(Broken.class, "run").invoke(null));
        show(() -> method(Broken.class, "run").invoke(null));
        show(() -> Base.class.getDeclaredConstructor(long.class, String.class).newInstance(4, "2"));
        show(() -> Base.class.getDeclaredConstructor().newInstance(1));

        Method lookup = MethodHandles.class.getMethod("lookup");
        Constructor<Derived> constructor = Derived.class.getDeclaredConstructor();
        for (int i = 0; i < 20; i++) show(() -> lookup.invoke(null) + " " + kind.invoke(constructor.newInstance()));
    }
}
