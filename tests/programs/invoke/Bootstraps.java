// Call sites and constants that javac never emits: every adaptation of a lambda, invalid uses of the standard
// bootstrap methods, other bootstrap methods, and dynamic constants. The argument "all" skips no adaptation.
// classpath: /usr/share/java/asm.jar
// packages: libasm-java
import static org.objectweb.asm.Opcodes.*;

import java.io.*;
import java.lang.invoke.*;
import java.lang.invoke.MethodHandles.Lookup;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.*;
import java.util.function.*;
import org.objectweb.asm.*;

public class Bootstraps {
    static final String OBJECT = "Ljava/lang/Object;", STRING = "Ljava/lang/String;";
    static final Handle LAMBDA = bootstrap(LambdaMetafactory.class, "metafactory");
    static final Handle ALT_LAMBDA = bootstrap(LambdaMetafactory.class, "altMetafactory");
    static final Handle CONCAT = bootstrap(StringConcatFactory.class, "makeConcatWithConstants");
    static final Map<String, Object> SAMPLES = new LinkedHashMap<>();
    static int bootstraps;
    static MutableCallSite mutable;

    public interface Anything {}
    public interface Portable extends Serializable {}
    public sealed interface Closed {}
    record Only() implements Closed {}

    static class Definer extends ClassLoader {
        Class<?> define(byte[] file) { return defineClass(null, file, 0, file.length); }
    }

    static Handle bootstrap(Class<?> owner, String name) {
        for (Method method : owner.getDeclaredMethods()) {
            if (method.getName().equals(name)) return statik(Type.getInternalName(owner), name, Type.getMethodDescriptor(method));
        }
        throw new IllegalArgumentException(name);
    }
    static Handle statik(String owner, String name, String descriptor) {
        return new Handle(H_INVOKESTATIC, owner, name, descriptor, false);
    }
    static Type type(String descriptor) { return Type.getType(descriptor); }

    static void method(ClassWriter writer, int access, String name, String descriptor, Consumer<MethodVisitor> body) {
        MethodVisitor code = writer.visitMethod(access, name, descriptor, null, null);
        body.accept(code);
        code.visitInsn(Type.getReturnType(descriptor).getOpcode(IRETURN));
        code.visitMaxs(0, 0);
    }

    // A subclass of ArrayList whose static `run` is `body`, and whose static `same` returns its argument.
    static Method site(String sameType, Consumer<MethodVisitor> body) throws Exception {
        ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
        writer.visit(V17, ACC_PUBLIC, "Site", null, "java/util/ArrayList", null);
        method(writer, ACC_PUBLIC, "<init>", "()V", code -> {
            code.visitVarInsn(ALOAD, 0);
            code.visitMethodInsn(INVOKESPECIAL, "java/util/ArrayList", "<init>", "()V", false);
        });
        method(writer, ACC_PRIVATE | ACC_STATIC, "same", "(" + sameType + ")" + sameType,
            code -> code.visitVarInsn(type(sameType).getOpcode(ILOAD), 0));
        method(writer, ACC_PUBLIC | ACC_STATIC, "run", "()" + OBJECT, body);
        return new Definer().define(writer.toByteArray()).getMethod("run");
    }

    static String outcome(java.util.concurrent.Callable<Object> action) {
        try {
            Object result = action.call();
            if (result == null) return "null";
            return result.getClass().isHidden() ? "a lambda" : result + " " + result.getClass().getSimpleName();
        } catch (Exception e) {
            Throwable error = e instanceof InvocationTargetException ? e.getCause() : e;
            String text = error + (error.getCause() == null ? "" : " from " + error.getCause());
            return text.replaceAll("[@/+](0x)?[0-9a-f]{4,}|(?<=Lambda)\\$\\d+", "");
        }
    }

    // HotSpot forgets the cause of an error that it repeats.
    static boolean sameError(String first, String second) { return first.split(" from j")[0].equals(second.split(" from j")[0]); }

    static void show(String label, Consumer<MethodVisitor> body) throws Exception {
        Method run = site("I", body);
        String first = outcome(() -> run.invoke(null)), second = outcome(() -> run.invoke(null));
        System.out.println(label + ": " + first + (sameError(first, second) ? "" : "\n  then " + second));
    }

    static void lambda(String label, String name, String factory, Handle bootstrap, Object... arguments) throws Exception {
        show(label, code -> {
            for (Type captured : Type.getArgumentTypes(factory)) code.visitInsn(captured.getSort() == Type.INT ? ICONST_0 : ACONST_NULL);
            code.visitInvokeDynamicInsn(name, factory, bootstrap, arguments);
        });
    }

