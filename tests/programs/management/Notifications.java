// The concurrent collector's remark pauses have a bean of their own. The thread that delivers notifications exists
// only once somebody listens, and outlives a listener that throws. It notices by itself when metadata has grown.
// demi-flags: -XX:+UseConcurrentGC -Xmx96m -Xmn4m
// modes: default eager
// output: ConcurrentMarkSweep [Tenured Gen]
// output: Copy [Eden Space, Survivor Space, Tenured Gen]
// output: MarkSweepCompact [Eden Space, Survivor Space, Tenured Gen]
// output: notifier before: false
// output: ConcurrentMarkSweep, end of concurrent GC pause, Remark, on Notification Thread in system
// output: java.management.memory.threshold.exceeded Metaspace
import com.sun.management.GarbageCollectionNotificationInfo;
import com.sun.management.GcInfo;
import java.lang.management.*;
import java.lang.reflect.Proxy;
import java.util.*;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import javax.management.*;
import javax.management.openmbean.CompositeData;

public class Notifications {
    static final AtomicBoolean HAS_THROWN = new AtomicBoolean();
    static final List<Object> KEPT = new ArrayList<>();
    static volatile String remark;

    static void hear(Notification notification, Object handback) {
        if (!HAS_THROWN.getAndSet(true)) throw new StackOverflowError();
        var news = GarbageCollectionNotificationInfo.from((CompositeData) notification.getUserData());
        GcInfo info = news.getGcInfo();
        if (info.getMemoryUsageAfterGc().get("Tenured Gen").getUsed() >= info.getMemoryUsageBeforeGc().get("Tenured Gen").getUsed()) return;
        Thread self = Thread.currentThread();
        remark = String.join(", ", news.getGcName(), news.getGcAction(), news.getGcCause(), "on " + self.getName() + " in " + self.getThreadGroup().getName());
    }

    static void growMetadata() {
        CompletableFuture<Notification> told = new CompletableFuture<>();
        ((NotificationEmitter) ManagementFactory.getMemoryMXBean()).addNotificationListener((news, handback) -> told.complete(news), null, null);
        MemoryPoolMXBean pool = ManagementFactory.getMemoryPoolMXBeans().stream().filter(p -> p.getName().equals("Metaspace")).findAny().get();
        System.gc();
        pool.setUsageThreshold(pool.getUsage().getUsed() + 100_000);
        for (int i = 0; i < 30; i++) KEPT.add(Proxy.newProxyInstance(new ClassLoader() {}, new Class<?>[] {List.class}, (proxy, method, arguments) -> null));
        System.out.println(told.join().getType() + " " + MemoryNotificationInfo.from((CompositeData) told.join().getUserData()).getPoolName());
    }

    public static void main(String[] args) {
        List<GarbageCollectorMXBean> collectors = new ArrayList<>(ManagementFactory.getGarbageCollectorMXBeans());
        collectors.sort(Comparator.comparing(GarbageCollectorMXBean::getName));
        for (GarbageCollectorMXBean collector : collectors) System.out.println(collector.getName() + " " + List.of(collector.getMemoryPoolNames()));
        System.out.println("notifier before: " + Thread.getAllStackTraces().keySet().stream().anyMatch(t -> t.getName().startsWith("Notif")));
        ((NotificationEmitter) collectors.get(0)).addNotificationListener(Notifications::hear, null, null);
        Object[] ring = new Object[8000];
        for (int i = 0; remark == null; i = (i + 1) % ring.length) ring[i] = new byte[1000];
        System.out.println(remark);
        growMetadata();
    }
}
