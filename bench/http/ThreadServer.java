import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.BufferedOutputStream;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;

/** A thread for each connection, which blocks in a read between requests, as a database's client does. */
public class ThreadServer {
    static void serve(Socket peer) {
        try (peer) {
            BufferedReader in = new BufferedReader(new InputStreamReader(peer.getInputStream(), ISO_8859_1));
            OutputStream out = new BufferedOutputStream(peer.getOutputStream());
            for (String request; (request = in.readLine()) != null; out.flush()) {
                for (String header = request; header != null && !header.isEmpty();) header = in.readLine();
                byte[] body = Answer.to(request.split(" ")[1]);
                out.write(("HTTP/1.1 200 OK\r\nContent-Type: application/json\r\nContent-Length: " + body.length
                        + "\r\n\r\n").getBytes(ISO_8859_1));
                out.write(body);
            }
        } catch (IOException reset) {
            // The client does that when its time is up.
        }
    }

    public static void main(String[] args) throws IOException {
        ServerSocket server = new ServerSocket(0, 128, InetAddress.getLoopbackAddress());
        System.out.println(server.getLocalPort());
        for (;;) {
            Socket peer = server.accept();
            new Thread(() -> serve(peer)).start();
        }
    }
}
