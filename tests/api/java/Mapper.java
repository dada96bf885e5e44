import java.io.File;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;

/** Reads a mapped file, which it can make shrink. */
public class Mapper {
    static RandomAccessFile file;
    static ByteBuffer map;

    static ByteBuffer open() throws Exception {
        File path = File.createTempFile("mapper", null);
        file = new RandomAccessFile(path, "rw");
        path.delete();
        return map = file.getChannel().map(FileChannel.MapMode.READ_WRITE, 0, 16).put(0, (byte) 5);
    }

    static void shrink() throws Exception { file.setLength(0); }
    static int read() { return map.get(0); }
}