    static void adapt(String declared, String instantiated, String implemented, Object argument) throws Exception {
        Method run = site(implemented.substring(1, implemented.indexOf(')')), code -> code.visitInvokeDynamicInsn("call",
            "()LBootstraps$Anything;", LAMBDA, type(declared), statik("Site", "same", implemented), type(instantiated)));
        System.out.println(declared + " " + instantiated + " " + implemented + ": " + outcome(() -> {
            Object lambda = run.invoke(null);
            Method call = lambda.getClass().getDeclaredMethods()[0];
            call.setAccessible(true);
            return call.invoke(lambda, argument);
        }));
    }

    static void adaptations(boolean all) throws Exception {
        for (Object box : new Object[] {true, (byte) -2, 'c', 70_000, 1L << 40, 1.5f, 2.5}) {
            SAMPLES.put(Type.getDescriptor(MethodType.methodType(box.getClass()).unwrap().returnType()), box);
            SAMPLES.put(Type.getDescriptor(box.getClass()), box);
        }
        SAMPLES.put("Ljava/lang/Number;", 3.75);
        SAMPLES.put(OBJECT, 'o');
        int count = 0;
        for (String from : SAMPLES.keySet()) {
            for (String to : SAMPLES.keySet()) {
                String own = "(" + from + ")";
                if (all || ++count % 11 == 0) {
                    adapt(from.length() == 1 ? own + to : "(" + OBJECT + ")" + to, own + to, "(" + to + ")" + to, SAMPLES.get(from));
                    adapt(own + to, own + to, own + from, SAMPLES.get(from));
                }
                if (!all) continue;
                for (String erased : SAMPLES.keySet()) adapt(own + erased, own + to, own + from, SAMPLES.get(from));
            }
        }
    }

    static void lambdas() throws Exception {
        String factory = "()LBootstraps$Anything;";
        Type ints = type("(I)I");
        Handle same = statik("Site", "same", "(I)I");
        lambda("not an interface", "call", "()" + OBJECT, LAMBDA, ints, same, ints);
        lambda("sealed", "call", "()LBootstraps$Closed;", LAMBDA, ints, same, ints);
        lambda("missing interface", "call", "()LMissing;", LAMBDA, ints, same, ints);
        lambda("inaccessible type", "call", factory, LAMBDA, type("(LBootstraps$Only;)I"), same, ints);
        lambda("arity", "call", "(I)LBootstraps$Anything;", LAMBDA, ints, same, ints);
        lambda("captured type", "call", "(" + OBJECT + ")LBootstraps$Anything;", LAMBDA, type("()I"), same, type("()I"));
        lambda("too few arguments", "call", factory, LAMBDA, ints, same);
        lambda("missing target", "call", factory, LAMBDA, ints, statik("Site", "absent", "(I)I"), ints);
        lambda("private target", "call", factory, LAMBDA, ints, statik("Bootstraps", "hidden", "(I)I"), ints);
        lambda("not static", "call", factory, LAMBDA, type("()I"), statik("Site", "size", "()I"), type("()I"));
        lambda("field", "call", factory, LAMBDA, type("()I"), new Handle(H_GETSTATIC, "java/lang/Integer", "SIZE", "I", false), type("()I"));
        Handle guarded = new Handle(H_INVOKEVIRTUAL, "java/util/ArrayList", "removeRange", "(II)V", false);
        lambda("protected, on a stranger", "call", "(Ljava/util/ArrayList;)LBootstraps$Anything;", LAMBDA, type("(II)V"), guarded, type("(II)V"));
        show("protected, on its own class", code -> {
            code.visitTypeInsn(NEW, "Site");
            code.visitInsn(DUP);
            code.visitMethodInsn(INVOKESPECIAL, "Site", "<init>", "()V", false);
            code.visitInsn(ICONST_0);
            code.visitInvokeDynamicInsn("accept", "(LSite;I)Ljava/util/function/IntConsumer;", LAMBDA, type("(I)V"), guarded, type("(I)V"));
            code.visitInsn(ICONST_M1);
            code.visitMethodInsn(INVOKEINTERFACE, "java/util/function/IntConsumer", "accept", "(I)V", true);
            code.visitInsn(ACONST_NULL);
        });
        lambda("marker is a class", "call", factory, ALT_LAMBDA, ints, same, ints, 2, 1, type(STRING));
        lambda("marker twice", "call", factory, ALT_LAMBDA, ints, same, ints, 2, 1, type("LBootstraps$Anything;"));
        lambda("negative count", "call", factory, ALT_LAMBDA, ints, same, ints, 4, -1);
        lambda("too many arguments", "call", factory, ALT_LAMBDA, ints, same, ints, 0, 0);

        Object accidental = site("I", code -> code.visitInvokeDynamicInsn("call", "()LBootstraps$Portable;", LAMBDA, ints, same, ints)).invoke(null);
        System.out.println(outcome(() -> roundTrip(accidental)));
        long captured = 40;
        System.out.println(((LongSupplier) roundTrip((LongSupplier & Serializable) () -> captured + 2)).getAsLong());
    }

    static Object roundTrip(Object value) throws Exception {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        new ObjectOutputStream(bytes).writeObject(value);
        return new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject();
    }

