// modes: default collect
import java.io.*;
import java.util.*;
import java.util.concurrent.Callable;

/** The streams of java.io, and RandomAccessFile. */
public class Streams {
    static void show(String what, Callable<Object> action) {
        try {
            System.out.println(what + ": " + action.call());
        } catch (Exception e) {
            System.out.println(what + ": " + e);
        }
    }

    public static void main(String[] args) throws Exception {
        byte[] large = new byte[700_000];
        for (int i = 0; i < large.length; i += 97) large[i] = (byte) i;
        try (FileOutputStream out = new FileOutputStream("data")) {
            out.write(0x1ff);
            out.write(large, 1, large.length - 1);
            out.getFD().sync();
        }
        try (FileOutputStream out = new FileOutputStream("data", true)) {
            out.write(new byte[] {1, 2, 3});
            show("appending at", () -> out.getChannel().position());
            show("bad range", () -> { out.write(large, 5, large.length); return 0; });
            show("null array", () -> { out.write(null, 0, 0); return 0; });
        }

        FileInputStream in = new FileInputStream("data");
        show("first", in::read);
        show("available", in::available);
        byte[] back = new byte[large.length];
        show("one read", () -> in.read(back, 1, back.length - 1));
        show("same", () -> Arrays.equals(back, large));
        show("empty read", () -> in.read(back, 0, 0));
        show("overflowing range", () -> in.read(back, 1, Integer.MAX_VALUE));
        show("skip back", () -> in.skip(-2));
        show("rest", () -> Arrays.toString(in.readAllBytes()));
        show("end", () -> in.read() + " " + in.read(back));
        show("skip past the end", () -> in.skip(100) + " " + in.available());
        show("skip before the start", () -> in.skip(-10_000_000));
        in.close();
        in.close();
        show("closed", in::read);
        show("closed sync", () -> { in.getFD().sync(); return 0; });

        new File("folder").mkdir();
        show("missing", () -> new FileInputStream("missing"));
        show("read a folder", () -> new FileInputStream("folder"));
        show("write a folder", () -> new FileOutputStream("folder"));
        show("below a file", () -> new FileOutputStream("data/x"));
        show("full device", () -> { new FileOutputStream("/dev/full").write(1); return 0; });
        show("device", () -> new FileInputStream("/dev/zero").read(back) + " " + new FileInputStream("/dev/null").available());
        show("standard input", () -> System.in.available() + " " + System.in.read() + " " + System.console());

        try (RandomAccessFile file = new RandomAccessFile("random", "rwd")) {
            file.writeLong(0x0102030405060708L);
            file.seek(20);
            file.writeUTF("end");
            show("length", () -> file.length() + " " + file.getFilePointer());
            file.setLength(6);
            show("cut", () -> file.length() + " " + file.getFilePointer());
            file.seek(2);
            file.setLength(9);
            show("grown", () -> file.length() + " " + file.getFilePointer() + " " + file.readInt() + " " + file.read());
            show("negative length", () -> { file.setLength(-1); return 0; });
        }
        try (RandomAccessFile file = new RandomAccessFile("random", "r")) {
            show("read only", () -> { file.write(1); return 0; });
        }
    }
}
