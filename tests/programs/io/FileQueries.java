// modes: default collect
import java.io.*;
import java.nio.file.*;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.*;
import java.util.prefs.Preferences;

/** java.io.File, and the preferences that are kept with it. */
public class FileQueries {
    static String mode(File file) throws IOException {
        return PosixFilePermissions.toString(Files.getPosixFilePermissions(file.toPath()));
    }

    public static void main(String[] args) throws Exception {
        File file = new File("a/b/file");
        System.out.println(file.getParentFile().mkdirs() + " " + file.createNewFile() + " " + file.createNewFile());
        for (String name : List.of("a", "a/b/file", "missing", "/dev/null", "")) {
            File each = new File(name);
            System.out.println(name + " " + each.exists() + " " + each.isFile() + " " + each.isDirectory() + " " + each.canRead());
        }
        try {
            new File("missing/file").createNewFile();
        } catch (IOException e) {
            System.out.println(e);
        }

        System.out.println(file.setLastModified(1_234_567_890_123L) + " " + file.lastModified() + " " + new File("missing").lastModified());
        Files.setPosixFilePermissions(file.toPath(), PosixFilePermissions.fromString("rw-rw----"));
        System.out.println(file.setExecutable(true) + " " + mode(file) + " " + file.canExecute());
        System.out.println(file.setReadable(true, false) + " " + mode(file));
        System.out.println(file.setReadOnly() + " " + mode(file) + " " + new File("missing").setReadOnly());
        System.out.println((file.getTotalSpace() >= file.getFreeSpace()) + " " + (file.getUsableSpace() > 0) + " " + new File("missing").getTotalSpace());

        Files.createSymbolicLink(Path.of("link"), Path.of("a/b"));
        Files.createSymbolicLink(Path.of("loop"), Path.of("loop"));
        String here = new File("").getCanonicalPath();
        for (String name : List.of("link/file", "link/..", "link/no/../such/./file", "a/b/file/x", "no/../link", "loop", "loop/x", "/..", "/no-such/..", "/no-such/x")) {
            try {
                System.out.println(name + " -> " + new File(name).getCanonicalPath().replace(here, "HERE"));
            } catch (IOException e) {
                System.out.println(name + " -> " + e);
            }
        }

        System.out.println(file.renameTo(new File("a/moved")) + " " + file.renameTo(new File("a/again")));
        System.out.println(new TreeSet<>(List.of(new File("a").list())) + " " + new File("a/moved").list());
        System.out.println(new File("a").delete() + " " + new File("a/b").delete() + " " + new File("a/moved").delete());
        System.out.println(File.createTempFile("x".repeat(300), ".tmp", new File("a")).getName().length());

        new File("prefs/.java/.userPrefs").mkdirs();
        System.setProperty("java.util.prefs.userRoot", here + "/prefs");
        Preferences node = Preferences.userRoot().node("test");
        node.putInt("answer", 42);
        node.sync();
        System.out.println(Files.readString(Path.of("prefs/.java/.userPrefs/test/prefs.xml")).contains("value=\"42\""));
    }
}
