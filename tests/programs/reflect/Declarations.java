// All that reflection reads from a class file: members, annotations, generics, nesting and constants.
// javac: -parameters --add-exports java.base/jdk.internal.reflect=ALL-UNNAMED --add-exports java.base/jdk.internal.access=ALL-UNNAMED
// flags: --add-exports=java.base/jdk.internal.reflect=ALL-UNNAMED --add-exports=java.base/jdk.internal.access=ALL-UNNAMED
import static java.lang.annotation.ElementType.*;

import java.io.IOException;
import java.lang.annotation.*;
import java.lang.reflect.*;
import java.util.*;
import java.util.concurrent.Callable;
import java.util.function.Function;
import jdk.internal.access.SharedSecrets;
import jdk.internal.reflect.ConstantPool;
import jdk.internal.reflect.Reflection;

public class Declarations {
    @Retention(RetentionPolicy.RUNTIME)
    @Target({TYPE, FIELD, METHOD, PARAMETER, CONSTRUCTOR, TYPE_USE, RECORD_COMPONENT})
    @interface Tag { int value() default 7; }
    @Retention(RetentionPolicy.RUNTIME)
    @interface Defaults {
        long wide() default 1L << 40;
        float single() default 1.5f;
        double real() default -0.0;
        String text() default "\u00e9";
        Class<?> type() default int[].class;
        Thread.State state() default Thread.State.NEW;
    }

    sealed interface Shape permits Circle, Square {}
    record Circle<T>(@Tag(1) double radius, List<@Tag(2) T> labels) implements Shape {}
    @Tag
    protected abstract static non-sealed class Square<T extends Comparable<T>> implements @Tag(3) Shape {
        @Tag(4) private transient volatile Map<String, ? super T> sides;
        public static final int CORNERS = 4;
        @Tag(5) Square(final @Tag(6) int size, String... names) throws IOException {}
        public abstract <E extends Exception> @Tag(8) T[] all(List<@Tag(9) T> in) throws E;
        private synchronized native void hidden();
    }
    private enum Mode { PLAIN, FANCY {} }
    class Inner {}
    static final Object IN_INITIALIZER = new Object() {};

    static <T> String sorted(T[] items, Function<T, String> describe) {
        if (items == null) return "null";
        TreeSet<String> texts = new TreeSet<>();
        for (T item : items) texts.add(describe.apply(item));
        return texts.toString();
    }

    static String describe(Executable code) {
        return code.toGenericString() + code.getModifiers() + Arrays.toString(code.getAnnotations())
            + Arrays.deepToString(code.getParameterAnnotations()) + Arrays.toString(code.getParameters())
            + code.getAnnotatedReturnType() + Arrays.toString(code.getAnnotatedParameterTypes())
            + (code instanceof Method method ? method.getDefaultValue() : "");
    }

    static void describe(Class<?> type) {
        System.out.println(type.toGenericString() + " " + type.getModifiers() + " '" + type.getSimpleName() + "' "
            + type.getDeclaringClass() + " " + type.getEnclosingClass() + " " + type.getEnclosingMethod() + " "
            + type.getNestHost() + " " + type.getNestMembers().length + " " + type.isRecord() + " "
            + Arrays.toString(type.getPermittedSubclasses()) + Arrays.toString(type.getAnnotatedInterfaces())
            + sorted(type.getDeclaredClasses(), Class::getName) + type.getAnnotation(Tag.class));
        System.out.println("  " + sorted(type.getDeclaredFields(), field -> field.toGenericString() + field.getModifiers()
            + field.getAnnotatedType() + Arrays.toString(field.getAnnotations())) + type.getFields().length);
        System.out.println("  " + sorted(type.getDeclaredConstructors(), Declarations::describe) + type.getConstructors().length);
        System.out.println("  " + sorted(type.getDeclaredMethods(), Declarations::describe));
        System.out.println("  " + sorted(type.getRecordComponents(), component -> component.getGenericSignature()
            + component.getAccessor() + component.getAnnotatedType() + Arrays.toString(component.getAnnotations())));
    }

    static String outcome(Callable<Object> action) {
        try {
            Object result = action.call();
            return result instanceof Object[] array ? Arrays.toString(array) : String.valueOf(result);
        } catch (Exception | InternalError e) {
            return e.getMessage();
        }
    }

    static void constants(Class<?> type) {
        ConstantPool pool = SharedSecrets.getJavaLangAccess().getConstantPool(type);
        List<Function<Integer, Object>> readers = List.of(pool::getTagAt, pool::getClassAt, pool::getMethodAt, pool::getFieldAt,
            pool::getMemberRefInfoAt, pool::getClassRefIndexAt, pool::getNameAndTypeRefIndexAt, pool::getNameAndTypeRefInfoAt,
            pool::getIntAt, pool::getLongAt, pool::getFloatAt, pool::getDoubleAt, pool::getStringAt);
        for (int index = 0; index <= pool.getSize(); index++) {
            Set<String> answers = new LinkedHashSet<>();
            int at = index;
            for (Function<Integer, Object> reader : readers) answers.add(outcome(() -> reader.apply(at)));
            System.out.println(index + " " + answers);
        }
    }

    public static void main(String[] args) {
        class Local {
            final Object[] constants = {"text", 1L << 40, 100_000, 2.5f, 3.5};
        }
        for (Class<?> type : List.of(Defaults.class, Shape.class, Circle.class, Square.class, Mode.class, Mode.FANCY.getClass(),
                Inner.class, Local.class, IN_INITIALIZER.getClass(), Square[][].class, Mode[].class, int[].class, void.class)) {
            describe(type);
        }
        System.out.println(sorted(Declarations.class.getDeclaredClasses(), Class::getName));
        constants(Local.class);
        System.out.println(outcome(Reflection::getCallerClass) + " " + Reflection.getClassAccessFlags(Square.class));
        System.out.println(outcome(() -> {
            Field radius = Circle.class.getDeclaredField("radius");
            radius.setAccessible(true);
            radius.set(new Circle<>(1, null), 2.0);
            return "written";
        }));
    }
}
