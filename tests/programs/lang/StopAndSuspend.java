// Thread.stop, suspend and resume, on threads that compute, sleep, wait, hold locks, or have not started.
// jdk: 17-17
import java.util.concurrent.Semaphore;
import java.util.concurrent.locks.LockSupport;

@SuppressWarnings({"deprecation", "removal"})
public class StopAndSuspend {
    interface Work { void run() throws Exception; }

    static final Object lock = new Object();
    static volatile long turns;
    static volatile boolean isOver;

    static void spin() {
        while (!isOver) turns++;
    }

    static int recurse(int depth) { return depth == 0 ? (int) turns++ : recurse(depth - 1) + recurse(depth - 1); }

    static void awaitTurns(long count) {
        for (long start = turns; turns - start < count; ) Thread.yield();
    }

    static void stop(String label, Thread.State state, Work work) throws Exception {
        StringBuilder seen = new StringBuilder();
        Thread thread = new Thread(() -> {
            try {
                work.run();
            } catch (Exception e) {
                seen.append(e);
            } catch (ThreadDeath death) {
                seen.append("died, holding the lock: ").append(Thread.holdsLock(lock));
                throw death;
            } finally {
                seen.append(", finally");
            }
        });
        thread.start();
        if (state == Thread.State.RUNNABLE) awaitTurns(300_000);
        while (thread.getState() != state) Thread.yield();
        thread.stop();
        thread.join();
        synchronized (lock) {
            System.out.println(label + ": " + seen + ", in a group: " + (thread.getThreadGroup() != null));
        }
    }

    static void suspend() throws Exception {
        Thread spinner = new Thread(StopAndSuspend::spin);
        spinner.start();
        boolean hasMoved = false;
        for (int round = 0; round < 5; round++) {
            awaitTurns(100_000);
            spinner.suspend();
            long before = turns;
            spinner.interrupt();
            System.gc();
            Thread.sleep(10);
            hasMoved |= turns != before;
            spinner.resume();
        }
        System.out.println("moved while suspended: " + hasMoved);
        spinner.suspend();
        spinner.stop();
        spinner.join();

        Semaphore woken = new Semaphore(0), gate = new Semaphore(0);
        Thread waiter = new Thread(() -> {
            gate.acquireUninterruptibly();
            woken.release();
            Thread.currentThread().suspend();
            woken.release();
        });
        waiter.start();
        while (waiter.getState() != Thread.State.WAITING) Thread.yield();
        waiter.suspend();
        gate.release();
        Thread.sleep(20);
        System.out.println("woke while suspended: " + woken.tryAcquire());
        waiter.resume();
        woken.acquire();
        Thread.sleep(20);
        System.out.println("passed its own suspend: " + woken.tryAcquire());
        for (; waiter.isAlive(); waiter.join(10)) waiter.resume();
    }

    public static void main(String[] args) throws Exception {
        stop("loop", Thread.State.RUNNABLE, StopAndSuspend::spin);
        stop("recursion", Thread.State.RUNNABLE, () -> recurse(60));
        stop("locked loop", Thread.State.RUNNABLE, () -> { synchronized (lock) { spin(); } });
        stop("sleep", Thread.State.TIMED_WAITING, () -> Thread.sleep(600_000));
        stop("wait", Thread.State.WAITING, () -> { synchronized (lock) { lock.wait(); } });
        stop("park", Thread.State.WAITING, () -> { while (true) LockSupport.park(); });

        Thread unborn = new Thread(() -> System.out.println("ran"));
        unborn.suspend();
        unborn.stop();
        unborn.start();
        unborn.join();
        unborn.stop();
        System.out.println("stopped before its start: " + unborn.getState());
        suspend();
    }
}
