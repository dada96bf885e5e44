// Which frame holds each monitor, be it interpreted, compiled or inlined, and also where the compiler has done away
// with the lock. Which synchronizers a thread owns. The hidden frames that thread dumps show.
import java.lang.management.*;
import java.util.*;
import java.util.concurrent.locks.*;

public class HeldLocks {
    static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();
    static final int ROUNDS = 30_000;

    static class Outer {}

    static class Inner {}

    static class Unshared {
        synchronized int enter(int round) { return probe(round); }
    }

    static final Outer OUTER = new Outer();
    static final Inner INNER = new Inner();
    static final Set<String> SEEN = new LinkedHashSet<>();

    static String describe(ThreadInfo info) {
        List<String> monitors = new ArrayList<>();
        for (MonitorInfo monitor : info.getLockedMonitors()) {
            StackTraceElement frame = monitor.getLockedStackFrame();
            if (frame != info.getStackTrace()[monitor.getLockedStackDepth()]) throw new AssertionError();
            monitors.add(monitor.getClassName() + " in " + frame.getMethodName());
        }
        return monitors.toString();
    }

    static ThreadInfo infoOf(Thread thread, boolean synchronizers) {
        return THREADS.getThreadInfo(new long[] {thread.getId()}, true, synchronizers)[0];
    }

    // Often enough that no compiler takes the branch for one that never runs.
    static int probe(int round) {
        if (round % 64 == 0) SEEN.add(describe(infoOf(Thread.currentThread(), false)));
        return round;
    }

    static synchronized int onClass(int round) { return new Unshared().enter(round); }

    static int reenter(Object lock, int round) {
        synchronized (lock) {
            lock = null;
            return onClass(round);
        }
    }

    static int nest(int round) {
        synchronized (INNER) { round++; }
        synchronized (OUTER) {
            synchronized (new int[2]) {
                synchronized (INNER) { return reenter(OUTER, round); }
            }
        }
    }

    static Thread stopped(Thread.State state, Runnable body) {
        Thread thread = new Thread(body);
        thread.setDaemon(true);
        thread.start();
        while (thread.getState() != state) Thread.yield();
        return thread;
    }

    static void waitWithin() {
        synchronized (OUTER) {
            synchronized (INNER) {
                try { INNER.wait(); } catch (InterruptedException e) {}
            }
        }
    }

    static void blockWithin() {
        synchronized (SEEN) {
            synchronized (OUTER) { throw new AssertionError(); }
        }
    }

    static List<String> synchronizersOf(Thread thread) {
        return Arrays.stream(infoOf(thread, true).getLockedSynchronizers()).map(LockInfo::getClassName).sorted().toList();
    }

    static List<String> methodsIn(StackTraceElement[] frames) { return Arrays.stream(frames).map(StackTraceElement::getMethodName).toList(); }

    public static void main(String[] args) throws Exception {
        for (int round = 0; round < ROUNDS; round++) nest(round);
        SEEN.forEach(System.out::println);

        Thread waiter = stopped(Thread.State.WAITING, HeldLocks::waitWithin);
        System.out.println("waiting " + describe(infoOf(waiter, false)));
        System.out.println(methodsIn(waiter.getStackTrace()) + " " + methodsIn(infoOf(waiter, false).getStackTrace()));
        Thread blocked = stopped(Thread.State.BLOCKED, HeldLocks::blockWithin);
        ThreadInfo info = infoOf(blocked, false);
        System.out.println("blocked " + describe(info) + " " + (info.getLockOwnerId() == waiter.getId()));
        System.out.println("identity " + (info.getLockedMonitors()[0].getIdentityHashCode() == System.identityHashCode(SEEN)));

        Lock[] many = new Lock[1000];
        Arrays.setAll(many, i -> new ReentrantLock(true));
        ReadWriteLock shared = new ReentrantReadWriteLock();
        Thread owner = stopped(Thread.State.WAITING, () -> {
            many[999].lock();
            shared.writeLock().lock();
            for (;;) LockSupport.park();
        });
        many[0].lock();
        System.out.println(synchronizersOf(owner) + " " + synchronizersOf(Thread.currentThread()));
        many[0].unlock();
        System.out.println(synchronizersOf(Thread.currentThread()) + " " + infoOf(owner, false).getLockedSynchronizers().length);
    }
}
