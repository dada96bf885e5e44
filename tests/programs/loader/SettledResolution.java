// The first thread to finish resolving a constant decides the outcome for all threads and for good (JVMS 5.4.3).
// Each line has a slow thread's outcome, a quick one's, and that of many later uses.
// classpath: /usr/share/java/asm.jar
// packages: libasm-java
// output: class, quick fails: failed failed [failed]
// output: class, quick succeeds: ok ok [ok]
// output: field, quick fails: failed failed [failed]
// output: field, quick succeeds: ok ok [ok]
// output: method, quick fails: failed failed [failed]
// output: method, quick succeeds: ok ok [ok]
// output: method type, quick fails: failed failed [failed]
// output: method type, quick succeeds: ok ok [ok]
// output: method handle, quick fails: failed failed [failed]
// output: method handle, quick succeeds: ok ok [ok]
// output: dynamic constant, quick fails: failed failed [failed]
// output: dynamic constant, quick succeeds: ok ok [ok]
// output: call site, quick fails: failed failed [failed]
// output: call site, quick succeeds: ok ok [ok]
// output: lambda, quick fails: failed failed [failed]
// output: lambda, quick succeeds: ok ok [ok]
// output: polymorphic call, quick fails: failed failed [failed]
// output: polymorphic call, quick succeeds: ok ok [ok]
import static org.objectweb.asm.Opcodes.*;

import java.lang.invoke.*;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.*;
import java.util.concurrent.*;
import java.util.function.Consumer;
import org.objectweb.asm.*;

public class SettledResolution {
    public static class Late {
        public static int field;

        public static void method() {}
    }

    static final String SELF = "SettledResolution", LATE = SELF + "$Late";
    static final String BOOTSTRAP = "(Ljava/lang/invoke/MethodHandles$Lookup;Ljava/lang/String;";

    // Holds up the first thread that asks for Late, and then gives it the opposite of what the others got.
    static class Moody extends ClassLoader {
        static { registerAsParallelCapable(); }

        final CountDownLatch slowHasAsked = new CountDownLatch(1), quickIsDone = new CountDownLatch(1);
        final boolean quickSucceeds;

        Moody(boolean quickSucceeds) { this.quickSucceeds = quickSucceeds; }

        boolean grants() {
            if (slowHasAsked.getCount() == 0) return quickSucceeds || quickIsDone.getCount() == 0;
            slowHasAsked.countDown();
            try {
                quickIsDone.await();
            } catch (InterruptedException e) {
                throw new AssertionError(e);
            }
            return !quickSucceeds;
        }

        @Override protected Class<?> loadClass(String name, boolean links) throws ClassNotFoundException {
            if (name.equals(LATE) && !grants()) throw new ClassNotFoundException(name);
            return super.loadClass(name, links);
        }

        Class<?> define(byte[] file) { return defineClass(null, file, 0, file.length); }
    }

    public static Object constant(MethodHandles.Lookup caller, String name, Class<?> type) {
        if (!((Moody) caller.lookupClass().getClassLoader()).grants()) throw new IllegalStateException();
        return name;
    }

    public static CallSite site(MethodHandles.Lookup caller, String name, MethodType type) {
        constant(caller, name, null);
        return new ConstantCallSite(MethodHandles.empty(type));
    }

    public static void take(Late late) {}

    public static MethodHandle taker() { return MethodHandles.empty(MethodType.methodType(void.class, Late.class)); }

    static String outcomeOf(Method use) {
        try {
            use.invoke(null);
            return "ok";
        } catch (InvocationTargetException e) {
            return e.getCause() instanceof LinkageError ? "failed" : e.getCause().toString();
        } catch (IllegalAccessException e) {
            throw new AssertionError(e);
        }
    }

    // With `isShared`, the two threads come to the constant from different instructions.
    static void race(String what, boolean isShared, Consumer<MethodVisitor> use) throws Exception {
        ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
        writer.visit(V11, ACC_PUBLIC, "User", null, "java/lang/Object", null);
        for (String name : List.of("first", "second")) {
            MethodVisitor code = writer.visitMethod(ACC_PUBLIC | ACC_STATIC, name, "()V", null, null);
            use.accept(code);
            code.visitInsn(RETURN);
            code.visitMaxs(0, 0);
        }
        for (boolean quickSucceeds : new boolean[] {false, true}) {
            Moody loader = new Moody(quickSucceeds);
            Class<?> user = loader.define(writer.toByteArray());
            Method first = user.getMethod("first"), second = user.getMethod(isShared ? "second" : "first");
            FutureTask<String> slow = new FutureTask<>(() -> outcomeOf(first));
            new Thread(slow).start();
            loader.slowHasAsked.await();
            String quick = outcomeOf(second);
            loader.quickIsDone.countDown();
            String line = what + (quickSucceeds ? ", quick succeeds: " : ", quick fails: ") + slow.get() + " " + quick;
            Set<String> later = new TreeSet<>();
            for (int i = 0; i < 300; i++) later.add(outcomeOf(i % 2 == 0 ? first : second));
            System.out.println(line + " " + later);
        }
    }

    static Handle own(String name, String descriptor) { return new Handle(H_INVOKESTATIC, SELF, name, descriptor, false); }

    public static void main(String[] args) throws Exception {
        String takesLate = "(L" + LATE + ";)V";
        race("class", true, code -> code.visitLdcInsn(Type.getObjectType(LATE)));
        race("field", true, code -> code.visitFieldInsn(GETSTATIC, LATE, "field", "I"));
        race("method", true, code -> code.visitMethodInsn(INVOKESTATIC, LATE, "method", "()V", false));
        race("method type", true, code -> code.visitLdcInsn(Type.getMethodType(takesLate)));
        race("method handle", true, code -> code.visitLdcInsn(own("take", takesLate)));
        race("dynamic constant", true, code -> code.visitLdcInsn(
                new ConstantDynamic("value", "Ljava/lang/Object;", own("constant", BOOTSTRAP + "Ljava/lang/Class;)Ljava/lang/Object;"))));
        race("call site", false, code -> code.visitInvokeDynamicInsn(
                "go", "()V", own("site", BOOTSTRAP + "Ljava/lang/invoke/MethodType;)Ljava/lang/invoke/CallSite;")));
        Handle metafactory = new Handle(H_INVOKESTATIC, "java/lang/invoke/LambdaMetafactory", "metafactory", BOOTSTRAP
                + "Ljava/lang/invoke/MethodType;Ljava/lang/invoke/MethodType;Ljava/lang/invoke/MethodHandle;Ljava/lang/invoke/MethodType;)"
                + "Ljava/lang/invoke/CallSite;", false);
        race("lambda", true, code -> code.visitInvokeDynamicInsn("accept", "()Ljava/util/function/Consumer;", metafactory,
                Type.getMethodType("(Ljava/lang/Object;)V"), own("take", takesLate), Type.getMethodType(takesLate)));
        race("polymorphic call", true, code -> {
            code.visitMethodInsn(INVOKESTATIC, SELF, "taker", "()Ljava/lang/invoke/MethodHandle;", false);
            code.visitInsn(ACONST_NULL);
            code.visitMethodInsn(INVOKEVIRTUAL, "java/lang/invoke/MethodHandle", "invokeExact", takesLate, false);
        });
    }
}
