// flags: -Djdk.net.hosts.file=/dev/null
// skip: interpreter
import java.lang.management.*; import java.util.concurrent.Callable; import javax.management.*;
// What monitoring libraries cast the platform beans to, and read from them.
public class SunManagement {
    static Object keep;
    static void show(String what, Callable<Object> c) { try { System.out.println(what + " " + c.call()); } catch (Throwable t) { System.out.println(what + " " + t); } }
    public static void main(String[] x) {
        show("allocated", () -> { var t = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean(); long id = Thread.currentThread().getId(), a = t.getThreadAllocatedBytes(id); for (int i = 0; i < 1000; i++) keep = new byte[1000]; long d = t.getThreadAllocatedBytes(id) - a; return d >= 1000000 && d < 1200000; });
        show("cpu", () -> ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime() > 0);
        show("os", () -> { var o = (com.sun.management.UnixOperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean(); return (o.getOpenFileDescriptorCount() > 0) + " " + (o.getTotalMemorySize() > 0) + " " + (o.getProcessCpuTime() > 0) + " " + (o.getProcessCpuLoad() <= 1); });
        show("server", () -> { MBeanServer s = ManagementFactory.getPlatformMBeanServer(); int bad = 0;
            for (String n : new String[] {"Memory", "Threading", "Runtime", "ClassLoading", "Compilation", "OperatingSystem"}) { ObjectName o = new ObjectName("java.lang:type=" + n);
                for (MBeanAttributeInfo a : s.getMBeanInfo(o).getAttributes()) try { s.getAttribute(o, a.getName()); } catch (Exception e) { if (!a.getName().equals("BootClassPath")) { bad++; System.out.println(n + "." + a.getName() + " " + e); } } }
            return bad; });
        show("buffers", () -> { keep = java.nio.ByteBuffer.allocateDirect(1 << 20); return ManagementFactory.getPlatformMXBeans(BufferPoolMXBean.class).stream().anyMatch(p -> p.getMemoryUsed() >= 1 << 20); }); }
}
