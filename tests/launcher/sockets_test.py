"""Sockets whose other end is not Java: inherited ones, and peers that misbehave."""

import os
import resource
import socket
import struct
import subprocess
import time
from collections.abc import Callable

from harness.launcher import SECONDS, LauncherTest
from harness.process import SANITIZER_OPTIONS, demi_path

INHERITING = """
import java.net.*; import java.nio.*; import java.nio.channels.*;
public class Inheriting {
    public static void main(String[] args) throws Exception {
        Channel channel = System.inheritedChannel();
        ByteBuffer buffer = ByteBuffer.allocate(100);
        if (channel instanceof DatagramChannel datagrams) {
            SocketAddress sender = datagrams.receive(buffer);
            datagrams.send(buffer.put("!".getBytes()).flip(), sender);
            return;
        }
        if (channel instanceof ServerSocketChannel server) channel = server.accept();
        try (SocketChannel stream = (SocketChannel) channel) {
            stream.read(buffer);
            stream.write(buffer.put("!".getBytes()).flip());
        }
        Thread.sleep(Long.MAX_VALUE);
    }
}
"""

# Echoes with a thread for each connection, or with a selector. It prints its port.
ECHOING = """
import java.io.*; import java.net.*; import java.nio.*; import java.nio.channels.*;
public class Echoing {
    public static void main(String[] args) throws Exception {
        var server = ServerSocketChannel.open().bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 4096);
        Selector selector = Selector.open();
        System.out.println(server.socket().getLocalPort());
        while (args[0].equals("threads")) {
            SocketChannel peer = server.accept();
            new Thread(() -> { while (echo(peer)) {} }).start();
        }
        server.configureBlocking(false).register(selector, SelectionKey.OP_ACCEPT);
        for (;; selector.selectedKeys().clear()) {
            selector.select();
            for (SelectionKey key : selector.selectedKeys()) {
                if (key.channel() instanceof SocketChannel peer) echo(peer);
                else server.accept().configureBlocking(false).register(selector, SelectionKey.OP_READ);
            }
        }
    }

    static boolean echo(SocketChannel peer) {
        ByteBuffer buffer = ByteBuffer.allocate(100);
        try {
            if (peer.read(buffer) >= 0) return peer.write(buffer.flip()) >= 0;
        } catch (IOException expected) {
        }
        try { peer.close(); } catch (IOException e) { throw new AssertionError(e); }
        return false;
    }
}
"""

LOOPBACK = ("127.0.0.1", 0)


class Sockets(LauncherTest):
    def start(self, *arguments: str, stdin: int | None = None, descriptors: int = 0) -> subprocess.Popen[bytes]:
        """A socket as `stdin` is standard output too, as inetd has it."""
        limit = ["prlimit", f"--nofile={descriptors}"] if descriptors else []
        child = self.enterContext(
            subprocess.Popen(
                [*limit, demi_path(), *arguments],
                cwd=self.folder,
                stdin=stdin,
                stdout=stdin or subprocess.PIPE,
                env={**SANITIZER_OPTIONS, **os.environ},
            )
        )
        self.addCleanup(child.kill)
        return child

    def assert_soon(self, condition: Callable[[], bool]) -> None:
        deadline = time.monotonic() + SECONDS
        while not condition():
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.02)

    def assert_answers_and_closes(self, peer: socket.socket) -> None:
        with peer:
            peer.settimeout(SECONDS)
            peer.sendall(b"hello")
            self.assertEqual(peer.recv(100), b"hello!")
            self.assertEqual(peer.recv(100), b"")

    def test_inherited_connection(self) -> None:
        self.compile("Inheriting", INHERITING)
        with socket.create_server(LOOPBACK) as server:
            over_tcp = socket.create_connection(server.getsockname()), server.accept()[0]
        for peer, inherited in (over_tcp, socket.socketpair()):
            with inherited:
                self.start("Inheriting", stdin=inherited.fileno())
            self.assert_answers_and_closes(peer)

    def test_inherited_listener(self) -> None:
        self.compile("Inheriting", INHERITING)
        with socket.create_server(LOOPBACK) as server:
            self.start("Inheriting", stdin=server.fileno())
            self.assert_answers_and_closes(socket.create_connection(server.getsockname()))

    def test_inherited_datagrams(self) -> None:
        self.compile("Inheriting", INHERITING)
        with socket.socket(type=socket.SOCK_DGRAM) as inherited, socket.socket(type=socket.SOCK_DGRAM) as peer:
            inherited.bind(LOOPBACK)
            peer.settimeout(SECONDS)
            peer.connect(inherited.getsockname())
            peer.send(b"hello")
            self.start("Inheriting", stdin=inherited.fileno())
            self.assertEqual(peer.recv(100), b"hello!")

    def flood(self, style: str, count: int, descriptors: int) -> None:
        """All connections are open at once. Then they end in turn by a reset, half a close, and a close."""
        self.compile("Echoing", ECHOING)
        server = self.start("Echoing", style, descriptors=descriptors)
        assert server.stdout is not None
        address = ("127.0.0.1", int(server.stdout.readline()))

        def open_descriptors() -> int:
            return len(os.listdir(f"/proc/{server.pid}/fd"))

        def echoes(peer: socket.socket) -> bool:
            peer.sendall(b"x")
            return peer.recv(1) == b"x"

        peers = []
        for _ in range(count):
            peers.append(self.enterContext(socket.create_connection(address, SECONDS)))
            self.assertTrue(echoes(peers[-1]))
        at_peak = open_descriptors()
        for index, peer in enumerate(peers):
            if index % 3 == 0:
                peer.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
                peer.sendall(b"unread")
                peer.close()
            elif index % 3 == 1:
                peer.shutdown(socket.SHUT_WR)
            else:
                peer.close()
        # A selector that waits long borrows one more.
        self.assert_soon(lambda: open_descriptors() <= at_peak - count + 1)
        with socket.create_connection(address, SECONDS) as peer:
            self.assertTrue(echoes(peer))

    def test_flood_leaks_no_descriptor(self) -> None:
        most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
        resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
        self.flood("selector", min(10_000, most - 100), most)

    def test_waiting_readers_need_no_descriptors_but_their_own(self) -> None:
        self.flood("threads", 200, 220)

    def test_the_older_implementations_can_be_asked_for(self) -> None:
        self.compile(
            "Older",
            """import java.net.*; public class Older { public static void main(String[] args) throws Exception {
                InetAddress here = InetAddress.getLoopbackAddress();
                ServerSocket server = new ServerSocket(0, 1, here);
                new Socket(here, server.getLocalPort()).getOutputStream().write(7);
                System.out.println(server.accept().getInputStream().read());
                System.out.println(new DatagramSocket(0, here).isBound());
            } }""",
        )
        self.same_as_hotspot("-Djdk.net.usePlainSocketImpl", "-Djdk.net.usePlainDatagramSocketImpl", "Older")
