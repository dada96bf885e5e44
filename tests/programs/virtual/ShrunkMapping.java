// The error for a mapped file that has shrunk goes to the virtual thread that touched it, and not to its carrier.
// jdk: 25
// output: InternalError
import java.nio.MappedByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;

public class ShrunkMapping {
    static final Object LOCK = new Object();
    static int count;

    static int readThenLock(MappedByteBuffer buffer, int index) {
        int value = buffer.get(index);
        synchronized (LOCK) {
            count++;
        }
        return value;
    }

    public static void main(String[] args) throws Exception {
        FileChannel file = FileChannel.open(Path.of("mapped"), StandardOpenOption.CREATE, StandardOpenOption.READ, StandardOpenOption.WRITE);
        MappedByteBuffer buffer = file.map(FileChannel.MapMode.READ_WRITE, 0, 1 << 20);
        for (int i = 0; i < 50_000; i++) readThenLock(buffer, 1);
        file.truncate(4096);
        Thread reader;
        synchronized (LOCK) {
            reader = Thread.startVirtualThread(() -> {
                try {
                    int value = readThenLock(buffer, 500_000);
                    Thread.sleep(10);
                    System.out.println("read " + value);
                } catch (InternalError | InterruptedException thrown) {
                    System.out.println(thrown.getClass().getSimpleName());
                }
            });
            while (reader.isAlive() && reader.getState() != Thread.State.BLOCKED) Thread.sleep(1);
        }
        reader.join();
    }
}
