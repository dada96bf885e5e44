// flags: -Djdk.net.hosts.file=/dev/null
import static java.net.StandardSocketOptions.*;
import static jdk.net.ExtendedSocketOptions.*;

import java.io.*;
import java.net.*;
import java.nio.ByteBuffer;
import java.nio.channels.*;
import java.nio.file.*;
import java.util.*;
import java.util.concurrent.*;

/** The corners of sockets, where an answer is easily a little different from HotSpot's. */
public class SocketEdges {
    static final InetAddress HERE = InetAddress.getLoopbackAddress();
    static final InetSocketAddress ANY_PORT = new InetSocketAddress(HERE, 0);

    interface Action { void run() throws Exception; }

    static void show(String what, Callable<Object> value) {
        try {
            System.out.println(what + " = " + value.call());
        } catch (Exception e) {
            System.out.println(what + " ! " + e);
        }
    }

    /** What `blocked` ends with, when `wake` is done to it while it waits in a native method. */
    static Object woken(Callable<Object> blocked, java.util.function.Function<Thread, Action> wake) throws Exception {
        FutureTask<Object> task = new FutureTask<>(blocked);
        Thread thread = new Thread(task);
        thread.start();
        for (int inNative = 0; inNative < 5 && !task.isDone(); Thread.sleep(5)) {
            StackTraceElement[] trace = thread.getStackTrace();
            inNative = trace.length > 0 && trace[0].isNativeMethod() ? inNative + 1 : 0;
        }
        wake.apply(thread).run();
        try {
            return task.get();
        } catch (ExecutionException e) {
            return e.getCause();
        }
    }

    record Pair(SocketChannel near, SocketChannel far) implements Closeable {
        static Pair of(SocketAddress address) throws IOException {
            boolean isUnix = address instanceof UnixDomainSocketAddress;
            try (var server = isUnix ? ServerSocketChannel.open(StandardProtocolFamily.UNIX) : ServerSocketChannel.open()) {
                SocketChannel near = SocketChannel.open(server.bind(address).getLocalAddress());
                if (address instanceof UnixDomainSocketAddress unix) Files.delete(unix.getPath());
                return new Pair(near, server.accept());
            }
        }

        public void close() throws IOException {
            near.close();
            far.close();
        }
    }

    static long fill(SocketChannel channel) throws IOException {
        channel.configureBlocking(false);
        long total = 0;
        for (int count; (count = channel.write(ByteBuffer.allocate(65536))) > 0;) total += count;
        channel.configureBlocking(true);
        return total;
    }

    static Object writeForEver(SocketChannel channel) throws IOException {
        for (;;) channel.write(ByteBuffer.allocate(1 << 20));
    }

    static void wakeUps(String kind, SocketAddress address) throws Exception {
        try (Pair p = Pair.of(address)) {
            show(kind + " read, closed", () -> woken(() -> p.near.read(ByteBuffer.allocate(1)), t -> p.near::close));
            show(kind + " its peer", () -> p.far.read(ByteBuffer.allocate(1)));
        }
        try (Pair p = Pair.of(address)) {
            show(kind + " read, interrupted", () -> woken(() -> p.near.read(ByteBuffer.allocate(1)), t -> t::interrupt));
        }
        try (Pair p = Pair.of(address)) {
            show(kind + " read, input shut", () -> woken(() -> p.near.read(ByteBuffer.allocate(1)), t -> p.near::shutdownInput));
            show(kind + " still writes", () -> p.near.write(ByteBuffer.allocate(3)) + " " + p.far.read(ByteBuffer.allocate(9)));
        }
        try (Pair p = Pair.of(address)) {
            show(kind + " write, closed", () -> woken(() -> writeForEver(p.near), t -> p.near::close) instanceof ClosedChannelException);
        }
        try (Pair p = Pair.of(address)) {
            fill(p.near);
            show(kind + " write, output shut", () -> woken(() -> writeForEver(p.near), t -> p.near::shutdownOutput) instanceof ClosedChannelException);
            show(kind + " still reads", () -> p.far.write(ByteBuffer.allocate(3)) + " " + p.near.read(ByteBuffer.allocate(9)));
        }
        try (Pair p = Pair.of(address)) {
            show(kind + " write, peer gone", () -> woken(() -> writeForEver(p.near), t -> p.far::close) instanceof IOException);
            show(kind + " and again", () -> writeForEver(p.near));
        }
    }

