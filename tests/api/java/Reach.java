import static java.nio.file.StandardOpenOption.*;

import java.io.*;
import java.nio.ByteBuffer;
import java.nio.channels.*;
import java.nio.file.*;
import java.nio.file.attribute.*;
import java.util.*;
import java.util.zip.Deflater;

/** The ways in which Java code gets at files and at the process. */
public class Reach {
    static final List<Object> kept = new ArrayList<>();

    /** Makes inside/ for the class path, and beside it what must stay out of reach. */
    static String makeFolder() throws IOException {
        Path root = Files.createTempDirectory("grants").toRealPath();
        for (String name : List.of("inside", "inside2", "outside")) {
            Files.writeString(Files.createDirectory(root.resolve(name)).resolve("file"), name);
        }
        Files.createSymbolicLink(root.resolve("inside/out"), Path.of("../outside"));
        Files.createSymbolicLink(root.resolve("inside/in"), Path.of("file"));
        return root.toString();
    }

    static void removeFolder(String root) throws IOException {
        for (Path path : Files.walk(Path.of(root)).sorted(Comparator.reverseOrder()).toList()) Files.delete(path);
    }

    static String attempt(String what, String name) {
        try {
            return String.valueOf(perform(what, new File(name), Path.of(name)));
        } catch (Exception e) {
            return e.toString();
        }
    }

    static Object perform(String what, File file, Path path) throws Exception {
        return switch (what) {
            case "stream" -> {
                try (InputStream in = new FileInputStream(file)) {
                    yield new String(in.readAllBytes());
                }
            }
            case "channel" -> Files.readString(path);
            case "relative" -> {
                var folder = (SecureDirectoryStream<Path>) Files.newDirectoryStream(path);
                yield folder.newByteChannel(Path.of("../outside/file"), Set.of(READ)).size();
            }
            case "size" -> Files.size(path);
            case "exists" -> file.exists() || Files.exists(path) || file.list() != null;
            case "write" -> new FileOutputStream(file, true);
            case "update" -> new RandomAccessFile(file, "rw");
            case "create" -> Files.createDirectory(Path.of(path + ".new"));
            case "delete" -> file.delete();
            case "move" -> Files.move(path, Path.of(path + ".moved"));
            case "link" -> Files.createSymbolicLink(Path.of(path + ".link"), path);
            case "mode" -> Files.setPosixFilePermissions(path, Set.of());
            case "time" -> Files.setLastModifiedTime(path, FileTime.fromMillis(0));
            case "attribute" -> Files.setAttribute(path, "user:name", new byte[1]);
            case "map" -> FileChannel.open(path).map(FileChannel.MapMode.READ_ONLY, 0, 1).get();
            case "jdk" -> UUID.randomUUID().version() + " " + java.time.ZoneId.of("Asia/Tokyo").getRules().isFixedOffset();
            case "variables" -> System.getenv().size();
            case "command" -> ProcessHandle.current().info();
            case "parent" -> ProcessHandle.current().parent();
            default -> throw new AssertionError(what);
        };
    }

    static void print() throws IOException {
        System.out.print("stream ");
        System.out.flush();
        new FileOutputStream(FileDescriptor.out).getChannel().write(ByteBuffer.wrap("channel".getBytes()));
        System.err.println("error");
    }

    /** Returns once a thread is on its way to waiting for ever on a pipe. */
    static void holdEverything(String name) throws IOException {
        Path path = Path.of(name);
        Pipe pipe = Pipe.open();
        Collections.addAll(kept, new FileInputStream(name), Files.newDirectoryStream(path.getParent()), pipe, Selector.open(),
                FileChannel.open(path).map(FileChannel.MapMode.READ_ONLY, 0, 1), path.getFileSystem().newWatchService(), new Deflater());
        new Thread(() -> {
            try {
                pipe.source().read(ByteBuffer.allocate(1));
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }).start();
    }

    static int countDescriptors() {
        return new File("/proc/self/fd").list().length;
    }
}
