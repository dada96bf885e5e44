// Methods, constructors and fields by reflection, with right and wrong arguments, cold and hot. Since JDK 21 they
// run on method handles, which the VM makes without starting java.lang.invoke.
// jdk: 21
// run: -Xshare:off -Xlog:class+load
// expect: Accessors\$Target\$\$Accessor/0x
// forbid: java\.lang\.invoke\.(MethodHandleNatives|InvokerBytecodeGenerator)
// run: -XX:+UnlockDiagnosticVMOptions -XX:+ShowHiddenFrames
// expect: ^one 1: java.lang.IllegalArgumentException: argument type mismatch
import java.lang.reflect.*;
import java.util.*;
import java.util.concurrent.Callable;

public class Accessors {
    interface Shape {
        default String kind() { return "shape"; }
        private String own() { return "private"; }
        static String make() { return "static"; }
    }
    static class Target implements Shape {
        static final String CONSTANT = new String("constant");
        static volatile long counter;
        static Shape shared;
        private boolean z;
        private byte b;
        private char c;
        private short s;
        private final int i;
        private long j;
        private float f;
        private volatile double d;
        private final CharSequence text;

        Target() { this(0, null); }
        private Target(int i, CharSequence text) { this.i = i; this.text = text; }
        Target(long a, double b, String c, byte d) { this((int) (a + b + d), c); }
        public String kind() { return "target"; }
        public String toString() { return "Target " + i + text; }
        private String one(CharSequence text) { return "" + text.length(); }
        static long wide(long value) { return value; }
        static boolean not(boolean value) { return !value; }
        static char letter(char value) { return value; }
        static float three(byte b, short s, float f) { return b + s + f; }
        String four(int a, double b, int[] c, Object d) { return a + " " + b + " " + c.length + d; }
        static void variable(String... texts) {}
        static Object casts(Object value) { return (String) value; }
        static String trace() {
            // The filter is for the run that shows hidden frames.
            return Arrays.stream(new Throwable().getStackTrace()).filter(frame -> !frame.getMethodName().equals("invokeImpl"))
                .limit(3).toList().toString();
        }
        static String caller() { return StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE).getCallerClass().getName(); }
    }
    record Frozen(int value) {}
    static class Broken {
        static int field;
        static { if (true) throw new IllegalStateException("in the initializer"); }
    }

    static final Object[] VALUES = {null, 1, true, 'c', (byte) -2, (short) 3, 1L << 40, 0.5f, 0.25, "text", new int[2]};
    static final Method WIDE = method(Target.class, "wide");

    static Method method(Class<?> type, String name) {
        for (Method method : type.getDeclaredMethods()) {
            if (!method.getName().equals(name)) continue;
            method.setAccessible(true);
            return method;
        }
        throw new AssertionError(name);
    }

    static String outcome(Callable<Object> action) {
        try {
            Object result = action.call();
            if (result instanceof int[]) return "ints";
            return result == null ? "null" : result + " " + result.getClass().getSimpleName();
        } catch (Throwable e) {
            return e + (e.getCause() != null ? " <- " + e.getCause() : "");
        }
    }

    static void show(String title, Callable<Object> action) {
        System.out.println(title + ": " + outcome(action));
    }

    static void calls() throws Exception {
        Target target = new Target();
        for (int i = 0; i < VALUES.length; i++) {
            Object value = VALUES[i];
            for (String name : List.of("one", "wide", "not", "letter", "variable", "casts")) {
                Method method = method(Target.class, name);
                // What a failed cast says of modules and loaders is not the subject here.
                show(name + " " + i, () -> {
                    try {
                        return method.invoke(target, value);
                    } catch (InvocationTargetException e) {
                        return e.getCause().getClass();
                    }
                });
            }
            show("three " + i, () -> method(Target.class, "three").invoke(null, (byte) 1, (byte) 2, value));
            show("four " + i, () -> method(Target.class, "four").invoke(target, 1, value, new int[1], 4));
            Constructor<?> two = Target.class.getDeclaredConstructor(int.class, CharSequence.class);
            show("new " + i, () -> two.newInstance(value, "a") + " and " + two.newInstance(1, value));
            show("new four " + i, () -> Target.class.getDeclaredConstructor(long.class, double.class, String.class, byte.class)
                .newInstance(1, 2, value, (byte) 3));
        }
        for (Object receiver : new Object[] {null, "text", target, new Shape() {}}) {
            for (String name : List.of("kind", "own", "make")) show(name, () -> method(Shape.class, name).invoke(receiver));
        }
        show("too few", () -> WIDE.invoke(null));
        show("too many", () -> Target.class.getDeclaredConstructor().newInstance(1));
        show("native", () -> Object.class.getMethod("getClass").invoke(new int[0]));
        show("trace", () -> method(Target.class, "trace").invoke(null));
        show("caller", () -> method(Target.class, "caller").invoke(null));
        Runnable lambda = () -> System.out.println("in a lambda");
        show("hidden", () -> method(lambda.getClass(), "run").invoke(lambda));
    }

    static void fields() throws Exception {
        Target target = new Target();
        for (String name : "CONSTANT counter shared z b c s i j f d text".split(" ")) {
            Field field = Target.class.getDeclaredField(name);
            show(name + " as it is", () -> { field.set(target, field.get(target)); return field.get(target); });
            field.setAccessible(true);
            for (Object value : VALUES) show(name, () -> { field.set(target, value); return field.get(target); });
            show(name + " widened", () -> field.getDouble(target));
            for (Object owner : new Object[] {null, "text"}) {
                show(name + " of another", () -> field.get(owner));
                show(name + " in another", () -> { field.setByte(owner, (byte) 1); return "set"; });
            }
        }
        Field frozen = Frozen.class.getDeclaredField("value");
        frozen.setAccessible(true);
        show("record", () -> { frozen.setInt(new Frozen(1), 2); return "set"; });
        show("broken", () -> Broken.class.getDeclaredField("field").get(null));
    }

    static void hot() throws Exception {
        Constructor<Target> constructor = Target.class.getDeclaredConstructor(int.class, CharSequence.class);
        Field field = Target.class.getDeclaredField("i");
        field.setAccessible(true);
        long sum = 0;
        for (int i = 0; i < 30_000; i++) {
            Target target = constructor.newInstance(i, null);
            sum += target.i;
            field.setInt(target, 2 * i);
            sum += target.i + field.getInt(target);
            Object argument = i < 29_000 ? (Object) (long) i : i < 29_999 ? (Object) i : "wrong";
            try {
                sum += (Long) WIDE.invoke(null, argument);
            } catch (IllegalArgumentException e) {
                System.out.println(e);
            }
        }
        System.out.println(sum);
    }

    public static void main(String[] args) throws Exception {
        calls();
        fields();
        hot();
    }
}
