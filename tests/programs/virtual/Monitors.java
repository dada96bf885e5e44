// On 25 a virtual thread gives up its carrier while it holds a monitor, waits for one, or is in Object.wait. There is
// only one carrier here, so any of these would hang if it were kept.
// jdk: 25
// flags: -Djdk.virtualThreadScheduler.parallelism=1 -Djdk.virtualThreadScheduler.maxPoolSize=1
import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

public class Monitors {
    interface Task { void run() throws Exception; }

    static final class Gate { }

    static final Object LOCK = new Object();
    static final ArrayDeque<Integer> queue = new ArrayDeque<>();
    static volatile boolean released;
    static long total;
    static double share;

    static Thread start(Thread.Builder builder, Task task) {
        return builder.start(() -> {
            try {
                task.run();
            } catch (Exception e) {
                System.out.println("unexpected = " + e);
            }
        });
    }

    static Thread start(Task task) { return start(Thread.ofVirtual(), task); }

    static void await(Thread thread, Thread.State state) throws InterruptedException {
        while (thread.getState() != state) Thread.sleep(1);
    }

    static synchronized void add(long amount, double part, int[] box) {
        if (amount % 8 == 0) Thread.yield();
        total += amount + box[0];
        share += part;
    }

    // Values of each kind are in registers when the lock turns out to be taken.
    static long contend(int id, int turns) {
        long own = id;
        double half = id / 2.0;
        int[] box = {id};
        for (int i = 0; i < turns; i++) {
            synchronized (LOCK) {
                synchronized (LOCK) {
                    if (i % 4 == 0) Thread.yield();
                    own = own * 3 + box[0];
                }
                if (!Thread.holdsLock(LOCK)) throw new AssertionError();
            }
            half += 0.5;
            add(i, 0.25, box);
        }
        return own + (long) half;
    }

    static void contention() throws Exception {
        long[] results = new long[6];
        List<Thread> threads = new ArrayList<>();
        for (int id = 0; id < results.length; id++) {
            int me = id;
            threads.add(start(me == 0 ? Thread.ofPlatform() : Thread.ofVirtual(), () -> results[me] = contend(me, 3000)));
        }
        for (Thread thread : threads) thread.join();
        System.out.println("contended = " + Arrays.toString(results) + " " + total + " " + share);
    }

    static void handOver() throws Exception {
        long[] sum = {0};
        List<Thread> consumers = new ArrayList<>();
        for (int id = 0; id < 200; id++) {
            int millis = id % 3 == 0 ? 2 : 0;
            consumers.add(start(id % 50 == 0 ? Thread.ofPlatform() : Thread.ofVirtual(), () -> {
                for (int taken = 0; taken < 5; taken++) {
                    synchronized (queue) {
                        synchronized (queue) {
                            while (queue.isEmpty()) queue.wait(millis);
                        }
                        sum[0] += queue.remove();
                    }
                }
            }));
        }
        start(() -> {
            for (int item = 0; item < 1000; item++) {
                synchronized (queue) {
                    queue.add(item);
                    if (item % 100 == 0) queue.notifyAll(); else queue.notify();
                }
                Thread.yield();
            }
        }).join();
        for (Thread consumer : consumers) consumer.join();
        System.out.println("handed over = " + sum[0]);
    }

    static void endings() throws Exception {
        Thread interrupted = start(() -> {
            synchronized (LOCK) {
                try {
                    LOCK.wait();
                } catch (InterruptedException e) {
                    System.out.println("interrupted = " + e.getStackTrace()[0].getMethodName() + " " + Thread.holdsLock(LOCK) + " " + Thread.interrupted());
                }
            }
        });
        await(interrupted, Thread.State.WAITING);
        System.out.println("waiting in " + interrupted.getStackTrace()[0].getMethodName());
        synchronized (LOCK) {
            interrupted.interrupt();
            await(interrupted, Thread.State.BLOCKED);
            System.gc();
        }
        interrupted.join();

        Thread both = start(() -> {
            synchronized (LOCK) {
                LOCK.wait(600_000);
                System.out.println("notified first = " + Thread.interrupted());
            }
        });
        await(both, Thread.State.TIMED_WAITING);
        synchronized (LOCK) {
            LOCK.notify();
            await(both, Thread.State.BLOCKED);
            both.interrupt();
        }
        both.join();
    }

    static void holdAndPark(Gate gate) {
        synchronized (gate) {
            while (!released) LockSupport.park(gate);
        }
    }

    static void enter(Gate gate) {
        synchronized (gate) {
            total++;
        }
    }

    static void dump() throws Exception {
        Gate gate = new Gate();
        Thread holder = start(Thread.ofVirtual().name("holder"), () -> holdAndPark(gate));
        await(holder, Thread.State.WAITING);
        Thread entrant = start(Thread.ofVirtual().name("entrant"), () -> enter(gate));
        await(entrant, Thread.State.BLOCKED);
        Path file = Path.of("threads.txt").toAbsolutePath();
        ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class).dumpThreads(file.toString(), HotSpotDiagnosticMXBean.ThreadDumpFormat.TEXT_PLAIN);
        for (String name : List.of("\"holder\"", "\"entrant\"")) {
            Files.readAllLines(file).stream().dropWhile(line -> !line.contains(name)).takeWhile(line -> !line.isEmpty())
                    .forEach(line -> System.out.println(line.replaceAll("#\\d+|@\\w+| \\d{4}-.*|\\(.*\\)", "")));
        }
        Files.delete(file);
        released = true;
        LockSupport.unpark(holder);
        entrant.join();
    }

    public static void main(String[] args) throws Exception {
        contention();
        handOver();
        endings();
        dump();
        // The VM ends with threads in each of a monitor's queues.
        await(start(() -> { synchronized (queue) { queue.wait(); } }), Thread.State.WAITING);
        synchronized (LOCK) {
            await(start(() -> { synchronized (LOCK) { total++; } }), Thread.State.BLOCKED);
            System.exit(0);
        }
    }
}
