// Each kind of metadata ends in an OutOfMemoryError near MaxMetaspaceSize, and is given back when dropped.
// modes: interpreter
// classpath: /usr/share/java/asm.jar
// packages: libasm-java
// flags: -XX:MaxMetaspaceSize=12m -Xmx400m
// output: hidden classes: Metaspace, near the limit, given back
// output: array classes: Metaspace, near the limit, given back
// output: loaders without classes: Metaspace, near the limit, given back
// output: dictionaries: Metaspace, near the limit, given back
// output: interface tables: Metaspace, near the limit, given back
// output: quickened code: Metaspace, near the limit, given back
// output: subroutines: Metaspace, near the limit, given back
// output: remembered errors: Metaspace, near the limit, given back
// output: packages: Metaspace, near the limit, given back
// output: interned strings: Metaspace, near the limit, given back
// output: the verifier's frames: Metaspace, near the limit, given back
// output: one large file: Metaspace, near the limit, given back
// output: large junk: java.lang.ClassFormatError
// output: long name: java.lang.ClassNotFoundException
// output: long name for a new class: java.lang.NoClassDefFoundError
// output: long name of a method: java.lang.NoSuchMethodException
import static org.objectweb.asm.Opcodes.*;

import java.lang.invoke.*;
import java.lang.management.*;
import java.lang.module.*;
import java.lang.reflect.InvocationTargetException;
import java.util.*;
import java.util.function.*;
import org.objectweb.asm.*;

public class MetadataLimit {
    static class Loader extends ClassLoader {
        Loader(ClassLoader parent) { super(parent); }

        Class<?> define(String name, byte[] file) { return defineClass(name, file, 0, file.length); }

        Class<?> define(byte[] file) { return define(null, file); }
    }

    static byte[] type(int access, String name, Consumer<ClassWriter> members, String... interfaces) {
        ClassWriter writer = new ClassWriter(0);
        writer.visit(V1_5, ACC_PUBLIC | access, name, null, "java/lang/Object", interfaces);
        members.accept(writer);
        return writer.toByteArray();
    }

    static byte[] empty(String name) { return type(0, name, writer -> {}); }

    // Its methods m0, m1 and so on are alike.
    static byte[] withMethods(int count, int locals, Consumer<MethodVisitor> body) {
        return type(0, "Code", writer -> {
            for (int i = 0; i < count; i++) {
                MethodVisitor code = writer.visitMethod(ACC_PUBLIC | ACC_STATIC, "m" + i, "(Ljava/lang/String;)V", null, null);
                body.accept(code);
                code.visitMaxs(2, locals);
            }
        });
    }

    static final List<Object> hoard = new ArrayList<>();

    static <T> T keep(T object) {
        hoard.add(object);
        return object;
    }

    static void runAll(Class<?> type) throws Throwable {
        for (var method : keep(type).getDeclaredMethods()) {
            try {
                method.invoke(null, "argument");
            } catch (InvocationTargetException e) {
                if (!(e.getCause() instanceof NoClassDefFoundError)) throw e.getCause();
            }
        }
    }

    interface Step { void run(int round) throws Throwable; }

    static final MemoryMXBean MEMORY = ManagementFactory.getMemoryMXBean();

    static long used() { return MEMORY.getNonHeapMemoryUsage().getUsed(); }

    static void flood(String what, int rounds, Step step) throws Throwable {
        String outcome = "no error";
        try {
            for (int round = 0; round < rounds; round++) step.run(round);
        } catch (OutOfMemoryError e) {
            outcome = e.getMessage();
        }
        long peak = used();
        hoard.clear();
        // This would not fit beside the hoard.
        new Loader(null).define(LARGE);
        System.gc();
        System.out.println(what + ": " + outcome + (peak < 15 << 20 ? ", near the limit" : ", " + peak) + (used() < 9 << 20 ? ", given back" : ", kept"));
    }

    static byte[] padded(int size) {
        return type(0, "Padded", writer -> writer.visitAttribute(new Attribute("Padding") {
            @Override protected ByteVector write(ClassWriter owner, byte[] code, int length, int stack, int locals) {
                return new ByteVector().putByteArray(null, 0, size);
            }
        }));
    }

    static final byte[] LARGE = padded(4 << 20);

    static void refuse(String what, Step step) {
        try {
            step.run(0);
        } catch (Throwable e) {
            System.out.println(what + ": " + e.getClass().getName());
        }
    }

