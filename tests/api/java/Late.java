import java.io.*;
import java.net.*;
import java.nio.ByteBuffer;
import java.nio.channels.*;
import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.locks.*;
import java.util.stream.*;

public class Late {
    static int cleaned, caught, closed;
    static volatile long sink;
    static final Object monitor = new Object(), held = new Object();
    static final ReentrantLock lock = new ReentrantLock();
    static final BlockingQueue<String> queue = new LinkedBlockingQueue<>();

    static native void callBack();

    static int add(int a, int b) { return a + b; }

    static void spin() { for (;;) sink++; }

    static long recurse(int depth) { return depth == 0 ? 1 : recurse(depth - 1) + recurse(depth - 1); }

    static void cleanUp() {
        for (int i = 0; i < 1000; i++) sink += add(i, 1);
        cleaned++;
    }

    static void holdOnAnotherThread() throws Exception {
        CountDownLatch isHeld = new CountDownLatch(1);
        Thread holder = new Thread(() -> { synchronized (held) { isHeld.countDown(); for (;;) LockSupport.park(); } });
        holder.setDaemon(true);
        holder.start();
        isHeld.await();
    }

    static void reflect(int depth) throws Exception {
        synchronized (monitor) {
            if (depth == 0) spin();
            try {
                Late.class.getDeclaredMethod("reflect", int.class).invoke(null, depth - 1);
            } catch (java.lang.reflect.InvocationTargetException e) {
                spin();
            }
        }
    }

    static void branch(int depth) {
        if (depth == 0) return;
        try { branch(depth - 1); } finally { branch(depth - 1); }
    }

    static void nest(int depth) {
        lock.lock();
        try {
            if (depth == 0) spin(); else nest(depth - 1);
        } finally {
            lock.unlock();
            if (depth == 0) spin();
        }
    }

    // The wait cannot be cancelled, and outlasts all patience.
    static void lockLate() throws Exception {
        CountDownLatch isHeld = new CountDownLatch(1);
        new Thread(() -> {
            lock.lock();
            isHeld.countDown();
            for (long end = System.nanoTime() + 1_200_000_000; System.nanoTime() < end;) LockSupport.parkNanos(1_000_000);
            lock.unlock();
        }).start();
        isHeld.await();
        callBack();
        lock.lock();
        try {
            sink++;
        } finally {
            if (!Thread.currentThread().isInterrupted()) cleanUp();
            lock.unlock();
        }
        spin();
    }

    static void never(String how) throws Exception {
        switch (how) {
            case "spin" -> spin();
            case "recurse" -> recurse(200);
            case "catch" -> { for (;;) try { for (;;) sink++; } catch (Throwable t) { caught++; } }
            case "wrap" -> {
                for (;;) try { try { spin(); } catch (Throwable t) { throw new Exception(t); } } catch (Exception e) { }
            }
            case "continue" -> { for (;;) try { spin(); } finally { continue; } }
            case "finally" -> { try { spin(); } finally { spin(); } }
            case "task" -> { for (;;) new FutureTask<>(Late::spin, null).run(); }
            case "sleep" -> { for (;;) try { Thread.sleep(3_600_000); } catch (InterruptedException e) { } }
            case "wait" -> { for (;;) monitor.wait(); }
            case "take" -> queue.take();
            case "reinterrupt" -> {
                try { queue.take(); } catch (InterruptedException e) { Thread.currentThread().interrupt(); }
            }
            case "join" -> new CompletableFuture<>().join();
            case "monitor" -> { synchronized (held) { sink++; } }
            case "regex" -> ("a".repeat(60) + "!").matches("((a+)+)\\1b");
            case "stream" -> Stream.generate(Object::new).mapToInt(Object::hashCode).sum();
            case "filter" -> new ArrayList<>(List.of("a".repeat(60) + "!")).stream()
                .filter(java.util.regex.Pattern.compile("((a+)+)\\1b").asPredicate()).count();
            case "fork" -> {
                CountDownLatch isTaken = new CountDownLatch(1), end = new CountDownLatch(1);
                try {
                    var task = new ForkJoinPool(1).submit(() -> { isTaken.countDown(); end.await(); return 0; });
                    isTaken.await();
                    task.join();
                } finally {
                    end.countDown();
                }
            }
            case "reflect" -> reflect(3);
            case "search" -> {
                List<Integer> many = IntStream.range(0, 1_000_000).boxed().collect(Collectors.toList());
                many.containsAll(many);
            }
            case "branch" -> branch(60);
            case "nest" -> nest(3);
            case "replace" -> {
                for (;;) try { try { spin(); } finally { Integer.parseInt(""); } } catch (RuntimeException e) { }
            }
            case "pipe" -> {
                Pipe pipe = Pipe.open();
                try (var in = pipe.source(); var out = pipe.sink()) { in.read(ByteBuffer.allocate(1)); }
            }
            case "accept", "read" -> {
                try (ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
                    if (how.equals("accept")) server.accept();
                    try (Socket client = new Socket(server.getInetAddress(), server.getLocalPort())) {
                        client.getInputStream().read();
                    }
                }
            }
            case "callback" -> { for (;;) try { callBack(); } catch (IllegalStateException e) { } }
            case "exit" -> { try { System.exit(7); } catch (Error e) { caught++; } spin(); }
            case "halt" -> Runtime.getRuntime().halt(-8);
            default -> throw new IllegalArgumentException(how);
        }
    }

