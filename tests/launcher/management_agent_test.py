"""-Dcom.sun.management.jmxremote.port starts the JDK's agent, and the beans do without jdk.management."""

import socket

from harness.launcher import LauncherTest

WATCHED = """
import java.io.IOException;
import java.lang.management.*;
import java.net.*;
import java.rmi.server.RMISocketFactory;
import java.util.Map;
import javax.management.remote.*;

public class Watched {
    // The agent also opens a connector for local tools, on every address. As the system class loader, this runs
    // early enough to keep that to the loopback address.
    public static class Confining extends ClassLoader {
        public Confining(ClassLoader parent) throws IOException {
            super(parent);
            InetAddress loopback = InetAddress.getByName("127.0.0.1");
            RMISocketFactory.setSocketFactory(new RMISocketFactory() {
                public Socket createSocket(String host, int port) throws IOException {
                    return new Socket(loopback, port);
                }

                public ServerSocket createServerSocket(int port) throws IOException {
                    return new ServerSocket(port, 10, loopback);
                }
            });
        }
    }

    public static void main(String[] args) throws Exception {
        var url = new JMXServiceURL("service:jmx:rmi:///jndi/rmi://127.0.0.1:" + args[0] + "/jmxrmi");
        for (String password : new String[] {"right", "wrong"}) {
            var environment = Map.of(JMXConnector.CREDENTIALS, new String[] {"reader", password});
            try (JMXConnector client = JMXConnectorFactory.connect(url, environment)) {
                var server = client.getMBeanServerConnection();
                var runtime = ManagementFactory.getPlatformMXBean(server, RuntimeMXBean.class);
                System.out.println(runtime.getPid() == ProcessHandle.current().pid());
            } catch (SecurityException e) {
                System.out.println("refused");
            }
        }
    }
}
"""

PLAIN = """
import java.lang.management.*;

public class Plain {
    public static void main(String[] args) {
        System.gc();
        for (GarbageCollectorMXBean bean : ManagementFactory.getGarbageCollectorMXBeans())
            System.out.println(bean.getName() + " " + bean.getCollectionCount() + " " + bean.getClass());
        System.out.println(ManagementFactory.getCompilationMXBean());
    }
}
"""


class ManagementAgent(LauncherTest):
    def agent_options(self, port: int) -> list[str]:
        self.compile("Watched", WATCHED)
        self.write("passwords", "reader right\n").chmod(0o600)
        self.write("access", "reader readonly\n")
        self.write("hosts", f"127.0.0.1 localhost {socket.gethostname()}\n")
        settings = [f"port={port}", "host=127.0.0.1", "local.only=false", "ssl=false", "password.file=passwords",
                    "access.file=access"]
        return ["-Djava.system.class.loader=Watched$Confining", "-Djava.rmi.server.hostname=127.0.0.1",
                "-Djdk.net.hosts.file=hosts", *(f"-Dcom.sun.management.jmxremote.{each}" for each in settings)]

    def test_a_client_connects(self) -> None:
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        result = self.demi(*self.agent_options(port), "Watched", str(port))
        self.assertEqual((result.stdout, result.stderr, result.status), ("true\nrefused\n", "", 0))

    def test_a_port_that_is_taken(self) -> None:
        with socket.create_server(("127.0.0.1", 0)) as taken:
            port = taken.getsockname()[1]
            result = self.demi(*self.agent_options(port), "Watched", str(port))
        self.assertEqual(result.status, 1)
        self.assertIn(f"Port already in use: {port}", result.stdout + result.stderr)

    def test_without_the_extensions_or_a_compiler(self) -> None:
        self.compile("Plain", PLAIN)
        self.same_as_hotspot("--limit-modules=java.management", "-XX:+UseSerialGC", "-Xint", "Plain")
