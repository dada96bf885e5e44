// What Class, ClassLoader, Module and Package say of a class, and what they refuse.
import java.lang.invoke.MethodHandles;
import java.lang.module.*;
import java.nio.ByteBuffer;
import java.util.*;

public class ClassIdentity {
    interface Action {
        Object run() throws Throwable;
    }

    static void show(String label, Action action) {
        Object result;
        try {
            result = action.run();
        } catch (Throwable e) {
            result = e;
        }
        System.out.println(label + ": " + (result instanceof Object[] a ? Arrays.deepToString(a) : result));
    }

    static class Guest {
        static {
            System.out.println("Guest is initialized");
        }
    }

    static class Definer extends ClassLoader {
        Definer() { super("definer", null); }
        Class<?> define(String name, byte[] b, int offset, int length) { return defineClass(name, b, offset, length); }
        Class<?> define(ByteBuffer buffer) { return defineClass(null, buffer, (java.security.ProtectionDomain) null); }
        Class<?> loaded(String name) { return findLoadedClass(name); }
        void sign(Class<?> type, Object... signers) { setSigners(type, signers); }
    }

    static void hierarchy() {
        List<Class<?>> types = List.of(int.class, void.class, Object.class, String.class, Cloneable.class, List.class,
            ArrayList.class, int[].class, Object[].class, List[][].class, java.sql.Date.class);
        for (Class<?> type : types) {
            StringBuilder assignable = new StringBuilder();
            for (Class<?> other : types) assignable.append(type.isAssignableFrom(other) ? 'y' : '.');
            show(type.getName(), () -> new Object[] {assignable, type.getSuperclass(), type.getInterfaces(),
                type.isInterface(), type.isArray(), type.isPrimitive(), type.isHidden(), type.isInstance(new int[0]),
                type.isInstance(null), type.getModule(), type.getPackage(), type.getSigners(),
                type.getName() == type.getName().intern()});
        }
        show("assignable from null", () -> Object.class.isAssignableFrom(null));
    }

    static void names() {
        for (String name : new String[] {"java.lang.String", "java/lang/String", "[I", "[[Ljava.lang.String;", "int", "",
                 "[V", "[", "[Lno.Such;", "Ljava.lang.String;", "java..lang", ".a", "a.", "no.Such", "[".repeat(256) + "I", null}) {
            String label = name == null || name.length() < 30 ? name : "too deep";
            show("boot " + label, () -> Class.forName(name, false, null));
            show("app " + label, () -> Class.forName(name));
        }
    }

    static void definitions(byte[] file) {
        Definer definer = new Definer();
        show("bad range", () -> definer.define(null, file, 1, file.length).getName());
        show("negative length", () -> definer.define(null, file, 0, -1));
        show("no bytes", () -> definer.define(null, null, 0, 0));
        show("before", () -> definer.loaded("ClassIdentity$Guest"));
        ByteBuffer direct = ByteBuffer.allocateDirect(file.length + 3).position(3).put(file).position(3);
        Class<?> guest = definer.define(direct);
        show("after", () -> definer.loaded(guest.getName()) == guest);
        show("module", () -> guest.getModule() == definer.getUnnamedModule());
        definer.sign(guest, "a", "b");
        guest.getSigners()[0] = "changed";
        show("signers", guest::getSigners);
        show("domain", () -> guest.getProtectionDomain().getClassLoader() == definer);
        show("initialize", () -> Class.forName(guest.getName(), true, definer) == guest);
        for (boolean initialize : new boolean[] {false, true}) {
            show("hidden", () -> MethodHandles.lookup().defineHiddenClass(file, initialize).lookupClass().isHidden());
        }
    }

    static ModuleLayer layerOf(ClassLoader loader, String module, String packageName) {
        ModuleDescriptor descriptor = ModuleDescriptor.newModule(module).packages(Set.of(packageName)).build();
        ModuleReference reference = new ModuleReference(descriptor, null) {
            public ModuleReader open() { throw new UnsupportedOperationException(); }
        };
        ModuleFinder finder = new ModuleFinder() {
            public Optional<ModuleReference> find(String name) { return Optional.of(reference).filter(r -> name.equals(module)); }
            public Set<ModuleReference> findAll() { return Set.of(reference); }
        };
        ModuleLayer boot = ModuleLayer.boot();
        return boot.defineModules(boot.configuration().resolve(finder, ModuleFinder.of(), Set.of(module)), name -> loader);
    }

    static void modules() {
        Definer definer = new Definer();
        show("layer", () -> layerOf(definer, "m", "p.q"));
        show("same module", () -> layerOf(definer, "m", "r"));
        show("same package", () -> layerOf(definer, "n", "p.q"));
        show("prohibited package", () -> layerOf(ClassLoader.getSystemClassLoader(), "o", "java.mine"));
        show("boot packages", () -> Arrays.asList(Package.getPackages()).contains(String.class.getPackage()));
    }

    public static void main(String[] args) throws Exception {
        hierarchy();
        names();
        definitions(ClassIdentity.class.getResourceAsStream("ClassIdentity$Guest.class").readAllBytes());
        modules();
        show("clone", () -> new ClassIdentity().clone());
    }
}
