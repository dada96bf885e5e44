// Initializers that fail, that recurse, and that other threads wait for.
import java.util.*;
import java.util.concurrent.*;

public class Initialization {
    static int fail(RuntimeException exception) { throw exception; }

    static class Failing { static int value = fail(new IllegalStateException("first")); }
    static class Heir extends Failing { static int own; }
    static class Erring { static { if (true) throw new AssertionError(); } }
    interface FailingDefault {
        int VALUE = fail(new ArithmeticException("in an interface"));
        default void unused() {}
    }
    static class Implementor implements FailingDefault {}
    static class Escaping {
        static { escaped = new Escaping(); fail(new IllegalStateException("after escaping")); }
        static int statically() { return 1; }
        int virtually() { return 2; }
        int indirectly() { return statically(); }
    }
    static class Hot {
        static int total;
        static int step() { return 1; }
        static void spin() { for (int i = 0; i < 50_000; i++) total += step(); }
        static {
            spin();
            for (Thread waiter : WAITERS) waiter.start();
            spin();
        }
    }

    static final List<Thread> WAITERS = new ArrayList<>();
    static Escaping escaped;

    static void show(String label, Callable<Object> action) {
        try {
            System.out.println(label + ": " + action.call());
        } catch (Throwable e) {
            // HotSpot has said why a class could not be initialized only since 17.0.7.
            boolean isSilent = e instanceof NoClassDefFoundError && Runtime.version().update() < 7;
            Throwable cause = isSilent ? null : e.getCause();
            System.out.println(label + ": " + e + (cause == null ? "" : " from " + cause + " at " + cause.getStackTrace()[0]));
        }
    }

    public static void main(String[] args) throws Exception {
        show("subclass first", () -> Heir.own);
        show("subclass again", () -> Heir.own);
        show("superclass", () -> Failing.value);
        show("without initializing", () -> Class.forName(Failing.class.getName(), false, Failing.class.getClassLoader()));
        show("error", Erring::new);
        show("error again", () -> Class.forName(Erring.class.getName()));
        show("interface", Implementor::new);
        show("interface again", () -> FailingDefault.VALUE);
        show("escaping", Escaping::statically);
        show("escaped instance", () -> escaped.virtually());
        show("escaped instance, static call", () -> escaped.indirectly());

        // Code that was compiled while the class was being initialized must still make others wait.
        Queue<Integer> seen = new ConcurrentLinkedQueue<>();
        for (int i = 0; i < 3; i++) WAITERS.add(new Thread(() -> seen.add(Hot.step() + Hot.total)));
        show("hot initializer", () -> Hot.total);
        for (Thread waiter : WAITERS) waiter.join();
        System.out.println(seen);
    }
}
