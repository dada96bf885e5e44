// The management beans that libraries ask: what they report of deadlocked threads, and that their figures move.
// flags: -Dprobe=1 -XX:MaxJavaStackTraceDepth=77
import com.sun.management.HotSpotDiagnosticMXBean;
import com.sun.management.UnixOperatingSystemMXBean;
import java.io.FileInputStream;
import java.lang.management.*;
import java.util.*;
import java.util.concurrent.Phaser;
import java.util.concurrent.locks.ReentrantLock;

public class Management {
    static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();

    static class Fork {}

    static class Late {}

    static void show(String label, Object... values) { System.out.println(label + ": " + Arrays.deepToString(values)); }

    static Thread daemon(String name, Runnable body) {
        Thread thread = new Thread(body, name);
        thread.setDaemon(true);
        thread.start();
        return thread;
    }

    static void report(String label, long[] ids) {
        Arrays.sort(ids);
        for (ThreadInfo info : THREADS.getThreadInfo(ids, true, true)) {
            show(label, info.getThreadName(), info.getThreadState(), info.getLockInfo().getClassName(), info.getLockOwnerName(),
                info.getLockedMonitors().length, info.getLockedSynchronizers().length, info.getStackTrace()[0]);
        }
    }

    static void deadlocks() {
        show("no deadlock", THREADS.findDeadlockedThreads(), THREADS.getThreadInfo(Long.MAX_VALUE));
        int daemons = THREADS.getDaemonThreadCount();
        long started = THREADS.getTotalStartedThreadCount();
        Fork[] forks = {new Fork(), new Fork()};
        ReentrantLock[] locks = {new ReentrantLock(), new ReentrantLock()};
        Phaser ready = new Phaser(4);
        for (int i = 0; i < 2; i++) {
            int first = i;
            daemon("monitor " + i, () -> {
                synchronized (forks[first]) {
                    ready.arriveAndAwaitAdvance();
                    synchronized (forks[1 - first]) { throw new AssertionError(); }
                }
            });
            daemon("lock " + i, () -> {
                locks[first].lock();
                ready.arriveAndAwaitAdvance();
                locks[1 - first].lock();
            });
        }
        long[] ids;
        while ((ids = THREADS.findDeadlockedThreads()) == null || ids.length < 4) Thread.yield();
        report("any", ids);
        report("monitors", THREADS.findMonitorDeadlockedThreads());
        show("counts", THREADS.getDaemonThreadCount() - daemons, THREADS.getTotalStartedThreadCount() - started,
            THREADS.getPeakThreadCount() >= THREADS.getThreadCount());
        show("cpu", THREADS.getCurrentThreadCpuTime() > 0, THREADS.getThreadCpuTime(ids[0]) > 0,
            THREADS.getThreadUserTime(ids[0]) >= 0, THREADS.getThreadCpuTime(Long.MAX_VALUE));
    }

    static long collections() {
        long count = 0;
        for (GarbageCollectorMXBean collector : ManagementFactory.getGarbageCollectorMXBeans()) count += collector.getCollectionCount();
        return count;
    }

    public static void main(String[] args) throws Exception {
        RuntimeMXBean runtime = ManagementFactory.getRuntimeMXBean();
        show("runtime", runtime.getInputArguments().contains("-Dprobe=1"), runtime.getPid() == ProcessHandle.current().pid(),
            runtime.getUptime() >= 0, runtime.getStartTime() <= System.currentTimeMillis());

        ClassLoadingMXBean classes = ManagementFactory.getClassLoadingMXBean();
        long loaded = classes.getTotalLoadedClassCount();
        new Late();
        show("classes", classes.getTotalLoadedClassCount() > loaded, classes.isVerbose());

        MemoryMXBean memory = ManagementFactory.getMemoryMXBean();
        long before = collections();
        memory.gc();
        show("memory", collections() > before, memory.getHeapMemoryUsage().getUsed() > 0, memory.getNonHeapMemoryUsage().getUsed() > 0);

        var system = (UnixOperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean();
        try (FileInputStream file = new FileInputStream("/dev/null")) {
            show("system", system.getOpenFileDescriptorCount() > 3, system.getFreeMemorySize() < system.getTotalMemorySize(),
                system.getProcessCpuTime() > 0, system.getProcessCpuLoad() <= 1, system.getCpuLoad() <= 1);
        }
        show("flag", ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class).getVMOption("MaxJavaStackTraceDepth"));
        deadlocks();
    }
}