    // The host is told once all that is to be undone has been done.
    static int guarded(String how) throws Exception {
        lock.lock();
        try (Closeable resource = () -> closed++) {
            synchronized (monitor) {
                callBack();
                never(how);
            }
            return 0;
        } finally {
            cleanUp();
            lock.unlock();
        }
    }

    static boolean isAtEase() {
        return !lock.isLocked() && !Thread.holdsLock(monitor) && !Thread.currentThread().isInterrupted() &&
               queue.offer("one") && "one".equals(queue.poll());
    }

    static int exitOnOwnThread() throws Exception {
        Thread other = new Thread(() -> { try { System.exit(3); } finally { cleaned++; } });
        other.setUncaughtExceptionHandler((thread, error) -> { });
        other.start();
        other.join();
        return cleaned;
    }

    // ---- Work that is cancelled at any moment ----

    static final Map<Integer, Integer> squares = new HashMap<>(), shared = new ConcurrentHashMap<>();
    static final TreeMap<String, Integer> sorted = new TreeMap<>(Comparator.comparing(text -> text));
    static final List<Integer> permutation = IntStream.range(0, 300).boxed().collect(Collectors.toList());
    static final PriorityQueue<Integer> heap = new PriorityQueue<>((a, b) -> a - b);
    static final ReadWriteLock rules = new ReentrantReadWriteLock();
    static final Random random = new Random(1);
    static int entered, left;

    public static class Loaded {
        public static final int VALUE = IntStream.range(0, 100).map(i -> i * 2).sum();
    }

    static Class<?> loadAgain() throws Exception {
        URL[] path = {Late.class.getProtectionDomain().getCodeSource().getLocation()};
        return Class.forName("Late$Loaded", true, new URLClassLoader(path, null));
    }

    static void leave() { left++; }

    static void work() throws Exception {
        for (;;) {
            int key = random.nextInt(2000);
            rules.writeLock().lock();
            try {
                entered++;
                switch (random.nextInt(8)) {
                    case 0 -> { for (int i = 0; i < 100; i++) squares.put(key + i, (key + i) * (key + i)); }
                    case 1 -> squares.keySet().removeIf(each -> each % 7 == key % 7);
                    case 2 -> shared.compute(key, (each, old) -> old == null ? each * each : null);
                    case 3 -> { synchronized (monitor) { if (sorted.remove("k" + key) == null) sorted.put("k" + key, key); } }
                    case 4 -> permutation.sort((a, b) -> Integer.compare(a * key % 301, b * key % 301));
                    case 5 -> { heap.add(key); if (heap.size() > 200) heap.poll(); }
                    case 6 -> sink += permutation.stream().filter(each -> each > 9).collect(Collectors.toSet()).size();
                    default -> { if (key < 40) sink += loadAgain().getField("VALUE").getInt(null); }
                }
            } finally {
                leave();
                rules.writeLock().unlock();
            }
        }
    }

    // What is wrong, or "".
    static String audit() throws Exception {
        for (Map<Integer, Integer> map : List.of(squares, shared)) {
            if (map.keySet().stream().filter(key -> map.get(key) == key * key).count() != map.size()) return "a map";
        }
        if (sorted.keySet().stream().filter(key -> key.equals("k" + sorted.get(key))).count() != sorted.size()) return "the tree";
        if (new HashSet<>(permutation).size() != 300) return "the list";
        PriorityQueue<Integer> copy = new PriorityQueue<>(heap);
        for (int last = -1; !copy.isEmpty(); last = copy.poll()) if (copy.peek() < last) return "the queue";
        if (entered != left) return "a finally";
        if (!CompletableFuture.supplyAsync(() -> {
            boolean isFree = rules.writeLock().tryLock();
            if (isFree) rules.writeLock().unlock();
            return isFree;
        }).get()) return "the lock";
        return isAtEase() && loadAgain().getField("VALUE").getInt(null) == 9900 ? "" : "the thread";
    }
}
