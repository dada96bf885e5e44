// Pools, managers and collectors, which have the names and relations of HotSpot's serial collector: their sums, peaks,
// thresholds and notifications.
// flags: -XX:+UseSerialGC -Xmx128m -Xmn8m -XX:MaxMetaspaceSize=64m
// skip: collect
import static java.lang.management.ManagementFactory.*;

import com.sun.management.GarbageCollectionNotificationInfo;
import com.sun.management.GarbageCollectorMXBean;
import com.sun.management.GcInfo;
import java.lang.management.*;
import java.util.*;
import java.util.concurrent.*;
import java.util.function.ToLongFunction;
import javax.management.*;
import javax.management.openmbean.CompositeData;

public class MemoryPools {
    static final int MB = 1 << 20;
    static final BlockingQueue<Notification> NEWS = new LinkedBlockingQueue<>();
    static final NotificationListener LISTENER = (notification, handback) -> NEWS.add(notification);
    static Object kept;

    static void show(String label, Object... values) { System.out.println(label + ": " + Arrays.deepToString(values)); }

    static MemoryPoolMXBean pool(String name) { return getMemoryPoolMXBeans().stream().filter(p -> p.getName().equals(name)).findAny().get(); }

    static GarbageCollectorMXBean collector(String name) {
        return getPlatformMXBeans(GarbageCollectorMXBean.class).stream().filter(c -> c.getName().equals(name)).findAny().get();
    }

    static void names() {
        List<MemoryPoolMXBean> pools = new ArrayList<>(getMemoryPoolMXBeans());
        pools.sort(Comparator.comparing(MemoryPoolMXBean::getName));
        for (MemoryPoolMXBean pool : pools) {
            // The oracle has one code heap, and a second pool of metadata.
            if (pool.getName().startsWith("Co")) continue;
            show(pool.getName(), pool.getType(), new TreeSet<>(List.of(pool.getMemoryManagerNames())), pool.isUsageThresholdSupported(),
                pool.isCollectionUsageThresholdSupported(), pool.getCollectionUsage() != null);
        }
        for (MemoryManagerMXBean manager : getMemoryManagerMXBeans()) show(manager.getName(), manager instanceof GarbageCollectorMXBean);
        show("limit of metadata", pool("Metaspace").getUsage().getMax());
    }

    // Any call may allocate or compile, so this tries until nothing has changed meanwhile.
    static boolean addsUp(MemoryType type, ToLongFunction<MemoryUsage> figure) {
        List<MemoryPoolMXBean> pools = getMemoryPoolMXBeans().stream().filter(p -> p.getType() == type).toList();
        for (int tries = 0; tries < 10_000; tries++) {
            long sum = 0;
            for (MemoryPoolMXBean pool : pools) sum += figure.applyAsLong(pool.getUsage());
            MemoryMXBean all = getMemoryMXBean();
            if (sum == figure.applyAsLong(type == MemoryType.HEAP ? all.getHeapMemoryUsage() : all.getNonHeapMemoryUsage())) return sum > 0;
        }
        return false;
    }

    static Notification next() throws InterruptedException { return NEWS.poll(60, TimeUnit.SECONDS); }

    static void collections() throws Exception {
        GarbageCollectorMXBean young = collector("Copy"), full = collector("MarkSweepCompact");
        young.getLastGcInfo();
        ((NotificationEmitter) young).addNotificationListener(LISTENER, null, null);
        long first = young.getCollectionCount() + 1;
        while (young.getCollectionCount() < first + 2) kept = new byte[1000];
        for (long id = first; id <= first + 2;) {
            var news = GarbageCollectionNotificationInfo.from((CompositeData) next().getUserData());
            GcInfo info = news.getGcInfo();
            if (info.getId() < first) continue;
            show(news.getGcName(), news.getGcAction(), news.getGcCause(), info.getId() == id++,
                info.getMemoryUsageBeforeGc().get("Eden Space").getUsed() > 4 * MB, info.getMemoryUsageAfterGc().get("Eden Space").getUsed(),
                info.getMemoryUsageAfterGc().get("Metaspace").getUsed() > 0);
        }
        ((NotificationEmitter) young).removeNotificationListener(LISTENER);

        long count = full.getCollectionCount(), before = getRuntimeMXBean().getUptime();
        System.gc();
        GcInfo info = full.getLastGcInfo();
        show("full", info.getId() - count, full.getCollectionCount() - count, info.getEndTime() <= getRuntimeMXBean().getUptime(),
            info.getDuration() <= getRuntimeMXBean().getUptime() - before + 1, full.getCollectionTime() >= info.getDuration() - 1,
            info.get("GcThreadCount"), info.getMemoryUsageAfterGc().get("Tenured Gen").getUsed() == pool("Tenured Gen").getCollectionUsage().getUsed());
    }

    static void expectExcess(long threshold) throws InterruptedException {
        Notification notification;
        do notification = next(); while (!notification.getType().startsWith("java.management.memory"));
        MemoryNotificationInfo info = MemoryNotificationInfo.from((CompositeData) notification.getUserData());
        show(notification.getType(), info.getPoolName(), info.getCount(), info.getUsage().getUsed() >= threshold);
    }

    static void fillOld() {
        kept = new byte[30 * MB];
        System.gc();
    }

    static void thresholds() throws Exception {
        ((NotificationEmitter) getMemoryMXBean()).addNotificationListener(LISTENER, null, null);
        MemoryPoolMXBean old = pool("Tenured Gen");
        old.setUsageThreshold(25 * MB);
        for (int i = 0; i < 2; i++) {
            fillOld();
            expectExcess(25 * MB);
            // Staying above it is no news.
            System.gc();
            kept = null;
            System.gc();
            while (old.isUsageThresholdExceeded()) Thread.sleep(1);
        }
        old.setUsageThreshold(0);
        show("peak", old.getPeakUsage().getUsed() > 30 * MB, old.getUsage().getUsed() < 20 * MB);
        old.resetPeakUsage();
        show("reset", old.getPeakUsage().getUsed() < 20 * MB);

        old.setCollectionUsageThreshold(25 * MB);
        fillOld();
        expectExcess(25 * MB);
        System.gc();
        expectExcess(25 * MB);
        old.setCollectionUsageThreshold(0);
    }

    public static void main(String[] args) throws Exception {
        // Before any bean is made.
        fillOld();
        kept = null;
        System.gc();
        show("earlier", pool("Tenured Gen").getPeakUsage().getUsed() > 30 * MB, collector("MarkSweepCompact").getLastGcInfo().getId());
        names();
        for (MemoryType type : MemoryType.values()) show(type.name(), addsUp(type, MemoryUsage::getUsed), addsUp(type, MemoryUsage::getCommitted));
        collections();
        thresholds();
    }
}
