import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.Arrays;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;

public class Flagged {
    static Object kept;

    static boolean survivesOutOfMemory() {
        try {
            kept = new long[1 << 28];
            return false;
        } catch (OutOfMemoryError e) {
            return true;
        }
    }

    static void collect() { System.gc(); }

    static void dump(String path) throws Exception {
        ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class).dumpHeap(path, false);
    }

    static void descend(int depth, CountDownLatch arrived) {
        if (depth > 0) descend(depth - 1, arrived);
        arrived.countDown();
        for (;;) LockSupport.park();
    }

    static void startDeepThreads(int count, int depth) throws Exception {
        CountDownLatch arrived = new CountDownLatch(count);
        for (int i = 0; i < count; i++) new Thread(() -> descend(depth, arrived)).start();
        arrived.await();
    }

    static int dumpThreads(int depth) {
        return ManagementFactory.getThreadMXBean().dumpAllThreads(true, true, depth).length;
    }

    static int ownDepth() {
        ThreadMXBean bean = ManagementFactory.getThreadMXBean();
        return bean.getThreadInfo(Thread.currentThread().getId(), Integer.MAX_VALUE).getStackTrace().length;
    }

    // Minutes of work in one native call, since a running thread has to give each answer itself.
    static void askBusyThread() {
        Thread busy = new Thread(() -> { for (;;) Thread.onSpinWait(); });
        busy.setDaemon(true);
        busy.start();
        long[] ids = new long[8 << 20];
        Arrays.fill(ids, busy.getId());
        ((com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean()).getThreadAllocatedBytes(ids);
    }

    static long timeAbsentThreads() {
        long[] ids = new long[8 << 20];
        Arrays.fill(ids, 123456);
        return ((com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean()).getThreadCpuTime(ids)[ids.length - 1];
    }
}
