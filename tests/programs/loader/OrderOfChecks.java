// Which error wins where a class has two faults, the flags of an InnerClasses entry, and attributes that are too new.
// classpath: /usr/share/java/asm.jar
// packages: libasm-java
import static org.objectweb.asm.Opcodes.*;

import java.lang.reflect.InvocationTargetException;
import java.util.function.Consumer;
import org.objectweb.asm.*;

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

    static void useWithJunk(String attribute, int version) {
        ClassWriter writer = new ClassWriter(0);
        writer.visit(version, ACC_PUBLIC, "Made", null, "java/lang/Object", null);
        writer.visitAttribute(new Attribute(attribute) {
            @Override protected ByteVector write(ClassWriter owner, byte[] code, int length, int stack, int locals) {
                return new ByteVector().putShort(0xffff).putByte(0xff);
            }
        });
        try {
            Class<?> type = new Loader().define(writer.toByteArray());
            System.out.println(attribute + " in " + version + ": " + type.toGenericString() + " " + type.getEnclosingClass() + " "
                    + type.getNestMembers().length + " " + type.getRecordComponents() + " " + type.getPermittedSubclasses());
        } catch (LinkageError e) {
            System.out.println(attribute + " in " + version + ": " + e.getClass().getName());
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

        for (String name : new String[] {"Made", "OrderOfChecks"}) {
            ClassWriter writer = new ClassWriter(0);
            writer.visit(V11, ACC_PUBLIC, name, null, name, null);
            try {
                System.out.println(new Loader().define(writer.toByteArray()));
            } catch (LinkageError e) {
                System.out.println("its own superclass: " + e);
            }
        }

        for (String name : "Signature EnclosingMethod BootstrapMethods NestHost NestMembers Record PermittedSubclasses".split(" ")) {
            for (int version = 48; version <= 61; version++) useWithJunk(name, version);
        }

        for (int version : new int[] {V1_8, V9}) {
            for (int flags : new int[] {ACC_STATIC, ACC_MODULE, ACC_MODULE | ACC_INTERFACE, ACC_ABSTRACT | ACC_FINAL | ACC_NATIVE}) {
                show("inner flags " + Integer.toHexString(flags) + " in " + version, version,
                        writer -> writer.visitInnerClass("Made$In", "Made", "In", flags), code -> {});
            }
        }
    }
}