    static void blockedWriters() throws Exception {
        ByteBuffer much = ByteBuffer.allocateDirect(32 << 20);
        try (Pair p = Pair.of(ANY_PORT)) {
            // The peer makes room, but too little for poll to report it.
            show("a writer does not go on", () -> woken(() -> p.near.write(much) > 0, t -> () -> {
                p.far.socket().getInputStream().readNBytes(300_000);
                Thread.sleep(300);
                p.near.close();
            }));
        }
        try (Pair p = Pair.of(ANY_PORT)) {
            // A read with a timeout makes the socket non-blocking for a while, so the writer waits in Net.poll.
            fill(p.near);
            Thread.sleep(300);
            fill(p.near);
            p.near.socket().setSoTimeout(600_000);
            show("a writer beside a timed read", () -> woken(() -> p.near.socket().getInputStream().read(), reader -> () ->
                    System.out.println(woken(() -> writeForEver(p.near), writer -> () -> {
                        p.far.write(ByteBuffer.allocate(1));
                        reader.join();
                        p.near.close();
                    }) instanceof ClosedChannelException)));
        }
        try (Pair p = Pair.of(ANY_PORT)) {
            show("a write is cut short", () -> woken(() -> p.near.write(much.clear()) > 0, t -> () -> {
                p.far.read(ByteBuffer.allocate(1));
                Thread.sleep(300);
                p.far.close();
            }));
            show("and leaves the reset to the next call", () -> p.near.read(ByteBuffer.allocate(1)));
        }
    }

    static void listeners() throws Exception {
        ServerSocket server = new ServerSocket(0, 1, HERE);
        SocketAddress address = server.getLocalSocketAddress();
        show("accept, closed", () -> woken(server::accept, t -> server::close));
        show("connect afterwards", () -> SocketChannel.open(address));
        try (ServerSocket again = new ServerSocket(); Socket client = new Socket()) {
            again.bind(address);
            client.connect(address);
            Socket accepted = again.accept();
            show("an interrupt leaves a Socket alone", () -> woken(() -> accepted.getInputStream().read(), t -> () -> {
                t.interrupt();
                Thread.sleep(30);
                client.getOutputStream().write(7);
            }));
            client.sendUrgentData(9);
            client.getOutputStream().write(8);
            show("urgent data is dropped", () -> accepted.getInputStream().read());
            accepted.setOOBInline(true);
            client.sendUrgentData(9);
            show("or is in line", () -> accepted.getInputStream().read());
            accepted.setSoLinger(true, 0);
            accepted.close();
            show("reset", () -> client.getInputStream().read());
        }
        show("a foreign address", () -> new ServerSocket(0, 1, InetAddress.getByName("203.0.113.9")));
    }

    static void lingering() throws Exception {
        try (Pair p = Pair.of(ANY_PORT)) {
            show("linger", () -> p.near.getOption(SO_LINGER) + " " + p.near.setOption(SO_LINGER, 600).getOption(SO_LINGER));
            long sent = fill(p.near);
            FutureTask<Object> closing = new FutureTask<>(() -> { p.near.close(); return "closed"; });
            new Thread(closing).start();
            show("close waits", () -> closing.get(100, TimeUnit.MILLISECONDS));
            long got = 0;
            while (got < sent) got += p.far.read(ByteBuffer.allocate(1 << 20));
            show("until all is taken", closing::get);
        }
        try (Pair p = Pair.of(ANY_PORT)) {
            fill(p.near.setOption(SO_LINGER, 600));
            p.far.write(ByteBuffer.allocate(2));
            p.near.read(ByteBuffer.allocate(1));
            show("but not with unread input", () -> { p.near.close(); return "closed"; });
        }
    }

