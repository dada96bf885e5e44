// However often a definition, a link or a resolution fails, and in whatever way, it keeps no metadata.
// modes: interpreter
// classpath: /usr/share/java/asm.jar
// packages: libasm-java
// output: format: ClassFormatError, free
// output: missing superclass: NoClassDefFoundError, free
// output: final superclass: IncompatibleClassChangeError, free
// output: sealed superclass: IncompatibleClassChangeError, free
// output: inaccessible superclass: IllegalAccessError, free
// output: final method: IncompatibleClassChangeError, free
// output: circular: ClassCircularityError, free
// output: wrong name: NoClassDefFoundError, free
// output: duplicate: LinkageError, free
// output: duplicate interface: LinkageError, free
// output: constraint: LinkageError, free
// output: stack overflow: StackOverflowError, free
// output: hidden: VerifyError, free
// output: verification: VerifyError, free
// output: resolution: NoClassDefFoundError, free
// output: absent name: ClassNotFoundException, free
// output: module: LayerInstantiationException, free
import static org.objectweb.asm.Opcodes.*;

import java.lang.invoke.MethodHandles;
import java.lang.management.ManagementFactory;
import java.lang.module.*;
import java.lang.reflect.*;
import java.util.*;
import java.util.function.Consumer;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodVisitor;

public class FailuresAreFree {
    public static sealed class Sealed permits Permitted {}
    static final class Permitted extends Sealed {}
    static class Secret {}

    static class Loader extends ClassLoader {
        final Map<String, byte[]> files = new HashMap<>();

        Loader(ClassLoader parent) { super(parent); }

        Class<?> define(String name, byte[] file) { return defineClass(name, file, 0, file.length); }

        @Override protected Class<?> findClass(String name) throws ClassNotFoundException {
            if (name.equals("Bottomless")) return findClass(name);
            if (!files.containsKey(name)) throw new ClassNotFoundException(name);
            return define(name, files.get(name));
        }
    }

    static byte[] type(int access, String name, String parent, Consumer<ClassWriter> members) {
        ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
        writer.visit(V11, ACC_PUBLIC | access, name, null, parent, null);
        for (int i = 0; i < 20; i++) writer.visitField(ACC_PUBLIC | ACC_STATIC | ACC_FINAL, "field" + i, "I", null, null);
        members.accept(writer);
        return writer.toByteArray();
    }

    static byte[] type(String name, String parent) { return type(0, name, parent, writer -> {}); }

    static byte[] withMethod(String name, int access, String method, String descriptor, Consumer<MethodVisitor> body) {
        return type(0, name, "java/lang/Object", writer -> {
            MethodVisitor code = writer.visitMethod(ACC_PUBLIC | access, method, descriptor, null, null);
            body.accept(code);
            code.visitInsn(RETURN);
            code.visitMaxs(0, 0);
        });
    }

    interface Step { void run() throws Throwable; }

    static String failOften(Step step, int count) {
        Throwable error = null;
        for (int i = 0; i < count; i++) {
            try {
                step.run();
                return "no error";
            } catch (Throwable e) {
                error = e instanceof InvocationTargetException ? e.getCause() : e;
            }
        }
        return error.getClass().getSimpleName();
    }

    static long used() {
        System.gc();
        return ManagementFactory.getMemoryMXBean().getNonHeapMemoryUsage().getUsed();
    }

    static void check(String what, Step step) {
        failOften(step, 30);
        String error = null;
        long growth = Long.MAX_VALUE;
        // A leak shows each time, whereas the JDK's own threads load their classes only once.
        for (int attempt = 0; attempt < 2 && growth >= 70_000; attempt++) {
            long before = used();
            error = failOften(step, 500);
            growth = used() - before;
        }
        System.out.println(what + ": " + error + (growth < 70_000 ? ", free" : ", " + growth + " bytes"));
    }

    static final Loader loader = new Loader(FailuresAreFree.class.getClassLoader());

    static void define(String what, byte[] file) { check(what, () -> loader.define(null, file)); }

    // Binds the loader to its parent's class Shared, before it has one by that name.
    static Loader constrainedLoader() throws Exception {
        Loader parent = new Loader(null), child = new Loader(parent);
        parent.define(null, type("Shared", "java/lang/Object"));
        parent.define(null, withMethod("Provider", ACC_STATIC, "take", "(LShared;)V", code -> {}));
        child.define(null, withMethod("User", ACC_STATIC, "go", "()V", code -> {
            code.visitInsn(ACONST_NULL);
            code.visitMethodInsn(INVOKESTATIC, "Provider", "take", "(LShared;)V", false);
        })).getMethod("go").invoke(null);
        return child;
    }

    static Configuration moduleWith(String packageName) {
        ModuleReference module = new ModuleReference(ModuleDescriptor.newModule("late").packages(Set.of(packageName)).build(), null) {
            @Override public ModuleReader open() { throw new UnsupportedOperationException(); }
        };
        ModuleFinder finder = new ModuleFinder() {
            @Override public Optional<ModuleReference> find(String name) { return Optional.of(module).filter(m -> name.equals("late")); }
            @Override public Set<ModuleReference> findAll() { return Set.of(module); }
        };
        return ModuleLayer.boot().configuration().resolve(finder, ModuleFinder.of(), Set.of("late"));
    }

    public static void main(String[] args) throws Exception {
        byte[] plain = type("p/Plain", "java/lang/Object");
        used();
        define("format", Arrays.copyOf(plain, plain.length + 1));
        define("missing superclass", type("A", "Missing"));
        define("final superclass", type("A", "java/lang/String"));
        define("sealed superclass", type("A", "FailuresAreFree$Sealed"));
        define("inaccessible superclass", type("A", "FailuresAreFree$Secret"));
        define("final method", withMethod("A", 0, "notify", "()V", code -> {}));
        loader.files.put("Round", type("Round", "Round"));
        define("circular", loader.files.get("Round"));
        check("wrong name", () -> loader.define("Other", plain));
        loader.define(null, plain);
        define("duplicate", plain);
        byte[] contract = type(ACC_INTERFACE | ACC_ABSTRACT, "Contract", "java/lang/Object", writer -> {});
        loader.define(null, contract);
        define("duplicate interface", contract);
        Loader constrained = constrainedLoader();
        byte[] shared = type("Shared", "java/lang/Object");
        check("constraint", () -> constrained.define(null, shared));
        define("stack overflow", type("A", "Bottomless"));

        byte[] wrong = withMethod("Wrong", ACC_STATIC, "go", "()I", code -> {});
        check("hidden", () -> MethodHandles.lookup().defineHiddenClass(wrong, true));
        loader.define(null, wrong);
        check("verification", () -> Class.forName("Wrong", true, loader));
        Method go = loader.define(null, withMethod("Needy", ACC_STATIC, "go", "()V", code -> code.visitTypeInsn(NEW, "Missing"))).getMethod("go");
        check("resolution", () -> go.invoke(null));
        int[] serial = {0};
        check("absent name", () -> Class.forName("Absent".repeat(100) + serial[0]++, false, serial[0] % 2 == 0 ? loader : null));
        Configuration late = moduleWith("p");
        check("module", () -> ModuleLayer.boot().defineModules(late, name -> loader));
    }
}
