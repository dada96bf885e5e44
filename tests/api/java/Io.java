import static java.nio.file.StandardOpenOption.*;

import java.io.*;
import java.nio.ByteBuffer;
import java.nio.channels.*;
import java.nio.file.*;
import java.util.*;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.zip.*;

/** The guest of io_test.cpp. */
public class Io {
    static final List<Object> kept = new ArrayList<>();
    static final AtomicInteger bytesRead = new AtomicInteger();
    static volatile boolean running;

    static Object make(String what, String folder) throws IOException {
        return switch (what) {
            case "deflater" -> new Deflater();
            case "inflater" -> new Inflater();
            case "stream" -> new FileInputStream("/dev/null");
            case "channel" -> FileChannel.open(Path.of("/dev/null"));
            case "pipe" -> Pipe.open();
            case "selector" -> Selector.open();
            case "folder" -> Files.newDirectoryStream(Path.of(folder));
            case "mapping" -> {
                try (FileChannel file = FileChannel.open(Path.of(folder, "mapped"), CREATE, READ, WRITE)) {
                    yield file.map(FileChannel.MapMode.PRIVATE, 0, 1 << 20);
                }
            }
            default -> throw new IllegalArgumentException(what);
        };
    }

    static void drop(String what, String folder, int count) throws IOException {
        for (int i = 0; i < count; i++) make(what, folder);
    }

    static void hoard(String what, String folder) throws IOException {
        while (kept.size() < 900) kept.add(make(what, folder));
    }

    static int keptCount() { return kept.size(); }

    static int fillDirectMemoryAndInflate(int bytes) throws IOException {
        kept.add(ByteBuffer.allocateDirect(bytes));
        ByteArrayOutputStream packed = new ByteArrayOutputStream();
        try (OutputStream out = new GZIPOutputStream(packed)) { out.write(new byte[1000]); }
        return new GZIPInputStream(new ByteArrayInputStream(packed.toByteArray())).readAllBytes().length;
    }

    /** Each folder is watched until it is deleted. */
    static void watchInTurn(String folder, int count) throws IOException, InterruptedException {
        try (WatchService service = FileSystems.getDefault().newWatchService()) {
            for (int i = 0; i < count; i++) {
                Path watched = Files.createDirectory(Path.of(folder, "watched"));
                watched.register(service, StandardWatchEventKinds.ENTRY_CREATE);
                Files.delete(watched);
                service.take();
            }
        }
    }

    /** None of these ends by itself within minutes. */
    static void stall(String how, String path) throws Exception {
        switch (how) {
            case "read pipe" -> {
                Pipe pipe = Pipe.open();
                try {
                    hoard("stream", path);
                } catch (IOException expected) {
                    running = true;
                }
                pipe.source().read(ByteBuffer.allocate(1));
            }
            case "deflate" -> {
                byte[] input = new byte[100_000_000];
                new Random(1).nextBytes(input);
                for (int i = 0; i < input.length; i++) input[i] &= 1;
                Deflater deflater = new Deflater(9);
                byte[] output = new byte[input.length / 4];
                deflater.setInput(input);
                running = true;
                deflater.deflate(output);
            }
            default -> {
                running = true;
                switch (how) {
                    case "open for reading" -> new FileInputStream(path);
                    case "open for writing" -> Files.newOutputStream(Path.of(path));
                    default -> new FileOutputStream(FileDescriptor.out).write(new byte[10_000_000]);
                }
            }
        }
    }

    static void startReaders(int count) {
        for (int i = 0; i < count; i++) {
            new Thread(() -> {
                try {
                    for (InputStream in = new FileInputStream(FileDescriptor.in); in.read() >= 0; ) bytesRead.incrementAndGet();
                } catch (IOException e) {
                    throw new UncheckedIOException(e);
                }
            }).start();
        }
    }

    static int countRead() { return bytesRead.get(); }

    static String closeUnderReader(String path) throws Exception {
        try (RandomAccessFile pipe = new RandomAccessFile(path, "rw")) {
            new Thread(() -> {
                try {
                    Thread.sleep(50);
                    pipe.close();
                } catch (InterruptedException | IOException e) {
                    throw new IllegalStateException(e);
                }
            }).start();
            return "read " + pipe.read();
        } catch (IOException e) {
            return "closed";
        }
    }

    static int select(int millis) throws IOException {
        try (Selector selector = Selector.open()) { return selector.select(millis); }
    }

    static void grow(String how, String folder) throws IOException {
        int far = 2 << 20;
        try (RandomAccessFile file = new RandomAccessFile(folder + "/grown", "rw")) {
            file.setLength(0);
            switch (how) {
                case "write" -> file.write(new byte[far]);
                case "write at" -> file.getChannel().write(ByteBuffer.allocate(1), far);
                case "set length" -> file.setLength(far);
                case "map" -> file.getChannel().map(FileChannel.MapMode.READ_WRITE, 0, far);
                case "transfer" -> FileChannel.open(Path.of(folder, "large")).transferTo(0, 9, file.getChannel().position(far));
                default -> Files.copy(Path.of(folder, "large"), Path.of(folder, "copy"));
            }
        }
    }

    static void print() throws IOException { new FileOutputStream(FileDescriptor.out).write('x'); }

    static void closeOutput() { System.out.close(); }

    static String useFiles(String folder) throws IOException {
        Path first = Files.writeString(Path.of(folder, "first"), "hello"), second = Path.of(folder, "second");
        try (FileChannel from = FileChannel.open(first); FileChannel to = FileChannel.open(second, CREATE, WRITE)) {
            from.transferTo(1, 9, to);
        }
        Path third = Files.copy(second, Path.of(folder, "third"));
        boolean isDated = Files.getLastModifiedTime(third).toMillis() == third.toFile().lastModified();
        return Files.readString(third) + Files.size(third) + Files.isSameFile(second, third) + isDated + (char) System.in.read();
    }

    static String pathWithNul(String path) {
        return String.valueOf(new File(path + "\0.txt") {
            @Override public String getPath() { return path; }
        }.exists());
    }

    static void printByte() throws IOException { new FileOutputStream(FileDescriptor.out).write('x'); }

    static volatile OutputStream doomed;

    static native void afterClosing();

    /** The files are open only for reading, so every write should fail. */
    static void closeUnderWriters(boolean usesChannel, int rounds) throws Exception {
        doomed = OutputStream.nullOutputStream();
        List<Thread> writers = new ArrayList<>();
        for (int i = 0; i < 4; i++) {
            writers.add(new Thread(() -> {
                byte[] bytes = new byte[8000];
                for (OutputStream out; (out = doomed) != null;) {
                    try {
                        out.write(bytes);
                    } catch (IOException expected) { }
                }
            }));
        }
        writers.forEach(Thread::start);
        for (int round = 0; round < rounds; round++) {
            try (FileInputStream in = new FileInputStream("/dev/urandom")) {
                // Closing the descriptor would otherwise close the channel first, which waits for its users.
                FileOutputStream out = new FileOutputStream(in.getFD()) {
                    @Override public void close() {}
                };
                doomed = usesChannel ? Channels.newOutputStream(out.getChannel()) : out;
                LockSupport.parkNanos(50_000);
                // The pause stops writers that are about to make their system call.
                Thread.getAllStackTraces();
            }
            afterClosing();
        }
        doomed = null;
        for (Thread writer : writers) writer.join();
    }
}
