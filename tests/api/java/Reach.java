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

    static native int answer();

    static String attempt(String what, String name) {
        try {
            return String.valueOf(perform(what, new File(name), Path.of(name)));
        } catch (Exception | LinkageError e) {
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
            case "map privately" -> FileChannel.open(path, READ, WRITE).map(FileChannel.MapMode.PRIVATE, 0, 1).get();
            case "map for writing" -> new RandomAccessFile(file, "rw").getChannel().map(FileChannel.MapMode.READ_WRITE, 0, 1).get();
            case "zip" -> new java.util.zip.ZipFile(file).size();
            case "url" -> path.toUri().toURL().openStream().read();
            case "asynchronous" -> AsynchronousFileChannel.open(path).size();
            case "watch" -> path.getParent().register(path.getFileSystem().newWatchService(), StandardWatchEventKinds.ENTRY_CREATE);
            case "copy" -> Files.copy(path, Path.of(path + ".copy"));
            case "temporary" -> File.createTempFile("grants", null, file.getParentFile());
            case "delete on close" -> { FileChannel.open(path, READ, DELETE_ON_CLOSE).close(); yield Files.exists(path); }
            case "spawn" -> new ProcessBuilder("true").start();
            case "load" -> { System.load(file.getPath()); yield answer(); }
            case "load by name" -> { System.loadLibrary(file.getPath()); yield answer(); }
            case "rewind" -> new FileOutputStream(FileDescriptor.err).getChannel().position(0).position();
            case "skip" -> new FileInputStream(FileDescriptor.err).skip(-1);
            case "overwrite" -> new FileOutputStream(FileDescriptor.err).getChannel().write(ByteBuffer.allocate(1), 0);
            case "truncate" -> new FileOutputStream(FileDescriptor.err).getChannel().truncate(0).size();
            case "write input" -> new FileOutputStream(FileDescriptor.in).getChannel().write(ByteBuffer.allocate(1));
            case "transfer to input" -> FileChannel.open(path).transferTo(0, 1, new FileOutputStream(FileDescriptor.in).getChannel());
            case "jdk" -> UUID.randomUUID().version() + " " + java.time.ZoneId.of("Asia/Tokyo").getRules().isFixedOffset();
            case "variables" -> System.getenv().size();
            case "variable" -> System.getenv("DEMI_SECRET") + " " + new ProcessBuilder().environment().get("DEMI_SECRET");
            case "processes" -> ProcessHandle.allProcesses().count() > 0;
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
