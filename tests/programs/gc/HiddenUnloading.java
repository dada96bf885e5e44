// A hidden class goes on its own, however hot it was, unless it is STRONG or something still leads to it.
// run: -Xbatch -XX:CompileThresholdScaling=0.05 -Xlog:class+unload -XX:+VerifyAfterGC
// expect: \[class,unload\] .*HiddenUnloading\$Body/0x
// expect: \[class,unload\] .*java.lang.invoke.LambdaForm\$MH/0x
import java.io.InputStream;
import java.lang.invoke.*;
import java.lang.invoke.MethodHandles.Lookup;
import java.lang.invoke.MethodHandles.Lookup.ClassOption;
import java.lang.ref.WeakReference;
import java.lang.reflect.*;
import java.util.concurrent.Callable;
import java.util.function.IntSupplier;

public class HiddenUnloading {
    static final int HOT = 3000;

    public static class Body implements IntSupplier {
        static final int[] TABLE = {1, 2, 3};

        public int getAsInt() { return ("table of " + TABLE.length).length(); }

        public static Lookup lookup() { return MethodHandles.lookup(); }

        public static int runCollecting() {
            keeper = null;
            System.gc();
            return watched.refersTo(null) ? -1 : TABLE[2];
        }
    }

    public static class Plugin implements Callable<Object> {
        static int twice(int x) { return 2 * x; }

        public Object call() throws Exception {
            try {
                MethodHandle twice = MethodHandles.lookup().findStatic(Plugin.class, "twice", MethodType.methodType(int.class, int.class));
                int sum = 0;
                for (int i = 0; i < HOT; i++) sum += (int) twice.invokeExact(i);
                return sum;
            } catch (Throwable e) {
                throw new AssertionError(e);
            }
        }
    }

    // It is on the stack when classes that outlive it fail for good.
    public static class Bystander implements Callable<Object> {
        public Object call() { return Failing.provoke(); }
    }

    public static class Failing {
        static class Broken { static int value = Integer.parseInt("x"); }

        public static String provoke() {
            String errors = "";
            try { Broken.value++; } catch (LinkageError e) { errors += e.getClass().getName(); }
            try { user.run(); } catch (LinkageError e) { errors += " " + e.getClass().getName(); }
            return errors;
        }
    }

    public static class Absent {}

    public static class User implements Runnable {
        public void run() { new Absent(); }
    }

    static class Loader extends ClassLoader {
        Loader(ClassLoader parent) { super(parent); }

        Object make(String name) throws Exception {
            byte[] file = bytesOf(name);
            return defineClass(null, file, 0, file.length).getConstructor().newInstance();
        }
    }

    static byte[] bytesOf(String name) throws Exception {
        try (InputStream in = HiddenUnloading.class.getResourceAsStream("HiddenUnloading$" + name + ".class")) {
            return in.readAllBytes();
        }
    }

    static Object keeper;
    static Runnable user;
    static WeakReference<Object> watched;

    static <T> T watch(T object) {
        watched = new WeakReference<>(object);
        return object;
    }

    static Class<?> hidden(ClassOption... options) throws Exception {
        return watch(MethodHandles.lookup().defineHiddenClass(bytesOf("Body"), true, options).lookupClass());
    }

    // These two outlive all that they are given, and their profiles and code have seen it.
    static int callOften(IntSupplier supplier) {
        int sum = 0;
        for (int i = 0; i < HOT; i++) sum += supplier.getAsInt();
        return sum;
    }

    static int callOften(MethodHandle handle) throws Throwable {
        int sum = 0;
        for (int i = 0; i < HOT; i++) sum += (int) handle.invokeExact();
        return sum;
    }

    static int size(byte[] data) { return data.length; }

    static MethodHandle boundHandle() throws Exception {
        MethodType type = MethodType.methodType(int.class, byte[].class);
        return MethodHandles.lookup().findStatic(HiddenUnloading.class, "size", type).bindTo(watch(new byte[7]));
    }

    interface Step { Object run() throws Throwable; }

    static void check(String what, boolean shouldGo, Step step) throws Throwable {
        System.out.print(what + ": " + step.run());
        // A compilation that is under way may hold its constants for a while.
        for (int i = 0; i < (shouldGo ? 500 : 2) && !watched.refersTo(null); i++) {
            System.gc();
            Thread.sleep(i / 10);
        }
        System.out.println(watched.refersTo(null) ? ", freed" : ", kept");
        keeper = null;
    }

    static void hiddenClasses() throws Throwable {
        check("hot", true, () -> callOften((IntSupplier) hidden().getConstructor().newInstance()));
        check("nestmate", true, () -> hidden(ClassOption.NESTMATE).getNestHost());
        check("with array classes", true, () -> Array.newInstance(hidden(), 1, 1).getClass().isArray());
        check("strong", false, () -> hidden(ClassOption.STRONG).isHidden());
        check("an instance is held", false, () -> (keeper = hidden().getConstructor().newInstance()) != null);
        check("an array is held", false, () -> (keeper = Array.newInstance(hidden(), 0)) != null);
        check("a method is held", false, () -> (keeper = hidden().getMethod("lookup")) != null);
        check("a nestmate is held", false, () -> {
            Lookup host = (Lookup) hidden().getMethod("lookup").invoke(null);
            keeper = host.defineHiddenClass(bytesOf("Body"), true, ClassOption.NESTMATE).lookupClass();
            return ((Class<?>) keeper).getNestHost() == host.lookupClass();
        });
        check("while it runs", true, () -> {
            keeper = MethodHandles.lookup().findStatic(hidden(), "runCollecting", MethodType.methodType(int.class));
            int result = (int) ((MethodHandle) keeper).invokeExact();
            return result;
        });
    }

    @SuppressWarnings("unchecked")
    static Object runPlugin(String name) throws Exception {
        return ((Callable<Object>) watch(new Loader(HiddenUnloading.class.getClassLoader())).make(name)).call();
    }

    public static void main(String[] args) throws Throwable {
        hiddenClasses();
        check("bound handle", true, () -> callOften(boundHandle()));
        check("call site", true, () -> callOften(new MutableCallSite(boundHandle()).dynamicInvoker()));
        check("var handle", true, () -> {
            MethodHandle get = MethodHandles.arrayElementVarHandle(int[].class).toMethodHandle(VarHandle.AccessMode.GET);
            return callOften(MethodHandles.insertArguments(get, 0, watch(new int[] {5}), 0));
        });
        check("handle as an interface", true, () -> callOften(MethodHandleProxies.asInterfaceInstance(IntSupplier.class, boundHandle())));
        check("proxy", true, () -> callOften((IntSupplier) Proxy.newProxyInstance(watch(new Loader(null)), new Class<?>[] {IntSupplier.class}, (proxy, method, arguments) -> 1)));
        check("plugin with a hot handle", true, () -> runPlugin("Plugin"));
        user = (Runnable) new Loader(null).make("User");
        check("plugin that met lasting errors", true, () -> runPlugin("Bystander"));
        System.out.println(Failing.provoke());
    }
}
