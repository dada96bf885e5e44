// Thread states, interrupts and the edge cases of sleep, wait and park.
import java.util.Arrays;
import java.util.concurrent.FutureTask;
import java.util.concurrent.locks.LockSupport;

public class ThreadRules {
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

    static final Object LOCK = new Object();

    static Object waitFor(long millis) throws InterruptedException {
        synchronized (LOCK) {
            try {
                LOCK.wait(millis);
                return "woke";
            } finally {
                System.out.println("holds the lock again: " + Thread.holdsLock(LOCK));
            }
        }
    }

    static Object sleepFor(long millis) throws InterruptedException {
        Thread.sleep(millis);
        return "slept";
    }

    static Object parkUntilInterrupted(Runnable park) {
        while (!Thread.currentThread().isInterrupted()) park.run();
        return "unparked";
    }

    static void interruptDuring(String label, Thread.State state, Action action) throws Exception {
        Runnable body = () -> {
            show(label, action);
            System.out.println("still interrupted: " + Thread.interrupted());
        };
        Thread.currentThread().interrupt();
        body.run();
        Thread thread = new Thread(body);
        thread.start();
        while (thread.getState() != state) Thread.yield();
        thread.interrupt();
        thread.join();
    }

    @SuppressWarnings({"deprecation", "removal"})
    static void lifeCycle() throws Exception {
        Thread thread = new Thread(() -> {
            synchronized (LOCK) {
                show("stop itself", () -> { Thread.currentThread().stop(); return null; });
            }
        });
        show("new", () -> thread.getState() + " " + thread.isAlive());
        synchronized (LOCK) {
            thread.start();
            while (thread.getState() != Thread.State.BLOCKED) Thread.yield();
            show("blocked", thread::isAlive);
        }
        thread.join();
        thread.interrupt();
        show("stop the dead", () -> { thread.stop(); return null; });
        LockSupport.unpark(thread);
        show("ended", () -> thread.getState() + " " + thread.isAlive() + " " + thread.getThreadGroup());
        show("again", () -> { thread.start(); return null; });
    }

    public static void main(String[] args) throws Exception {
        show("negative sleep", () -> sleepFor(-1));
        show("no sleep", () -> sleepFor(0));
        show("negative wait", () -> waitFor(-1));
        show("short wait", () -> waitFor(1));
        show("wait without the lock", () -> { LOCK.wait(); return null; });
        show("notify without the lock", () -> { LOCK.notifyAll(); return null; });
        interruptDuring("sleep", Thread.State.TIMED_WAITING, () -> sleepFor(Long.MAX_VALUE));
        interruptDuring("wait", Thread.State.WAITING, () -> waitFor(0));
        interruptDuring("timed wait", Thread.State.TIMED_WAITING, () -> waitFor(Long.MAX_VALUE));
        interruptDuring("park", Thread.State.WAITING, () -> parkUntilInterrupted(LockSupport::park));
        interruptDuring("parkNanos", Thread.State.TIMED_WAITING, () -> parkUntilInterrupted(() -> LockSupport.parkNanos(Long.MAX_VALUE)));
        interruptDuring("parkUntil", Thread.State.TIMED_WAITING, () -> parkUntilInterrupted(() -> LockSupport.parkUntil(Long.MAX_VALUE)));
        LockSupport.unpark(Thread.currentThread());
        LockSupport.park();
        LockSupport.parkUntil(0);
        LockSupport.parkUntil(1);
        lifeCycle();
        FutureTask<String> tinyStack = new FutureTask<>(() -> "ran on " + Thread.currentThread().getName());
        new Thread(null, tinyStack, "a tiny stack", 1).start();
        show("stack size", tinyStack::get);
    }
}
