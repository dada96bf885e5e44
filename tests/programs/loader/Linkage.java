// The errors of loading and linking, in HotSpot's words: supertypes, access, nests, modules, the selection of
// methods, and loader constraints. Each case has classes of its own.
// classpath: /usr/share/java/asm.jar
// packages: libasm-java
import static org.objectweb.asm.Opcodes.*;

import java.lang.reflect.InvocationTargetException;
import java.util.*;
import java.util.function.Consumer;
import org.objectweb.asm.*;

public class Linkage {
    static final String OBJECT = "java/lang/Object", TEXT = "()Ljava/lang/String;";
    static final int INTERFACE = ACC_PUBLIC | ACC_INTERFACE | ACC_ABSTRACT, ABSTRACT = ACC_PUBLIC | ACC_ABSTRACT;

    static class Draft extends ClassWriter {
        final String name;

        Draft(int access, String name, String parent, String... interfaces) {
            super(COMPUTE_MAXS);
            this.name = name;
            visit(V17, access, name, null, parent, interfaces);
            if ((access & ACC_INTERFACE) != 0) return;
            method(ACC_PUBLIC, "<init>", "()V", code -> {
                code.visitVarInsn(ALOAD, 0);
                code.visitMethodInsn(INVOKESPECIAL, parent, "<init>", "()V", false);
            });
        }

        Draft method(int access, String methodName, String descriptor, Consumer<MethodVisitor> body) {
            MethodVisitor code = visitMethod(access, methodName, descriptor, null, null);
            if ((access & ACC_ABSTRACT) != 0) return this;
            body.accept(code);
            code.visitInsn(Type.getReturnType(descriptor).getOpcode(IRETURN));
            code.visitMaxs(0, 0);
            return this;
        }

        // Declares m(), which returns the name of this class.
        Draft m(int access) { return method(access, "m", TEXT, code -> code.visitLdcInsn(name)); }
        // Declares make(), which returns a null Shared.
        Draft make(int access) { return method(access, "make", "()LShared;", code -> code.visitInsn(ACONST_NULL)); }
        Draft field(int access, String descriptor) { visitField(access, "f", descriptor, null, null); return this; }
        Draft with(Consumer<Draft> change) { change.accept(this); return this; }
        Draft runs(Consumer<MethodVisitor> body) { return method(ACC_PUBLIC | ACC_STATIC, "run", "()Ljava/lang/Object;", body); }
    }

    // Prefers its own classes to its parent's.
    static class World extends ClassLoader {
        final Map<String, byte[]> files = new HashMap<>();

        World(String name, ClassLoader parent, Draft... drafts) {
            super(name, parent);
            for (Draft draft : drafts) files.put(draft.name.replace('/', '.'), draft.toByteArray());
        }

        protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            byte[] file = files.get(name);
            if (file == null) return super.loadClass(name, resolve);
            Class<?> loaded = findLoadedClass(name);
            return loaded != null ? loaded : defineClass(name, file, 0, file.length);
        }
    }

    static Draft type(String name) { return new Draft(ACC_PUBLIC, name, OBJECT); }
    static Draft type(String name, String parent, String... interfaces) { return new Draft(ACC_PUBLIC, name, parent, interfaces); }
    static Draft face(String name, String... parents) { return new Draft(INTERFACE, name, OBJECT, parents); }
    static Draft main(Consumer<MethodVisitor> body) { return type("Main").runs(body); }

    static Consumer<MethodVisitor> create(String name) {
        return code -> {
            code.visitTypeInsn(NEW, name);
            code.visitInsn(DUP);
            code.visitMethodInsn(INVOKESPECIAL, name, "<init>", "()V", false);
        };
    }
    static Consumer<MethodVisitor> call(int opcode, String owner) {
        return code -> code.visitMethodInsn(opcode, owner, "m", TEXT, opcode == INVOKEINTERFACE);
    }
    static Consumer<MethodVisitor> call(String receiver, int opcode, String owner) { return create(receiver).andThen(call(opcode, owner)); }
    static Consumer<MethodVisitor> read(String owner, String descriptor) { return code -> code.visitFieldInsn(GETSTATIC, owner, "f", descriptor); }
    static Consumer<MethodVisitor> mention(String name) { return code -> code.visitLdcInsn(Type.getObjectType(name)); }

    static String attempt(World world) {
        try {
            return String.valueOf(world.loadClass("Main").getMethod("run").invoke(null));
        } catch (ReflectiveOperationException | LinkageError | SecurityException e) {
            Throwable error = e instanceof InvocationTargetException ? e.getCause() : e;
            return (error + (error.getCause() == null ? "" : " from " + error.getCause())).replaceAll("@(0x)?[0-9a-f]+", "@");
        }
    }

    static void check(String label, World parent, Draft... drafts) {
        World world = new World("child", parent, drafts);
        String first = attempt(world), second = attempt(world);
        System.out.println(label + ": " + first + (first.equals(second) ? "" : "\n  then " + second));
    }
    // Where selection fails, HotSpot's choice of subclass and of words shows how its own tables are built.
    static void checkUnselectable(String label, Draft... drafts) {
        System.out.println(label + ": " + attempt(new World("child", null, drafts)).matches("java.lang.(AbstractMethod|IncompatibleClassChange)Error: .*\\bm\\b.*"));
    }
    static void check(String label, Draft... drafts) { check(label, null, drafts); }
    static World parent(Draft... drafts) { return new World("parent", null, drafts); }

    static void supertypes() {
        check("missing superclass", main(mention("A")), type("A", "Missing"));
        check("circular classes", main(mention("A")), type("A", "B"), type("B", "A"));
        check("circular interfaces", main(mention("I")), face("I", "J"), face("J", "I"));
        check("own superclass", main(mention("A")), type("A", "A"));
        check("final superclass", main(mention("A")), type("A", "java/lang/String"));
        check("interface as superclass", main(mention("A")), type("A", "I"), face("I"));
        check("class as interface", main(mention("A")), type("A", OBJECT, "B"), type("B"));
        check("final method", main(mention("B")), type("A").m(ACC_PUBLIC | ACC_FINAL), type("B", "A").m(ACC_PUBLIC));
        check("unseen final method", main(call("B", INVOKEVIRTUAL, "B")), type("p/A").m(ACC_FINAL), type("B", "p/A").m(ACC_PUBLIC));
        check("inaccessible superclass", main(mention("B")), new Draft(ACC_ABSTRACT, "p/A", OBJECT), type("B", "p/A"));
        check("inaccessible interface", parent(new Draft(INTERFACE & ~ACC_PUBLIC, "I", OBJECT)), main(mention("B")), type("B", OBJECT, "I"));
        check("unexported superclass", main(mention("A")), type("A", "jdk/internal/misc/VM"));
        check("unexported interface", main(mention("A")), type("A", OBJECT, "sun/nio/ch/DirectBuffer"));
        check("prohibited package", main(mention("java/lang/Mine")), type("java/lang/Mine"));

        Consumer<Draft> sealed = draft -> {
            draft.visitPermittedSubclass("B");
            draft.visitPermittedSubclass("p/C");
            draft.visitPermittedSubclass("Missing");
        };
        check("permitted", main(mention("A").andThen(code -> {
            code.visitMethodInsn(INVOKEVIRTUAL, "java/lang/Class", "getPermittedSubclasses", "()[Ljava/lang/Class;", false);
            code.visitMethodInsn(INVOKESTATIC, "java/util/Arrays", "toString", "([Ljava/lang/Object;)Ljava/lang/String;", false);
        })), type("A").with(sealed), type("B", "A"), type("p/C", "A"));
        check("not permitted", main(mention("D")), type("A").with(sealed), type("D", "A"));
        check("not permitted to implement", main(mention("D")), face("I").with(sealed), type("D", OBJECT, "I"));
        check("not permitted to extend", main(mention("J")), face("I").with(sealed), face("J", "I"));
        check("permitted, but in another module", parent(type("A").with(sealed)), main(mention("B")), type("B", "A"));
        check("permitted, but in another package", main(mention("p/C")), type("A").with(sealed), new Draft(0, "p/C", "A"));
    }

    static void members() {
        String text = "Ljava/lang/String;";
        check("inaccessible class", main(mention("[[Lp/A;")), new Draft(0, "p/A", OBJECT));
        check("unexported class", main(mention("jdk/internal/misc/VM")));
        check("missing element class", main(mention("[LMissing;")));
        check("abstract class", main(create("A")), new Draft(ABSTRACT, "A", OBJECT));
        for (int access : new int[] {ACC_PRIVATE, 0, ACC_PROTECTED}) {
            check("method " + access, main(call(INVOKESTATIC, "p/A")), type("p/A").m(access | ACC_STATIC));
            check("field " + access, parent(type("A").field(access | ACC_STATIC, text)), main(read("A", text)));
        }
        check("protected, in a subclass", type("Main", "p/A").runs(call(INVOKESTATIC, "p/A")), type("p/A").m(ACC_PROTECTED | ACC_STATIC));
        check("protected, through a sibling", type("Main", "p/A").runs(call("B", INVOKEVIRTUAL, "B")), type("p/A").m(ACC_PROTECTED), type("B", "p/A"));
        check("missing method", main(call(INVOKESTATIC, "A")), type("A"));
        check("missing field", main(read("A", text)), type("A").field(ACC_STATIC, "I"));
        check("instance field", main(read("B", text)), type("A").field(ACC_PUBLIC, text), type("B", "A"));
        check("instance method", main(call(INVOKESTATIC, "B")), type("A").m(ACC_PUBLIC), type("B", "A"));
        check("static method", main(call("B", INVOKEVIRTUAL, "B")), type("A").m(ACC_STATIC), type("B", "A"));
        check("static in an interface", main(call("A", INVOKEINTERFACE, "I")), face("I").m(ACC_PUBLIC | ACC_STATIC), type("A", OBJECT, "I"));
        check("interface as class", main(call("A", INVOKEVIRTUAL, "I")), face("I").m(ABSTRACT), type("A", OBJECT, "I"));
        check("interface as class, static", main(call(INVOKESTATIC, "I")), face("I").m(ACC_PUBLIC | ACC_STATIC));
        check("class as interface", main(call("A", INVOKEINTERFACE, "A")), type("A").m(ACC_PUBLIC));
        check("class as interface, static", main(code -> code.visitMethodInsn(INVOKESTATIC, "A", "m", TEXT, true)), type("A").m(ACC_STATIC));
        check("final field", main(mention("A").andThen(code -> {
            code.visitInsn(ICONST_0);
            code.visitFieldInsn(PUTSTATIC, "A", "f", "I");
        })), type("A").field(ACC_STATIC | ACC_FINAL, "I"));
    }

    static void nests() {
        Consumer<Draft> hosted = draft -> draft.visitNestHost("Host"), hosting = draft -> draft.visitNestMember("Main");
        Consumer<MethodVisitor> intrude = call("Host", INVOKEVIRTUAL, "Host");
        check("nestmate", main(intrude).with(hosted), type("Host").m(ACC_PRIVATE).with(hosting));
        check("disowned", main(intrude).with(hosted), type("Host").m(ACC_PRIVATE));
        check("host in another loader", parent(type("Host").m(ACC_PRIVATE).with(hosting)), main(intrude).with(hosted));
        check("missing host", main(call(INVOKESTATIC, "A")).with(hosted), type("A").m(ACC_PRIVATE | ACC_STATIC).with(hosted));
        check("private in an interface, on a stranger", main(call("Main", INVOKEINTERFACE, "Host")).with(hosted), face("Host").m(ACC_PRIVATE).with(hosting));
    }

    static void selection() {
        for (int opcode : new int[] {INVOKEINTERFACE, INVOKEVIRTUAL}) {
            Consumer<MethodVisitor> call = call("A", opcode, opcode == INVOKEVIRTUAL ? "A" : "I");
            checkUnselectable("conflicting defaults", main(call), face("I").m(ACC_PUBLIC), face("J").m(ACC_PUBLIC), type("A", OBJECT, "I", "J"));
            check("one default", main(call), face("I").m(ABSTRACT), face("J").m(ACC_PUBLIC), type("A", OBJECT, "I", "J"));
            check("more specific default", main(call), face("I").m(ACC_PUBLIC), face("J", "I").m(ACC_PUBLIC), type("A", OBJECT, "I", "J"));
            checkUnselectable("abstract again", main(call), face("I").m(ACC_PUBLIC), face("J", "I").m(ABSTRACT), type("A", OBJECT, "J"));
            check("unimplemented", main(call), face("I").m(ABSTRACT), type("A", OBJECT, "I"));
            checkUnselectable("abstract in a superclass", main(call), face("I").m(ACC_PUBLIC), new Draft(ABSTRACT, "B", OBJECT).m(ABSTRACT), type("A", "B", "I"));
            check("not public", main(call), face("I").m(ABSTRACT), type("A", OBJECT, "I").m(0));
            check("private", main(call), face("I").m(ACC_PUBLIC), type("A", OBJECT, "I").m(ACC_PRIVATE));
        }
        Draft abstractAgain = new Draft(ABSTRACT, "B", "A").m(ABSTRACT);
        check("abstract over concrete", main(call("C", INVOKEVIRTUAL, "A")), type("A").m(ACC_PUBLIC), abstractAgain, type("C", "B"));
        check("abstract over abstract", main(call("C", INVOKEVIRTUAL, "A")), new Draft(ABSTRACT, "A", OBJECT).m(ABSTRACT), abstractAgain, type("C", "B"));
        check("abstract for an interface", main(call("C", INVOKEINTERFACE, "I")), face("I").m(ABSTRACT), type("A", OBJECT, "I"), abstractAgain, type("C", "B"));
        check("not an implementor", main(call("Main", INVOKEINTERFACE, "I")), face("I").m(ABSTRACT));
        check("abstract super call", type("Main", "A").runs(call("Main", INVOKESPECIAL, "A")), new Draft(ABSTRACT, "A", OBJECT).m(ABSTRACT));
        check("conflicting super call", type("Main", "A").runs(call("Main", INVOKESPECIAL, "A")), face("I").m(ACC_PUBLIC), face("J").m(ACC_PUBLIC), type("A", OBJECT, "I", "J"));
        check("conflict among interfaces loaded out of order", type("Main", "A", "J").runs(call("Main", INVOKESPECIAL, "A")), face("I").m(ACC_PUBLIC), face("J").m(ACC_PUBLIC), type("A", OBJECT, "I", "J"));
        check("super call", type("Main", "B").runs(call("Main", INVOKESPECIAL, "A")), type("A").m(ACC_PUBLIC), type("B", "A").m(ACC_PUBLIC));
        check("other package", main(call("p/B", INVOKEVIRTUAL, "A")), type("A").m(0), type("p/B", "A").m(ACC_PUBLIC));
        check("back in the package", main(call("C", INVOKEVIRTUAL, "A")), type("A").m(0), type("p/B", "A").m(0), type("C", "p/B").m(0));
        check("through a public one", main(call("p/C", INVOKEVIRTUAL, "A")), type("A").m(0), type("B", "A").m(ACC_PUBLIC), type("p/C", "B").m(ACC_PUBLIC));
    }

    // Both loaders have a class called Shared, and A.run makes the parent load its own.
    static void constraints() {
        Consumer<MethodVisitor> pop = code -> code.visitInsn(POP);
        Consumer<MethodVisitor> loadOwn = mention("Shared").andThen(pop);
        Consumer<MethodVisitor> loadOther = code -> code.visitMethodInsn(INVOKESTATIC, "A", "run", "()Ljava/lang/Object;", false);
        Consumer<MethodVisitor> make = code -> code.visitMethodInsn(INVOKESTATIC, "S", "make", "()LShared;", false);
        Consumer<MethodVisitor> loadBoth = loadOwn.andThen(loadOther).andThen(pop);
        Map<String, Consumer<MethodVisitor>> cases = new LinkedHashMap<>();
        cases.put("method", loadBoth.andThen(make));
        cases.put("field", loadBoth.andThen(read("A", "[LShared;")));
        cases.put("interface method", loadBoth.andThen(code -> {
            code.visitInsn(ACONST_NULL);
            code.visitMethodInsn(INVOKEINTERFACE, "I", "make", "()LShared;", true);
        }));
        cases.put("override", loadBoth.andThen(create("B")));
        cases.put("implementation", loadBoth.andThen(create("C")));
        cases.put("loaded later", loadOther.andThen(pop).andThen(make).andThen(pop).andThen(mention("Shared")));
        cases.put("loaded later by the other", make.andThen(pop).andThen(loadOwn).andThen(loadOther));
        cases.put("never loaded", make);
        cases.forEach((label, body) -> check("constraint, " + label,
            parent(type("Shared"), type("A").runs(mention("Shared")).make(ACC_PUBLIC).field(ACC_PUBLIC | ACC_STATIC, "[LShared;"),
                type("S").make(ACC_PUBLIC | ACC_STATIC), face("I").make(ABSTRACT)),
            main(body), type("Shared"), type("B", "A").make(ACC_PUBLIC), type("C", OBJECT, "I").make(ACC_PUBLIC)));
    }

    public static void main(String[] args) {
        supertypes();
        members();
        nests();
        selection();
        constraints();
    }
}
