// What a thread has allocated, how often and how long it was held up, and whether it is in native code.
// A frame that is deoptimized in an allocation allocates again.
// skip: deoptimize
import com.sun.management.ThreadMXBean;
import java.lang.management.*;
import java.nio.ByteBuffer;
import java.nio.channels.Pipe;
import java.util.*;
import java.util.concurrent.locks.LockSupport;

public class ThreadFigures {
    static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    static final int HEADER = 16, NAP_MILLIS = 30;
    static volatile Object kept;
    static volatile int step;

    interface Body { void run() throws Exception; }

    static void show(String label, Object... values) { System.out.println(label + ": " + Arrays.deepToString(values)); }

    static Thread start(Body body) {
        Thread thread = new Thread(() -> {
            try { body.run(); } catch (Exception e) { throw new AssertionError(e); }
        });
        thread.start();
        return thread;
    }

    static void allocate(int count, int bytes) {
        for (int i = 0; i < count; i++) kept = new byte[bytes - HEADER];
    }

    // The least of a few tries, since linking and compiling may allocate too.
    static long costOf(int count, int bytes) {
        long least = Long.MAX_VALUE;
        for (int i = 0; i < 3; i++) {
            long before = THREADS.getCurrentThreadAllocatedBytes();
            allocate(count, bytes);
            if (i == 1) System.gc();
            least = Math.min(least, THREADS.getCurrentThreadAllocatedBytes() - before);
        }
        return least;
    }

    static void await(int wanted) {
        while (step != wanted) Thread.yield();
    }

    static void allocation() throws Exception {
        show("own bytes", costOf(0, HEADER), costOf(1, 24), costOf(10_000, 1000), costOf(100, 20_000), costOf(3, 1 << 20));
        Thread other = start(() -> {
            for (int round = 0; round < 2; round++) {
                allocate(5000, 1000);
                step++;
                await(2 * round + 2);
            }
        });
        await(1);
        long before = THREADS.getThreadAllocatedBytes(other.getId());
        System.gc();
        step++;
        await(3);
        long[] after = THREADS.getThreadAllocatedBytes(new long[] {Long.MAX_VALUE, other.getId()});
        show("another's bytes", after[0], (after[1] - before) / 10_000);
        step++;
        other.join();
        THREADS.setThreadAllocatedMemoryEnabled(false);
        show("turned off", THREADS.getCurrentThreadAllocatedBytes());
        THREADS.setThreadAllocatedMemoryEnabled(true);
    }

    static ThreadInfo awaitState(Thread thread, Thread.State state) {
        for (;; Thread.yield()) {
            ThreadInfo info = THREADS.getThreadInfo(thread.getId());
            if (info.getThreadState() == state) return info;
        }
    }

    static void contention() throws Exception {
        show("untimed", THREADS.getThreadInfo(Thread.currentThread().getId()).getBlockedTime());
        THREADS.setThreadContentionMonitoringEnabled(true);
        Object lock = new Object();
        long began = System.nanoTime();
        Thread other;
        ThreadInfo first;
        synchronized (lock) {
            other = start(() -> {
                synchronized (lock) { lock.wait(); }
                Thread.sleep(NAP_MILLIS);
                while (step != 0) LockSupport.park();
            });
            first = awaitState(other, Thread.State.BLOCKED);
            Thread.sleep(NAP_MILLIS);
            show("still blocked", THREADS.getThreadInfo(other.getId()).getBlockedTime() >= NAP_MILLIS - 1);
        }
        awaitState(other, Thread.State.WAITING);
        synchronized (lock) {
            lock.notify();
            Thread.sleep(NAP_MILLIS);
        }
        ThreadInfo last = awaitState(other, Thread.State.WAITING);
        long elapsed = (System.nanoTime() - began) / 1_000_000;
        show("counts", last.getBlockedCount() - first.getBlockedCount(), last.getWaitedCount() - first.getWaitedCount());
        show("times", last.getBlockedTime() >= 2 * NAP_MILLIS - 1, last.getWaitedTime() >= NAP_MILLIS - 1,
            Math.max(last.getBlockedTime(), last.getWaitedTime()) <= elapsed, last.isInNative());
        THREADS.setThreadContentionMonitoringEnabled(false);
        THREADS.setThreadContentionMonitoringEnabled(true);
        show("reset", THREADS.getThreadInfo(other.getId()).getBlockedTime());
        step = 0;
        LockSupport.unpark(other);
        other.join();
    }

    static long waitsInSleep(long millis) {
        long id = Thread.currentThread().getId();
        long before = THREADS.getThreadInfo(id).getWaitedCount();
        try {
            Thread.sleep(millis);
        } catch (InterruptedException e) {
            show("interrupted");
        }
        return THREADS.getThreadInfo(id).getWaitedCount() - before;
    }

    static void sleeps() {
        show("sleeps", waitsInSleep(0), waitsInSleep(1));
        Thread.currentThread().interrupt();
        show("sleep that never began", waitsInSleep(NAP_MILLIS));
    }

    static void nativeCode() throws Exception {
        Pipe pipe = Pipe.open();
        Thread reader = start(() -> pipe.source().read(ByteBuffer.allocate(1)));
        ThreadInfo info;
        do {
            Thread.sleep(1);
            info = THREADS.getThreadInfo(reader.getId(), 1);
        } while (!info.isInNative() || !info.getStackTrace()[0].getMethodName().equals("read0"));
        show("reading", info.getThreadState(), info.getWaitedCount(), THREADS.getThreadInfo(Thread.currentThread().getId()).isInNative());
        pipe.sink().close();
        reader.join();
    }

    public static void main(String[] args) throws Exception {
        allocation();
        contention();
        sleeps();
        nativeCode();
    }
}
