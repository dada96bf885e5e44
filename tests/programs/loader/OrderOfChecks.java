// Which error wins where a class has two faults, and the flags of an InnerClasses entry.
// javac: --add-exports java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED
// flags: --add-exports java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED
import static jdk.internal.org.objectweb.asm.Opcodes.*;

import java.lang.reflect.InvocationTargetException;
import java.util.function.Consumer;
import jdk.internal.org.objectweb.asm.*;

public class OrderOfChecks {
    static class Loader extends ClassLoader {
        Class<?> define(byte[] file) { return defineClass(null, file, 0, file.length); }
    }

    static void show(String what, int version, Consumer<ClassWriter> members, Consumer<MethodVisitor> body) throws Exception {
        ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
        writer.visit(version, ACC_PUBLIC, "Made", null, "java/lang/Object", null);
        members.accept(writer);
        MethodVisitor code = writer.visitMethod(ACC_PUBLIC | ACC_STATIC, "go", "()V", null, null);
        body.accept(code);
        code.visitInsn(RETURN);
        code.visitMaxs(0, 0);
        try {
            new Loader().define(writer.toByteArray()).getMethod("go").invoke(null);
            System.out.println(what + ": ran");
        } catch (InvocationTargetException e) {
            System.out.println(what + ": " + e.getCause().getClass().getName());
        } catch (LinkageError e) {
            System.out.println(what + ": " + e);
        }
    }

    public static void main(String[] args) throws Exception {
        Handle method = new Handle(H_INVOKESTATIC, "Made", "gone", "()LNowhere;", false);
        show("absent method", V11, writer -> {}, code -> code.visitLdcInsn(method));
        show("absent field", V11, writer -> {}, code -> code.visitLdcInsn(new Handle(H_GETSTATIC, "Made", "gone", "LNowhere;", false)));
        Handle metafactory = new Handle(H_INVOKESTATIC, "java/lang/invoke/LambdaMetafactory", "metafactory",
                "(Ljava/lang/invoke/MethodHandles$Lookup;Ljava/lang/String;Ljava/lang/invoke/MethodType;Ljava/lang/invoke/MethodType;"
                + "Ljava/lang/invoke/MethodHandle;Ljava/lang/invoke/MethodType;)Ljava/lang/invoke/CallSite;", false);
        Type none = Type.getMethodType("()V");
        show("lambda of an absent method", V11, writer -> {},
                code -> code.visitInvokeDynamicInsn("run", "()Ljava/lang/Runnable;", metafactory, none, method, none));

        for (int version : new int[] {V1_8, V9}) {
            for (int flags : new int[] {ACC_STATIC, ACC_MODULE, ACC_MODULE | ACC_INTERFACE, ACC_ABSTRACT | ACC_FINAL | ACC_NATIVE}) {
                show("inner flags " + Integer.toHexString(flags) + " in " + version, version,
                        writer -> writer.visitInnerClass("Made$In", "Made", "In", flags), code -> {});
            }
        }
    }
}
