// Threads that race for locks, queues, class initialization, hashes and strings, amid pauses and interrupts.
import java.net.URL;
import java.net.URLClassLoader;
import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.atomic.*;
import java.util.concurrent.locks.*;

public class ThreadRaces {
    static final int THREADS = 6;

    interface Work {
        Object run(int id) throws Exception;
    }

    public static class Slow {
        public static int runs;

        static {
            for (int i = 0; i < 20; i++) Thread.yield();
            runs++;
        }
    }

    public static class Broken {
        public static int runs = Integer.parseInt("broken");
    }

    static List<Object> race(Work work) throws Exception {
        CyclicBarrier start = new CyclicBarrier(THREADS);
        List<FutureTask<Object>> tasks = new ArrayList<>();
        for (int i = 0; i < THREADS; i++) {
            int id = i;
            tasks.add(new FutureTask<>(() -> {
                start.await();
                return work.run(id);
            }));
            new Thread(tasks.get(i)).start();
        }
        List<Object> results = new ArrayList<>();
        for (FutureTask<Object> task : tasks) results.add(task.get());
        return results;
    }

    static void initialization() throws Exception {
        URL[] path = {ThreadRaces.class.getProtectionDomain().getCodeSource().getLocation()};
        for (Class<?> original : List.of(Slow.class, Broken.class)) {
            Map<String, Integer> outcomes = new TreeMap<>();
            for (int round = 0; round < 10; round++) {
                ClassLoader loader = new URLClassLoader(path, null);
                for (Object outcome : race(id -> {
                    try {
                        return Class.forName(original.getName(), true, loader).getField("runs").get(null);
                    } catch (LinkageError e) {
                        return e.getClass();
                    }
                })) outcomes.merge(outcome.toString(), 1, Integer::sum);
            }
            System.out.println(outcomes);
        }
    }

    static void counters() throws Exception {
        long[] guarded = new long[3];
        Lock lock = new ReentrantLock();
        StampedLock stamped = new StampedLock();
        LongAdder adder = new LongAdder();
        AtomicReference<Long> boxed = new AtomicReference<>(0L);
        Map<Integer, Integer> map = new ConcurrentHashMap<>();
        race(id -> {
            for (int i = 0; i < 3000; i++) {
                synchronized (guarded) { guarded[0]++; }
                lock.lock();
                guarded[1]++;
                lock.unlock();
                long stamp = stamped.writeLock();
                guarded[2]++;
                stamped.unlockWrite(stamp);
                adder.increment();
                boxed.updateAndGet(n -> n + 1);
                map.merge(i, 1, Integer::sum);
                if (id == 0 && i % 1000 == 0) System.gc();
                if (id == 1 && i % 100 == 0) Thread.getAllStackTraces();
            }
            return null;
        });
        System.out.println(Arrays.toString(guarded) + " " + adder + " " + boxed + " " + Set.copyOf(map.values()));
    }

    static void agreement() throws Exception {
        Object[] shared = new Object[500];
        Arrays.setAll(shared, i -> new Object());
        System.out.println("distinct views: " + Set.copyOf(race(id -> {
            List<Integer> view = new ArrayList<>();
            for (Object object : shared) {
                if (id % 2 == 0) synchronized (object) { Thread.yield(); }
                view.add(object.hashCode());
            }
            return view;
        })).size());
        Set<Object> interned = Collections.newSetFromMap(new IdentityHashMap<>());
        for (Object strings : race(id -> java.util.stream.IntStream.range(0, 500).mapToObj(i -> ("s" + i).intern()).toList())) {
            interned.addAll((List<?>) strings);
        }
        System.out.println("interned: " + interned.size());
    }

    // A notification must never be lost to an interrupt, nor an interrupt to a notification.
    static void handOver() throws Exception {
        int[] turn = {0};
        Thread[] threads = new Thread[THREADS];
        race(id -> {
            for (int round = 0; round < 200; round++) {
                synchronized (turn) {
                    threads[id] = Thread.currentThread();
                    while (turn[0] % THREADS != id) {
                        try {
                            turn.wait();
                        } catch (InterruptedException e) {
                            continue;
                        }
                    }
                    Thread next = threads[++turn[0] % THREADS];
                    if (round % 2 == 0 && next != null) next.interrupt(); else turn.notifyAll();
                }
            }
            return Thread.interrupted();
        });
        BlockingQueue<Integer> queue = new SynchronousQueue<>();
        System.out.println(turn[0] + " " + race(id -> {
            int sum = 0;
            for (int i = 0; i < 300; i++) if (id % 2 == 0) queue.put(i); else sum += queue.take();
            return sum;
        }).stream().mapToInt(n -> (Integer) n).sum());
    }

    public static void main(String[] args) throws Exception {
        initialization();
        counters();
        agreement();
        handOver();
    }
}
