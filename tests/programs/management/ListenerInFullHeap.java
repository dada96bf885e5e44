// Making a notification in a full heap causes collections, which call for more notifications. That must come to
// an end, and listeners must be told again once there is room.
// demi-flags: -Xmx8m
// modes: default interpreter
// output: came to rest
// output: told again
import java.lang.management.*;
import java.lang.ref.Cleaner;
import java.util.concurrent.CountDownLatch;
import javax.management.NotificationEmitter;

public class ListenerInFullHeap {
    static final Cleaner CLEANER = Cleaner.create();
    static Object[] chain;
    static volatile int told;

    static void collectAndAwaitNews() throws Exception {
        int before = told;
        System.gc();
        while (told == before) Thread.sleep(1);
    }

    static void fill() {
        try {
            for (;;) chain = new Object[] {chain};
        } catch (OutOfMemoryError e) {
            // The next call takes the room that the VM has found for handling this.
        }
    }

    // Since 21, Thread.sleep allocates, and so would collect.
    static synchronized void awaitRest(GarbageCollectorMXBean collector) throws Exception {
        for (long count = -1; count != (count = collector.getCollectionCount()); ) ListenerInFullHeap.class.wait(300);
    }

    public static void main(String[] args) throws Exception {
        GarbageCollectorMXBean full = ManagementFactory.getGarbageCollectorMXBeans().stream()
            .filter(collector -> collector.getName().equals("MarkSweepCompact")).findAny().get();
        ((NotificationEmitter) full).addNotificationListener((news, handback) -> told++, null, null);
        // On 21 the JDK's threads for references allocate as they begin to wait, and in a full heap try for ever.
        CountDownLatch cleaned = new CountDownLatch(1);
        CLEANER.register(new Object(), cleaned::countDown);
        collectAndAwaitNews();
        cleaned.await();
        awaitRest(full);
        for (int i = 0; i < 6; i++) fill();
        awaitRest(full);
        chain = null;
        System.out.println("came to rest");
        collectAndAwaitNews();
        System.out.println("told again");
    }
}
