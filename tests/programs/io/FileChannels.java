// modes: default eager collect
import static java.nio.file.StandardOpenOption.*;

import java.nio.*;
import java.nio.channels.*;
import java.nio.file.*;
import java.util.concurrent.*;

/** Channels on files and pipes, and the ways out of one that blocks. */
public class FileChannels {
    static void show(String what, Callable<Object> action) {
        try {
            System.out.println(what + ": " + action.call());
        } catch (Exception e) {
            System.out.println(what + ": " + e);
        }
    }

    static ByteBuffer bytes(String text) {
        return ByteBuffer.wrap(text.getBytes());
    }

    static void files() throws Exception {
        Path path = Path.of("file");
        try (FileChannel channel = FileChannel.open(path, CREATE, READ, WRITE); FileChannel copy = FileChannel.open(Path.of("copy"), CREATE, READ, WRITE)) {
            show("gather", () -> channel.write(new ByteBuffer[] {bytes("abc"), bytes(""), bytes("defgh")}));
            show("write at", () -> channel.write(bytes("XY"), 10) + " " + channel.position() + " " + channel.size());
            ByteBuffer[] parts = {ByteBuffer.allocateDirect(2), ByteBuffer.allocate(3)};
            show("scatter", () -> channel.position(1).read(parts) + " " + new String(parts[1].array()));
            show("read past the end", () -> channel.read(ByteBuffer.allocate(1), 99));
            show("truncate", () -> channel.truncate(4).position() + " " + channel.size());
            channel.force(true);

            MappedByteBuffer shared = channel.map(FileChannel.MapMode.READ_WRITE, 2, 5000);
            shared.put(0, (byte) 'M');
            shared.force();
            channel.map(FileChannel.MapMode.PRIVATE, 0, 4).put(0, (byte) 'P');
            show("mapped", () -> Files.readString(path).substring(0, 4) + " " + channel.size() + " " + shared.load().isLoaded());
            show("transfer", () -> channel.transferTo(1, 3, copy) + " " + copy.transferFrom(channel.position(0), 3, 2) + " " + Files.readString(Path.of("copy")));

            try (FileLock lock = channel.lock(0, 10, false); FileChannel second = FileChannel.open(path, READ)) {
                show("overlapping lock", () -> second.tryLock(5, 10, true));
                show("other region", () -> second.tryLock(10, 10, true).isShared() + " " + lock.isValid());
            }
            Pipe pipe = Pipe.open();
            show("transfer to a pipe", () -> channel.transferTo(0, 4, pipe.sink()) + " " + pipe.source().read(ByteBuffer.allocate(9)));
        }
        try (AsynchronousFileChannel channel = AsynchronousFileChannel.open(path, READ)) {
            show("asynchronous", () -> channel.read(ByteBuffer.allocate(7), 0).get());
        }
    }

    static void pipes() throws Exception {
        Pipe pipe = Pipe.open();
        FutureTask<Long> writer = new FutureTask<>(() -> {
            try (Pipe.SinkChannel sink = pipe.sink()) {
                return sink.write(ByteBuffer.allocate(300_000)) + sink.write(new ByteBuffer[] {ByteBuffer.allocate(10), ByteBuffer.allocate(90_000)});
            }
        });
        new Thread(writer).start();
        show("through a pipe", () -> Channels.newInputStream(pipe.source()).readAllBytes().length + " " + writer.get());

        Pipe broken = Pipe.open();
        broken.source().close();
        show("broken", () -> broken.sink().write(bytes("x")));

        Pipe selected = Pipe.open();
        try (Selector selector = Selector.open()) {
            selected.source().configureBlocking(false).register(selector, SelectionKey.OP_READ);
            show("nothing yet", () -> selected.source().read(ByteBuffer.allocate(1)) + " " + selector.select(1) + " " + selector.wakeup().select());
            selected.sink().configureBlocking(false);
            show("fills up", () -> selected.sink().write(ByteBuffer.allocate(2_000_000)) < 2_000_000);
            show("full", () -> selected.sink().write(ByteBuffer.allocate(4096)) + " " + selector.select());
        }
    }

    interface Release {
        void apply(Thread blocked, Pipe pipe) throws Exception;
    }

    static void release(String what, boolean writes, Release release) throws Exception {
        Pipe pipe = Pipe.open();
        ByteBuffer buffer = ByteBuffer.allocate(100_000);
        Thread blocked = new Thread(() -> show(what, () -> {
            while (true) {
                if (writes) pipe.sink().write(buffer.clear());
                else pipe.source().read(buffer);
            }
        }));
        blocked.start();
        while (!isInNative(blocked, writes ? "write0" : "read0")) Thread.sleep(1);
        System.gc();
        release.apply(blocked, pipe);
        blocked.join();
    }

    static boolean isInNative(Thread thread, String method) {
        StackTraceElement[] frames = thread.getStackTrace();
        return frames.length > 0 && frames[0].getMethodName().equals(method);
    }

    public static void main(String[] args) throws Exception {
        files();
        pipes();
        release("interrupted read", false, (blocked, pipe) -> blocked.interrupt());
        release("closed read", false, (blocked, pipe) -> pipe.source().close());
        release("interrupted write", true, (blocked, pipe) -> blocked.interrupt());
    }
}