    static <T> void option(NetworkChannel channel, SocketOption<T> name, T value) {
        show(name.name(), () -> channel.setOption(name, value).getOption(name));
    }

    static void options() throws Exception {
        for (var family : List.of(StandardProtocolFamily.INET, StandardProtocolFamily.INET6)) {
            try (var stream = SocketChannel.open(family); var datagrams = DatagramChannel.open(family)) {
                for (NetworkChannel channel : List.of(stream, datagrams)) {
                    System.out.println(new TreeSet<>(channel.supportedOptions().stream().map(SocketOption::name).toList()));
                    for (int size : new int[] {0, 1, 5000, 40000}) {
                        option(channel, SO_RCVBUF, size);
                        option(channel, SO_SNDBUF, size);
                    }
                    option(channel, IP_TOS, 0x2f);
                    option(channel, SO_REUSEPORT, true);
                    show("napi", () -> channel.getOption(SO_INCOMING_NAPI_ID));
                }
                option(stream, TCP_KEEPIDLE, 70);
                option(stream, TCP_KEEPINTERVAL, 7);
                option(stream, TCP_KEEPCOUNT, 3);
                option(stream, TCP_QUICKACK, false);
                show("out of range", () -> { try { return stream.setOption(TCP_KEEPCOUNT, 1000); } catch (SocketException e) { return "refused"; } });
                show("hops", () -> datagrams.getOption(IP_MULTICAST_TTL) + " " + datagrams.getOption(IP_MULTICAST_LOOP));
                option(datagrams, IP_MULTICAST_TTL, 0);
                option(datagrams, IP_MULTICAST_LOOP, false);
                option(datagrams, SO_BROADCAST, true);
                option(datagrams, IP_MULTICAST_IF, NetworkInterface.getByInetAddress(HERE));
            } catch (UnsupportedOperationException e) {
                System.out.println(e);
            }
        }
    }

    static void datagrams() throws Exception {
        try (var a = DatagramChannel.open().bind(ANY_PORT); var b = DatagramChannel.open().bind(ANY_PORT)) {
            a.send(ByteBuffer.allocate(0), b.getLocalAddress());
            show("an empty one", () -> b.receive(ByteBuffer.allocate(4)).equals(a.getLocalAddress()));
            show("too long", () -> a.send(ByteBuffer.allocate(70_000), b.getLocalAddress()));
            SocketAddress before = a.getLocalAddress();
            b.connect(before);
            a.send(ByteBuffer.allocate(0), b.getLocalAddress());
            show("reading an empty one", () -> b.read(ByteBuffer.allocate(4)));
            a.connect(b.getLocalAddress());
            a.write(new ByteBuffer[] {ByteBuffer.allocate(3), ByteBuffer.allocate(4)});
            show("scattered and cut", () -> b.read(new ByteBuffer[] {ByteBuffer.allocate(2), ByteBuffer.allocate(3)}));
            show("receive, closed", () -> woken(() -> b.receive(ByteBuffer.allocate(1)), t -> b::close));
            a.write(ByteBuffer.allocate(1));
            show("nobody there", () -> a.read(ByteBuffer.allocate(1)));
            a.write(ByteBuffer.allocate(1));
            show("keeps its port", () -> a.disconnect().getLocalAddress().equals(before));
            try (var c = DatagramChannel.open().bind(ANY_PORT)) {
                c.send(ByteBuffer.allocate(5), before);
                a.connect(c.getLocalAddress());
                c.send(ByteBuffer.allocate(2), before);
                show("connecting discards an old error and what came before", () -> a.read(ByteBuffer.allocate(9)));
            }
        }
        NetworkInterface loopback = NetworkInterface.getByInetAddress(HERE);
        InetAddress group = InetAddress.getByName("239.255.77.1");
        try (var member = DatagramChannel.open(StandardProtocolFamily.INET).bind(new InetSocketAddress(group, 0));
                var sender = DatagramChannel.open(StandardProtocolFamily.INET).bind(ANY_PORT)) {
            sender.setOption(IP_MULTICAST_IF, loopback).setOption(IP_MULTICAST_TTL, 0);
            member.socket().setSoTimeout(100);
            Callable<Object> hears = () -> {
                sender.send(ByteBuffer.allocate(2), member.getLocalAddress());
                member.socket().receive(new DatagramPacket(new byte[2], 2));
                return true;
            };
            MembershipKey key = member.join(group, loopback);
            show("a member hears", hears);
            key.block(HERE);
            show("blocked", hears);
            key.unblock(HERE);
            show("unblocked", hears);
            key.drop();
            show("left", hears);
            member.join(group, loopback, HERE);
            show("one source", hears);
        }
    }

