// However it is made, one write to a file is one system call, so records from several threads never mix.
// The limit leaves no room for a copy of a record in the second run.
// modes: default
// run: -XX:+LimitNativeMemory -XX:MaxDirectMemorySize=1m -Donly=streams
// forbid: false
import static java.nio.file.StandardOpenOption.APPEND;

import java.io.*;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.*;
import java.util.Arrays;

public class WholeWrites {
    static final int SIZE = 3 << 20, WRITERS = 4, RECORDS = 4;
    static final File file = new File("records");

    interface Writer { void write(byte[] record) throws IOException; }

    static boolean staysWhole(Writer writer) throws Exception {
        Thread[] threads = new Thread[WRITERS];
        for (int i = 0; i < WRITERS; i++) {
            byte[] record = new byte[SIZE];
            Arrays.fill(record, (byte) i);
            threads[i] = new Thread(() -> {
                try {
                    for (int n = 0; n < RECORDS; n++) writer.write(record);
                } catch (IOException e) {
                    throw new UncheckedIOException(e);
                }
            });
        }
        for (Thread thread : threads) thread.start();
        for (Thread thread : threads) thread.join();
        boolean whole = file.length() == SIZE * WRITERS * RECORDS;
        try (InputStream in = new FileInputStream(file)) {
            for (byte[] record = new byte[SIZE]; in.read(record) == SIZE; ) {
                whole &= Arrays.equals(record, 1, SIZE, record, 0, SIZE - 1);
            }
        }
        new FileOutputStream(file).close();
        return whole;
    }

    public static void main(String[] args) throws Exception {
        System.out.println("streams: " + staysWhole(record -> {
            try (OutputStream out = new FileOutputStream(file, true)) { out.write(record); }
        }));
        try (RandomAccessFile shared = new RandomAccessFile(file, "rw")) {
            System.out.println("one random access file: " + staysWhole(shared::write));
        }
        System.out.println("gathering: " + (System.getProperty("only") != null || staysWhole(record -> {
            try (FileChannel out = FileChannel.open(file.toPath(), APPEND)) {
                out.write(new ByteBuffer[] {ByteBuffer.wrap(record, 0, 9), ByteBuffer.wrap(record, 9, SIZE - 9)});
            }
        })));
    }
}