    static void classes() throws Throwable {
        byte[] empty = empty("Empty");
        flood("hidden classes", 100_000, round -> keep(MethodHandles.lookup().defineHiddenClass(empty, false)));
        flood("array classes", 1000, round -> {
            Class<?> type = keep(new Loader(null).define(empty));
            for (int i = 0; i < 255; i++) type = type.arrayType();
        });
        flood("loaders without classes", 100_000, round -> Class.forName("java.lang.Long", false, keep(new Loader(null))));
        flood("dictionaries", 1, once -> {
            Loader parent = new Loader(null);
            String[] names = new String[1000];
            for (int i = 0; i < names.length; i++) names[i] = parent.define(empty("C" + i)).getName();
            for (int round = 0; round < 1000; round++) {
                Loader child = keep(new Loader(parent));
                for (String name : names) Class.forName(name, false, child);
            }
        });
        flood("interface tables", 1, once -> {
            Loader loader = keep(new Loader(null));
            loader.define(type(ACC_INTERFACE | ACC_ABSTRACT, "Wide", writer -> {
                for (int i = 0; i < 500; i++) writer.visitMethod(ACC_PUBLIC | ACC_ABSTRACT, "m" + i, "()V", null, null);
            }));
            for (int i = 0; i < 5000; i++) loader.define(type(ACC_ABSTRACT, "C" + i, writer -> {}, "Wide"));
        });
    }

    static void code() throws Throwable {
        byte[] lengthy = withMethods(60, 1, code -> {
            for (int i = 0; i < 60_000; i++) code.visitInsn(NOP);
            code.visitInsn(RETURN);
        });
        flood("quickened code", 1, round -> runAll(new Loader(null).define(lengthy)));

        byte[] doubling = withMethods(40, 20, code -> {
            for (int depth = 1; depth <= 12; depth++) {
                Label inner = new Label();
                code.visitJumpInsn(JSR, inner);
                code.visitJumpInsn(JSR, inner);
                if (depth == 1) code.visitInsn(RETURN); else code.visitVarInsn(RET, depth - 1);
                code.visitLabel(inner);
                code.visitVarInsn(ASTORE, depth);
            }
            code.visitVarInsn(RET, 12);
        });
        flood("subroutines", 1, round -> runAll(new Loader(null).define(doubling)));

        flood("remembered errors", 1, once -> {
            byte[] failing = withMethods(1, 1, code -> {
                for (int i = 0; i < 4000; i++) {
                    Label start = new Label(), end = new Label();
                    code.visitTryCatchBlock(start, end, end, "java/lang/NoSuchFieldError");
                    code.visitLabel(start);
                    code.visitFieldInsn(GETSTATIC, "Code", "f" + i, "Ljava/lang/Object;");
                    code.visitLabel(end);
                    code.visitInsn(POP);
                }
                code.visitInsn(RETURN);
            });
            Class<?>[] types = new Class<?>[22];
            for (int i = 0; i < types.length; i++) types[i] = new Loader(null).define(failing);
            for (Class<?> type : types) runAll(type);
        });
    }

    static void defineModuleWith(Set<String> packages) {
        ModuleReference module = new ModuleReference(ModuleDescriptor.newModule("wide").packages(packages).build(), null) {
            @Override public ModuleReader open() { throw new UnsupportedOperationException(); }
        };
        ModuleFinder finder = new ModuleFinder() {
            @Override public Optional<ModuleReference> find(String name) { return Optional.of(module).filter(m -> name.equals("wide")); }
            @Override public Set<ModuleReference> findAll() { return Set.of(module); }
        };
        Configuration configuration = ModuleLayer.boot().configuration().resolve(finder, ModuleFinder.of(), Set.of("wide"));
        Loader loader = keep(new Loader(null));
        ModuleLayer.boot().defineModules(configuration, name -> loader);
    }

    public static void main(String[] args) throws Throwable {
        used();
        classes();
        code();
        Set<String> packages = new HashSet<>();
        for (int i = 0; i < 100; i++) packages.add("p".repeat(2000) + i);
        flood("packages", 100, round -> defineModuleWith(packages));
        flood("interned strings", 3_000_000, round -> keep(Integer.toString(round).intern()));

        byte[] branchy = withMethods(1, 60_000, code -> {
            code.visitInsn(ICONST_0);
            code.visitVarInsn(ISTORE, 59_999);
            for (int i = 0; i < 400; i++) {
                Label next = new Label();
                code.visitJumpInsn(GOTO, next);
                code.visitLabel(next);
            }
            code.visitInsn(RETURN);
        });
        flood("the verifier's frames", 1, round -> runAll(new Loader(null).define(branchy)));
        flood("one large file", 1, round -> new Loader(null).define(padded(30 << 20)));

        String name = "x".repeat(30 << 20);
        refuse("large junk", round -> new Loader(null).define(new byte[30 << 20]));
        refuse("long name", round -> Class.forName(name));
        refuse("long name for a new class", round -> new Loader(null).define(name, empty("Empty")));
        refuse("long name of a method", round -> MethodHandles.lookup().findStatic(Math.class, name, MethodType.methodType(void.class)));
    }
}
