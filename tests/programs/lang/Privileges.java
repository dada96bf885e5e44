// Which protection domains a permission check sees, with and without doPrivileged.
// jdk: 17-21
import java.net.URL;
import java.net.URLClassLoader;
import java.security.*;
import java.util.Arrays;
import java.util.concurrent.*;

@SuppressWarnings("removal")
public class Privileges {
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

    // Loaded again by a loader whose classes the policy distrusts.
    public static class Stranger implements java.util.function.Function<Callable<?>, Object> {
        public Object apply(Callable<?> action) {
            try {
                return action.call();
            } catch (Exception e) {
                return e;
            }
        }
    }

    static class Inspector extends SecurityManager {
        Class<?>[] classes() { return getClassContext(); }
    }

    static Object check() {
        try {
            AccessController.checkPermission(new RuntimePermission("secret"));
            return "granted";
        } catch (AccessControlException e) {
            return "denied";
        }
    }

    @SuppressWarnings("unchecked")
    public static void main(String[] args) throws Exception {
        URL[] path = {Privileges.class.getProtectionDomain().getCodeSource().getLocation()};
        ClassLoader distrusted = new URLClassLoader(path, null);
        var stranger = (java.util.function.Function<Callable<?>, Object>) distrusted.loadClass(Stranger.class.getName())
            .getConstructor().newInstance();
        Policy.setPolicy(new Policy() {
            public boolean implies(ProtectionDomain domain, Permission p) { return domain.getClassLoader() != distrusted; }
        });
        PrivilegedAction<Object> check = Privileges::check;
        AccessControlContext tainted = (AccessControlContext) stranger.apply(AccessController::getContext);

        show("alone", check::run);
        show("under a stranger", () -> stranger.apply(check::run));
        show("privileged", () -> stranger.apply(() -> AccessController.doPrivileged(check)));
        show("stranger within", () -> AccessController.doPrivileged((PrivilegedAction<?>) () -> stranger.apply(check::run)));
        show("with a context", () -> AccessController.doPrivileged(check, tainted));
        show("nested", () -> AccessController.doPrivileged((PrivilegedAction<?>) () -> AccessController.doPrivileged(check), tainted));
        show("limited", () -> stranger.apply(() -> AccessController.doPrivileged(check, null, new RuntimePermission("other"))));
        show("checked", () -> AccessController.doPrivileged((PrivilegedExceptionAction<?>) () -> { throw new java.io.IOException(); }, tainted));
        show("afterwards", check::run);
        show("inherited", () -> {
            FutureTask<Object> task = new FutureTask<>(check::run);
            ((Thread) stranger.apply(() -> new Thread(task))).start();
            return task.get();
        });
        show("classes", () -> Inspector.class.getDeclaredMethod("classes").invoke(new Inspector()) instanceof Class<?>[] c ? c[1] : null);
    }
}
