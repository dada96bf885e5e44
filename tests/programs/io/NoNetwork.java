// modes: default
// output: true localhost/127.0.0.1 localhost
// output: java.net.UnknownHostException: name.invalid: Demi does not support name resolution
// output: java.net.SocketException: No network interfaces configured
// output: java.net.SocketException: Demi does not support sockets
// output: java.net.SocketException: Demi does not support sockets
// output: java.net.SocketException: Demi does not support sockets
// output: java.net.SocketException: Demi does not support sockets
import java.net.*;
import java.nio.channels.*;
import java.util.List;
import java.util.concurrent.Callable;

/** A library may ask for the machine's name; anything more is refused with the reason. */
public class NoNetwork {
    public static void main(String[] args) throws Exception {
        System.out.println(InetAddress.getLocalHost().isLoopbackAddress() + " " + InetAddress.getByName("localhost") + " "
                + InetAddress.getByName("127.0.0.1").getHostName());
        List<Callable<Object>> attempts = List.of(
                () -> InetAddress.getByName("name.invalid"),
                NetworkInterface::getNetworkInterfaces,
                () -> new Socket().getReceiveBufferSize(),
                () -> new DatagramSocket(null),
                ServerSocketChannel::open,
                () -> SocketChannel.open(StandardProtocolFamily.UNIX));
        for (Callable<Object> attempt : attempts) {
            try {
                System.out.println(attempt.call());
            } catch (Exception e) {
                System.out.println(e);
            }
        }
    }
}