    static void concatenations() throws Exception {
        lambda("constants", "c", "(I" + STRING + ")" + STRING, CONCAT, "\2\1\2-\1", "a", "");
        lambda("numeric constant", "c", "(I)" + STRING, CONCAT, "\2\1", 1.5);
        lambda("to Object", "c", "(I)" + OBJECT, CONCAT, "<\1");
        lambda("no recipe", "c", "(II)" + STRING, bootstrap(StringConcatFactory.class, "makeConcat"));
        lambda("argument short", "c", "(I)" + STRING, CONCAT, "\1\1");
        lambda("constant short", "c", "(I)" + STRING, CONCAT, "\1\2");
        lambda("constant over", "c", "(I)" + STRING, CONCAT, "\1", "a");
        lambda("too many slots", "c", "(" + "I".repeat(201) + ")" + STRING, CONCAT, "\1".repeat(201));
        lambda("missing type", "c", "(LMissing;)" + STRING, CONCAT, "\1");
        lambda("bad record method", "size", "(LSite;)" + STRING, bootstrap(java.lang.runtime.ObjectMethods.class, "bootstrap"), type("LSite;"), "");
    }

    private static int hidden(int value) { return value; }
    public static CallSite echo(Lookup caller, String name, MethodType type, Object... arguments) {
        String text = ++bootstraps + " " + caller + " " + name + type + Arrays.toString(arguments);
        return mutable = new MutableCallSite(MethodHandles.constant(String.class, text));
    }
    public static Object fail(Lookup caller, String name, Object type) {
        if (name.equals("exception")) throw new IllegalStateException("attempt " + ++bootstraps);
        if (name.equals("error")) throw new AssertionError("attempt " + ++bootstraps);
        return name.equals("nothing") ? null : name;
    }
    public static Object count(Lookup caller, String name, Class<?> type, Object... arguments) {
        return type.isPrimitive() ? (Object) (short) ++bootstraps : ++bootstraps + Arrays.toString(arguments);
    }

    static void others() throws Exception {
        Handle echo = bootstrap(Bootstraps.class, "echo"), fail = bootstrap(Bootstraps.class, "fail");
        Handle count = bootstrap(Bootstraps.class, "count");
        ConstantDynamic nothing = new ConstantDynamic("nothing", OBJECT, fail);
        lambda("every argument", "name", "()" + STRING, echo, 1, 2L, 3f, 4.0, "five", type("[I"), type("(J)V"), fail, nothing);
        lambda("one null argument", "name", "()" + STRING, echo, nothing);
        lambda("wrong site type", "name", "()" + OBJECT, echo);
        for (String name : List.of("exception", "error", "nothing", "text")) {
            lambda("site, " + name, name, "()" + OBJECT, fail);
            show("constant, " + name, code -> code.visitLdcInsn(new ConstantDynamic(name, "Ljava/lang/Integer;", fail)));
        }
        show("nested constant", code -> code.visitLdcInsn(new ConstantDynamic("a", STRING, count, new ConstantDynamic("b", "J", count))));
        for (String primitive : List.of("S", "I", "J", "F", "D", "B")) {
            show("constant of " + primitive, code -> {
                code.visitLdcInsn(new ConstantDynamic("a", primitive, count));
                code.visitInvokeDynamicInsn("c", "(" + primitive + ")" + STRING, CONCAT, "\1");
            });
        }
        for (Handle handle : List.of(new Handle(H_PUTSTATIC, "java/lang/Integer", "SIZE", "I", false),
                new Handle(H_GETFIELD, "java/lang/Integer", "SIZE", "I", false),
                new Handle(H_GETFIELD, "java/lang/Integer", "value", "I", false),
                new Handle(H_GETFIELD, "Site", "modCount", "I", false),
                new Handle(H_GETFIELD, "Site", "absent", "I", false),
                new Handle(H_INVOKESTATIC, "java/util/List", "of", "()Ljava/util/List;", false),
                new Handle(H_INVOKESPECIAL, "java/util/AbstractList", "size", "()I", false),
                new Handle(H_INVOKEVIRTUAL, "[I", "clone", "()" + OBJECT, false),
                new Handle(H_INVOKEVIRTUAL, "java/lang/invoke/MethodHandle", "invokeExact", "(I)J", false),
                new Handle(H_NEWINVOKESPECIAL, "Site", "<init>", "(I)V", false))) {
            show(handle.toString(), code -> code.visitLdcInsn(handle));
        }

        Method run = site("I", code -> code.visitInvokeDynamicInsn("name", "()" + STRING, echo));
        run.invoke(null);
        mutable.setTarget(MethodHandles.constant(String.class, "retargeted"));
        System.out.println(run.invoke(null));
    }

    public static void main(String[] args) throws Exception {
        adaptations(args.length > 0);
        lambdas();
        concatenations();
        others();
    }
}
