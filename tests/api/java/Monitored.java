import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.ManagementFactory;
import java.util.TreeSet;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;
import javax.management.*;

public class Monitored {
    // The names of those that fail for another reason than that the bean does not have them.
    static String unreadableAttributes() throws Exception {
        MBeanServer server = ManagementFactory.getPlatformMBeanServer();
        TreeSet<String> failed = new TreeSet<>();
        for (ObjectName name : server.queryNames(null, null)) {
            // Asking this one starts the threads that serve virtual ones.
            if ("VirtualThreadScheduler".equals(name.getKeyProperty("type"))) continue;
            for (MBeanAttributeInfo attribute : server.getMBeanInfo(name).getAttributes()) {
                try {
                    server.getAttribute(name, attribute.getName());
                } catch (JMException | JMRuntimeException e) {
                    if (!(e.getCause() instanceof UnsupportedOperationException)) failed.add(attribute.getName() + ": " + e);
                }
            }
        }
        return failed.toString();
    }

    // Returns once the listener has been called, which then never returns.
    static void hearOfCollection() throws Exception {
        CountDownLatch heard = new CountDownLatch(1);
        for (var collector : ManagementFactory.getGarbageCollectorMXBeans()) {
            ((NotificationEmitter) collector).addNotificationListener((notification, handback) -> {
                heard.countDown();
                for (;;) LockSupport.park();
            }, null, null);
        }
        System.gc();
        heard.await();
    }

    static void setFlag(String name, String value) {
        ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class).setVMOption(name, value);
    }

    static void collectVerbosely() {
        ManagementFactory.getMemoryMXBean().setVerbose(true);
        System.gc();
    }

    static void askTooMuch() { Object kept = new long[1 << 28]; }
}