    static void unixDomain() throws Exception {
        show("too long", () -> SocketChannel.open(UnixDomainSocketAddress.of("x".repeat(200))));
        show("absent", () -> SocketChannel.open(UnixDomainSocketAddress.of("absent")));
        var address = UnixDomainSocketAddress.of("queue");
        try (var server = ServerSocketChannel.open(StandardProtocolFamily.UNIX).bind(address, 1);
                var first = SocketChannel.open(address); var second = SocketChannel.open(address)) {
            show("taken", () -> ServerSocketChannel.open(StandardProtocolFamily.UNIX).bind(address));
            show("ends", () -> first.getLocalAddress() + "|" + first.getRemoteAddress());
            show("peer", () -> first.getOption(SO_PEERCRED).user().getName().equals(System.getProperty("user.name")));
            show("full, interrupted", () -> woken(() -> SocketChannel.open(address), t -> t::interrupt));
            show("full, then room", () -> woken(() -> SocketChannel.open(address).isConnected(), t -> server::accept));
        }
    }

    static void transfers() throws Exception {
        byte[] content = new byte[12 << 20];
        for (int i = 0; i < content.length; i += 4093) content[i] = (byte) i;
        try (var file = FileChannel.open(Files.write(Path.of("content"), content)); Pair p = Pair.of(ANY_PORT)) {
            var reading = new FutureTask<>(() -> p.far.socket().getInputStream().readNBytes(content.length));
            new Thread(reading).start();
            show("transferTo", () -> file.transferTo(0, content.length, p.near) + " " + Arrays.equals(reading.get(), content));
            fill(p.near);
            p.near.configureBlocking(false);
            show("without blocking", () -> file.transferTo(0, content.length, p.near) < content.length);
            p.near.configureBlocking(true);
            show("interrupted", () -> woken(() -> { for (;;) file.transferTo(0, content.length, p.near); }, t -> t::interrupt)
                    instanceof ClosedChannelException);
        }
    }

    static void interfaces() throws Exception {
        NetworkInterface loopback = NetworkInterface.getByName("lo");
        System.out.println(loopback.getInterfaceAddresses() + " " + Collections.list(loopback.getInetAddresses()) + " " + loopback.getMTU()
                + " " + loopback.getHardwareAddress() + " " + NetworkInterface.getByName("absent") + " " + NetworkInterface.getByIndex(9999));
        System.out.println(loopback + " " + loopback.isUp() + " " + loopback.isLoopback() + " " + loopback.isPointToPoint() + " "
                + loopback.isVirtual() + " " + loopback.equals(NetworkInterface.getByIndex(loopback.getIndex())) + " "
                + NetworkInterface.networkInterfaces().anyMatch(loopback::equals));
        for (InetAddress address : Collections.list(loopback.getInetAddresses()))
            show("reaches " + address, () -> address.isReachable(20_000) + " " + address.isReachable(loopback, 3, 20_000));
    }

    public static void main(String[] args) throws Exception {
        wakeUps("tcp", ANY_PORT);
        wakeUps("unix", UnixDomainSocketAddress.of("pair"));
        blockedWriters();
        listeners();
        lingering();
        options();
        datagrams();
        unixDomain();
        transfers();
        interfaces();
    }
}
