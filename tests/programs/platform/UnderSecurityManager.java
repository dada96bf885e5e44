// flags: -Djava.security.manager=allow -Djdk.net.hosts.file=/dev/null
// Native methods need no permission that the program lacks, even when it is the first to use them.
// jdk: 17-21
import java.io.FilePermission;
import java.lang.management.*;
import java.net.*;
import java.nio.channels.*;
import java.security.*;
import javax.management.*;

@SuppressWarnings("removal")
public class UnderSecurityManager {
    public static void main(String[] args) throws Exception {
        System.setProperty("java.net.preferIPv4Stack", "true");
        Policy.setPolicy(new Policy() {
            public boolean implies(ProtectionDomain domain, Permission permission) {
                return domain.getClassLoader() != UnderSecurityManager.class.getClassLoader()
                    || permission instanceof SocketPermission || permission instanceof ManagementPermission
                    || permission instanceof MBeanPermission || permission instanceof MBeanServerPermission
                    || permission instanceof MBeanTrustPermission
                    || permission instanceof FilePermission && permission.getActions().equals("execute");
            }
        });
        System.setSecurityManager(new SecurityManager());
        try {
            System.getProperty("java.net.preferIPv4Stack");
        } catch (AccessControlException e) {
            System.out.println(e);
        }

        InetAddress loopback = InetAddress.getLoopbackAddress();
        try (var server = new ServerSocket(0, 1, loopback);
             var client = SocketChannel.open(server.getLocalSocketAddress());
             var accepted = server.accept()) {
            accepted.getOutputStream().write(42);
            System.out.println("read: " + client.socket().getInputStream().read());
        }
        try {
            SocketChannel.open(StandardProtocolFamily.INET6).close();
        } catch (UnsupportedOperationException e) {
            System.out.println(e);
        }
        System.out.println("loopback: " + NetworkInterface.getByInetAddress(loopback).isLoopback());
        System.out.println("child: " + new ProcessBuilder("sh", "-c", "exit 3").start().waitFor());
        System.out.println("pools: " + ManagementFactory.getMemoryPoolMXBeans().get(0).getUsage().getClass());
        System.out.println("threads: " + (ManagementFactory.getThreadMXBean().dumpAllThreads(true, true).length > 0));

        // Often enough for reflection to generate an accessor.
        MBeanServer beans = MBeanServerFactory.newMBeanServer();
        ObjectName name = new ObjectName("test:type=Memory");
        beans.registerMBean(ManagementFactory.getMemoryMXBean(), name);
        for (int i = 0; i < 40; i++) System.out.print(beans.getAttribute(name, "Verbose"));
        System.out.println();
    }
}
