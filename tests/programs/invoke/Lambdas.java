// Lambdas and method references as javac emits them, which the VM links without java.lang.invoke.
// run: -Xshare:off -Xlog:class+load
// expect: Lambdas\$\$Lambda(\$\d+)?/0x
// forbid: java\.lang\.invoke\.(LambdaForm\$|MethodHandleNatives|LambdaMetafactory)
import java.io.*;
import java.lang.invoke.SerializedLambda;
import java.lang.reflect.*;
import java.util.*;
import java.util.function.*;

public class Lambdas extends ArrayList<String> {
    interface Marker {}
    interface General<T> { T apply(T value); }
    interface Specific { String apply(String value); }
    interface Both extends General<String>, Specific {}
    interface Wide { double mix(byte b, long l, char c, float f); }
    interface Greeter {
        private String secret() { return "private in an interface"; }
        default Supplier<String> reveal() { return this::secret; }
        static String fixed() { return "static in an interface"; }
    }
    interface Eager {
        int ANNOUNCED = announce("interface with a default method");
        default void unused() {}
        void run();
    }
    static class Late {
        static { announce("class of the target"); }
        static void target() {}
    }
    static class Inherits implements Comparator<String> {
        public int compare(String a, String b) { return 0; }
    }

    private Lambdas(String first) { add(first); }
    private String own() { return "own " + this; }
    Supplier<String> inherited() { return super::toString; }
    BiConsumer<Integer, Integer> guarded() { return this::removeRange; }

    static int announce(String what) {
        System.out.println("initializing " + what);
        return 1;
    }
    static double sum(int b, float l, long c, double f) { return b + l + c + f; }
    @SuppressWarnings("unchecked")
    static <T> T erased(Object value) { return (T) value; }
    static Runnable stateless() { return () -> {}; }
    static IntSupplier capturing(int value) { return () -> value; }

    static void show(String label, Supplier<Object> action) {
        try {
            System.out.println(label + ": " + action.get());
        } catch (RuntimeException e) {
            System.out.println(label + ": " + e + " at " + e.getStackTrace()[0]);
        }
    }

    static void describe(Object lambda) {
        Class<?> type = lambda.getClass();
        TreeSet<String> members = new TreeSet<>();
        for (Field field : type.getDeclaredFields()) members.add(field.toString());
        for (Method method : type.getDeclaredMethods()) members.add(method.toString());
        for (Constructor<?> constructor : type.getDeclaredConstructors()) members.add(constructor.toString());
        System.out.println(type.getModifiers() + " " + type.isHidden() + " " + type.getNestHost() + " "
            + Arrays.toString(type.getInterfaces()) + " " + members.toString().replace(type.getName(), "L") + " "
            + (type.getProtectionDomain() == Lambdas.class.getProtectionDomain()));
    }

    static Object serialized(Object lambda) {
        try {
            Method replace = lambda.getClass().getDeclaredMethod("writeReplace");
            replace.setAccessible(true);
            SerializedLambda form = (SerializedLambda) replace.invoke(lambda);
            StringBuilder text = new StringBuilder(form.getCapturingClass() + " " + form.getImplMethodKind() + " "
                + form.getImplClass() + " " + form.getImplMethodSignature() + " " + form.getInstantiatedMethodType());
            for (int i = 0; i < form.getCapturedArgCount(); i++) text.append(" ").append(form.getCapturedArg(i));
            return text;
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException(e);
        }
    }

    @SuppressWarnings({"unchecked", "rawtypes"})
    public static void main(String[] args) {
        System.out.println("one object per site: " + (stateless() == stateless()) + " " + (capturing(1) == capturing(1)));
        long big = 1L << 40;
        double half = 0.5;
        char letter = 'x';
        Supplier<Object> captures = () -> big + " " + half + " " + letter + " " + args.length;
        show("captures", captures);
        describe(captures);

        show("widening", () -> ((Wide) Lambdas::sum).mix((byte) -1, 1L << 33, 'a', 0.25f));
        show("unboxing and widening", () -> ((Function<Character, Object>) Long::toHexString).apply('a'));
        show("unboxed result", () -> ((ToDoubleFunction<String>) Integer::valueOf).applyAsDouble("12"));
        show("erased result", () -> ((ToLongFunction<Object>) Lambdas::<Integer>erased).applyAsLong(7));
        show("wrong erased result", () -> ((Predicate<Object>) Lambdas::<Boolean>erased).test(7));
        show("null to unbox", () -> ((Function<Integer, Integer>) Math::abs).apply(null));
        show("wrong argument", () -> ((Function) (Function<String, Integer>) String::length).apply(1));
        show("null receiver", () -> ((Function<String, Integer>) String::length).apply(null));
        show("hidden frame", () -> ((IntUnaryOperator) Math::negateExact).applyAsInt(Integer.MIN_VALUE));
        ((LongConsumer) Math::abs).accept(-1);

        Lambdas list = ((Function<String, Lambdas>) Lambdas::new).apply("a");
        list.add("b");
        list.guarded().accept(0, 1);
        show("private", list::own);
        show("super", list.inherited()::get);
        show("array", () -> ((IntFunction<long[][]>) long[][]::new).apply(3).length);
        show("interface", () -> new Greeter() {}.reveal().get() + ", " + ((Supplier<String>) Greeter::fixed).get());
        show("Object's method", () -> ((Function<List<?>, Object>) List::getClass).apply(list));

        Both bridged = text -> text + "!";
        show("bridges", () -> ((General<String>) bridged).apply("a") + ((Specific) bridged).apply("b"));
        describe(bridged);
        describe((Runnable & Marker & Serializable) () -> {});

        Inherits inherits = new Inherits();
        show("serialized", () -> serialized((LongSupplier & Serializable) () -> big + letter));
        show("serialized virtual", () -> serialized((Supplier<Integer> & Serializable) list::size));
        show("serialized final", () -> serialized((Function<String, Integer> & Serializable) String::length));
        show("serialized interface", () -> serialized((Function<List<?>, Integer> & Serializable) List::size));
        show("serialized constructor", () -> serialized((Supplier<Object> & Serializable) Object::new));
        show("serialized default", () -> {
            Function<Inherits, Object> reversed = (Function<Inherits, Object> & Serializable) Inherits::reversed;
            return serialized(reversed) + " " + (reversed.apply(inherits) != null);
        });

        Eager eager = Late::target;
        System.out.println("linked");
        eager.run();
    }
}
