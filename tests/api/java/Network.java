import java.io.*;
import java.net.*;
import java.nio.ByteBuffer;
import java.nio.channels.*;
import java.nio.file.*;
import java.util.*;
import java.util.concurrent.*;

/** The guest of network_test.cpp. */
public class Network {
    static final InetAddress HERE = InetAddress.getLoopbackAddress();
    static final List<Object> kept = new ArrayList<>();
    static volatile boolean running;

    /** "ok", what was asked for, or the exception. */
    static String attempt(String what, String host, int port) {
        try {
            switch (what) {
                case "connect" -> new Socket(host, port).close();
                case "connect later" -> {
                    try (var channel = AsynchronousSocketChannel.open()) {
                        channel.connect(new InetSocketAddress(host, port)).get();
                    }
                }
                case "listen" -> new ServerSocket(port, 1, host.isEmpty() ? null : InetAddress.getByName(host)).close();
                case "send" -> {
                    try (var socket = new DatagramSocket(0, HERE)) {
                        socket.send(new DatagramPacket(new byte[1], 1, InetAddress.getByName(host), port));
                    }
                }
                case "join" -> {
                    try (var channel = DatagramChannel.open(StandardProtocolFamily.INET).bind(new InetSocketAddress(HERE, 0))) {
                        channel.join(InetAddress.getByName(host), NetworkInterface.getByInetAddress(HERE));
                    }
                }
                case "reach" -> InetAddress.getByName(host).isReachable(1000);
                case "unix connect" -> SocketChannel.open(UnixDomainSocketAddress.of(host)).close();
                case "unix listen" -> kept.add(ServerSocketChannel.open(StandardProtocolFamily.UNIX).bind(UnixDomainSocketAddress.of(host)));
                case "interfaces" -> NetworkInterface.getNetworkInterfaces();
                case "look up" -> { return InetAddress.getByName(host).getHostAddress(); }
                case "own name" -> { return InetAddress.getLocalHost().getHostAddress(); }
                case "name of" -> { return InetAddress.getByName(host).getHostName(); }
                default -> throw new AssertionError(what);
            }
            return "ok";
        } catch (IOException | ExecutionException | InterruptedException e) {
            return e.toString();
        }
    }

    static int listen() throws IOException {
        ServerSocket server = new ServerSocket(0, 50, HERE);
        kept.add(server);
        return server.getLocalPort();
    }

    static DatagramSocket datagrams;

    static int openDatagrams() throws IOException {
        datagrams = DatagramChannel.open().bind(new InetSocketAddress(HERE, 0)).socket();
        return datagrams.getLocalPort();
    }

    static void send(int port, String text) throws IOException {
        datagrams.send(new DatagramPacket(text.getBytes(), text.length(), HERE, port));
    }

    static String receive() throws IOException {
        DatagramPacket packet = new DatagramPacket(new byte[20], 20);
        datagrams.receive(packet);
        return new String(packet.getData()).trim();
    }

    static void connectDatagrams(int port) {
        datagrams.connect(HERE, port);
    }

    static String read() throws IOException {
        ByteBuffer buffer = ByteBuffer.allocate(20);
        return new String(buffer.array(), 0, datagrams.getChannel().read(buffer));
    }

    static Socket connected() throws IOException {
        ServerSocket server = new ServerSocket(0, 1, HERE);
        kept.add(server);
        return new Socket(HERE, server.getLocalPort());
    }

    static SocketChannel fullChannel() throws IOException {
        SocketChannel channel = SocketChannel.open(new InetSocketAddress(HERE, listen()));
        channel.configureBlocking(false);
        while (channel.write(ByteBuffer.allocate(1 << 16)) > 0) {}
        channel.configureBlocking(true);
        return channel;
    }

    /** Never returns. */
    static void stall(String how, String folder) throws Exception {
        running = true;
        switch (how) {
            case "accept" -> new ServerSocket(0, 1, HERE).accept();
            case "read" -> connected().getInputStream().read();
            case "timed read" -> {
                Socket socket = connected();
                socket.setSoTimeout(Integer.MAX_VALUE);
                socket.getInputStream().read();
            }
            case "write" -> { for (OutputStream out = connected().getOutputStream();;) out.write(new byte[1 << 20]); }
            case "connect" -> { for (int port = connected().getPort();;) kept.add(new Socket(HERE, port)); }
            case "receive" -> new DatagramSocket(0, HERE).receive(new DatagramPacket(new byte[1], 1));
            case "select" -> Selector.open().select();
            case "asynchronous" -> AsynchronousServerSocketChannel.open().bind(new InetSocketAddress(HERE, 0)).accept().get();
            case "linger" -> fullChannel().setOption(StandardSocketOptions.SO_LINGER, 60_000).close();
            case "transfer" -> {
                FileChannel file = FileChannel.open(Path.of(System.getProperty("java.home"), "lib", "modules"));
                for (SocketChannel target = fullChannel();;) file.transferTo(0, file.size(), target);
            }
            case "unix connect" -> {
                var address = UnixDomainSocketAddress.of(folder + "/socket");
                for (kept.add(ServerSocketChannel.open(StandardProtocolFamily.UNIX).bind(address, 1));;) kept.add(SocketChannel.open(address));
            }
            case "look up" -> InetAddress.getByName("slow.test");
            default -> throw new AssertionError(how);
        }
    }

    static String interruptLookUp() throws Exception {
        FutureTask<String> task = new FutureTask<>(() -> attempt("look up", "slow.test", 0) + " " + Thread.interrupted());
        Thread thread = new Thread(task);
        thread.start();
        thread.interrupt();
        return task.get();
    }

    static boolean interruptLingering() throws Exception {
        SocketChannel channel = fullChannel().setOption(StandardSocketOptions.SO_LINGER, 60_000);
        FutureTask<Boolean> task = new FutureTask<>(() -> { channel.close(); return Thread.interrupted(); });
        Thread thread = new Thread(task);
        thread.start();
        thread.interrupt();
        return task.get();
    }

    static boolean closeUnderWriter() throws Exception {
        SocketChannel channel = fullChannel().setOption(StandardSocketOptions.SO_LINGER, 60_000);
        Thread writer = new Thread(new FutureTask<>(() -> { for (;;) channel.write(ByteBuffer.allocate(1 << 24)); }));
        writer.start();
        for (StackTraceElement[] trace = {}; trace.length == 0 || !trace[0].getMethodName().equals("write0"); Thread.sleep(5))
            trace = writer.getStackTrace();
        channel.close();
        writer.join();
        return channel.isOpen();
    }

    static String writeToClosedPeer(String how) throws IOException {
        try (var server = ServerSocketChannel.open().bind(new InetSocketAddress(HERE, 0));
                var channel = SocketChannel.open(server.getLocalAddress());
                var file = FileChannel.open(Path.of(System.getProperty("java.home"), "release"))) {
            server.accept().close();
            String last = "";
            while (!last.contains("Broken pipe")) {
                try {
                    switch (how) {
                        case "write" -> channel.write(ByteBuffer.allocate(1));
                        case "gather" -> channel.write(new ByteBuffer[] {ByteBuffer.allocate(1), ByteBuffer.allocate(1)});
                        case "urgent" -> channel.socket().sendUrgentData(1);
                        default -> file.transferTo(0, 1, channel);
                    }
                } catch (IOException e) {
                    last = e.getMessage();
                }
            }
            return last;
        }
    }

    static void hoard() throws IOException {
        for (;;) kept.add(SocketChannel.open());
    }

    static void drop(int count) throws IOException {
        for (int i = 0; i < count; i++) new Socket().setTcpNoDelay(true);
    }
}
