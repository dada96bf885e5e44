// How the VM calls class loaders: when it locks them, what it remembers, and what it does when they race or lie.
import java.io.*;
import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.atomic.AtomicInteger;

public class LoaderProtocol {
    public static class Top {}
    public static class Middle extends Top {}
    public static class Bottom extends Middle {}
    public static class User implements Callable<Object> {
        public Object call() { return new Bottom().getClass().getName(); }
    }

    static final String BOTTOM = "LoaderProtocol$Bottom";

    static class Own extends ClassLoader {
        static { registerAsParallelCapable(); }
        final List<String> requests = Collections.synchronizedList(new ArrayList<>());

        Own() { super(null); }

        Class<?> define(String name) {
            try (InputStream in = LoaderProtocol.class.getResourceAsStream(name + ".class")) {
                byte[] file = in.readAllBytes();
                return defineClass(name, file, 0, file.length);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }

        protected Class<?> findClass(String name) { return define(name); }

        public Class<?> loadClass(String name) throws ClassNotFoundException {
            if (!name.startsWith("java.")) requests.add(name + (Thread.holdsLock(this) ? " locked" : ""));
            return name.equals(BOTTOM) ? bottom() : super.loadClass(name);
        }

        Class<?> bottom() throws ClassNotFoundException { return super.loadClass(BOTTOM); }
        Class<?> recorded(String name) { return findLoadedClass(name); }
    }

    static void use(String label, Own loader) throws Exception {
        Callable<?> user = (Callable<?>) loader.define("LoaderProtocol$User").getConstructor().newInstance();
        for (Callable<?> action : List.<Callable<?>>of(user, user, () -> Class.forName(BOTTOM, false, loader))) {
            try {
                System.out.println(label + ": " + action.call());
            } catch (Exception | LinkageError e) {
                System.out.println(label + ": " + e + " from " + e.getCause());
            }
        }
        System.out.println("  " + loader.requests + " " + loader.recorded(BOTTOM) + " " + loader.recorded("java.lang.Object"));
    }

    static <T> List<T> race(Callable<T> action) throws Exception {
        ExecutorService pool = Executors.newFixedThreadPool(4);
        CyclicBarrier start = new CyclicBarrier(4);
        List<T> results = new ArrayList<>();
        Callable<T> together = () -> {
            start.await();
            return action.call();
        };
        for (Future<T> future : pool.invokeAll(Collections.nCopies(4, together))) results.add(future.get());
        pool.shutdown();
        return results;
    }

    public static void main(String[] args) throws Exception {
        use("parallel", new Own());
        use("serial", new Own() {});
        use("null", new Own() { Class<?> bottom() { return null; } });
        use("wrong class", new Own() { Class<?> bottom() { return String.class; } });
        use("not found", new Own() { Class<?> bottom() throws ClassNotFoundException { throw new ClassNotFoundException("no"); } });
        use("exception", new Own() { Class<?> bottom() { throw new IllegalStateException("no"); } });
        use("delegated", new Own() { Class<?> bottom() { return Bottom.class; } });

        AtomicInteger classes = new AtomicInteger(), winners = new AtomicInteger();
        for (int round = 0; round < 10; round++) {
            Own shared = new Own(), contested = new Own();
            classes.addAndGet(new HashSet<>(race(() -> Class.forName(BOTTOM, true, shared))).size());
            race(() -> {
                try {
                    contested.define(BOTTOM);
                    return winners.incrementAndGet();
                } catch (LinkageError duplicate) {
                    return 0;
                }
            });
        }
        System.out.println(classes + " classes, " + winners + " winners");
    }
}
