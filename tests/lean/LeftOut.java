// output: true localhost/127.0.0.1 localhost null
// output: java.net.UnknownHostException: name.invalid: This build of Demi has no sockets: DEMI_SOCKETS is off
// output: java.net.SocketException: No network interfaces configured
// output: java.net.SocketException: This build of Demi has no sockets: DEMI_SOCKETS is off
// output: java.net.SocketException: This build of Demi has no sockets: DEMI_SOCKETS is off
// output: java.net.SocketException: This build of Demi has no sockets: DEMI_SOCKETS is off
// output: java.net.SocketException: This build of Demi has no sockets: DEMI_SOCKETS is off
// output: java.io.IOException: Cannot run program "true": This build of Demi has no child processes: DEMI_PROCESSES is off
import java.net.*;
import java.nio.channels.*;
import java.util.List;
import java.util.concurrent.Callable;

/** In a build without the optional parts, a library may ask for the machine's name. More is refused with the reason. */
public class LeftOut {
    public static void main(String[] args) throws Exception {
        System.out.println(InetAddress.getLocalHost().isLoopbackAddress() + " " + InetAddress.getByName("localhost") + " "
                + InetAddress.getByName("127.0.0.1").getHostName() + " " + System.inheritedChannel());
        List<Callable<Object>> attempts = List.of(
                () -> InetAddress.getByName("name.invalid"),
                NetworkInterface::getNetworkInterfaces,
                () -> new Socket().getReceiveBufferSize(),
                () -> new DatagramSocket(null),
                ServerSocketChannel::open,
                () -> SocketChannel.open(StandardProtocolFamily.UNIX),
                new ProcessBuilder("true")::start);
        for (Callable<Object> attempt : attempts) {
            try {
                System.out.println(attempt.call());
            } catch (Exception e) {
                System.out.println(e);
            }
        }
    }
}
