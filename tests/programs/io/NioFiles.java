// modes: default collect
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardCopyOption.*;
import static java.nio.file.StandardWatchEventKinds.*;

import java.nio.ByteBuffer;
import java.nio.file.*;
import java.nio.file.attribute.*;
import java.time.Instant;
import java.util.*;
import java.util.concurrent.Callable;

/** java.nio.file on the default file system. */
public class NioFiles {
    static void show(String what, Callable<Object> action) {
        try {
            System.out.println(what + ": " + action.call());
        } catch (Exception e) {
            System.out.println(what + ": " + e);
        }
    }

    public static void main(String[] args) throws Exception {
        Path folder = Path.of("tree/inner");
        Files.createDirectories(folder);
        Path file = Files.write(folder.resolve("file"), new byte[300_000]);
        Path link = Files.createSymbolicLink(Path.of("link"), file);
        Files.createLink(Path.of("hard"), file);
        show("links", () -> Files.readSymbolicLink(link) + " " + Files.isSameFile(link, Path.of("hard")) + " " + Files.getAttribute(file, "unix:nlink"));
        show("real path", () -> Path.of("").toRealPath().relativize(link.toRealPath()));
        show("kinds", () -> Files.isRegularFile(link) + " " + Files.isRegularFile(link, NOFOLLOW_LINKS) + " " + Files.isDirectory(folder) + " " + Files.notExists(Path.of("no")));

        for (String time : List.of("2001-02-03T04:05:06.123456789Z", "1960-01-01T00:00:00Z", "1960-01-01T00:00:00.5Z", "2100-01-01T00:00:00Z")) {
            show("time", () -> Files.getLastModifiedTime(Files.setLastModifiedTime(file, FileTime.from(Instant.parse(time)))));
        }
        Files.getFileAttributeView(link, BasicFileAttributeView.class, NOFOLLOW_LINKS).setTimes(FileTime.fromMillis(1500), null, null);
        show("time of the link", () -> Files.getLastModifiedTime(link, NOFOLLOW_LINKS));
        Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rwxr-----"));
        PosixFileAttributes attributes = Files.readAttributes(file, PosixFileAttributes.class);
        UserPrincipalLookupService principals = FileSystems.getDefault().getUserPrincipalLookupService();
        show("owner", () -> principals.lookupPrincipalByName(attributes.owner().getName()).equals(Files.getOwner(Files.setOwner(file, attributes.owner()))));
        show("group", () -> principals.lookupPrincipalByGroupName(attributes.group().getName()).equals(attributes.group()));
        show("nobody", () -> principals.lookupPrincipalByName("no such user"));
        show("extended", () -> {
            UserDefinedFileAttributeView view = Files.getFileAttributeView(file, UserDefinedFileAttributeView.class);
            view.write("colour", ByteBuffer.wrap(new byte[3]));
            String before = view.list() + " " + view.size("colour");
            view.delete("colour");
            return before + " " + view.list();
        });

        Path copy = Files.copy(file, Path.of("copy"), COPY_ATTRIBUTES);
        show("copy", () -> Files.mismatch(file, copy) + " " + Files.getLastModifiedTime(copy) + " " + PosixFilePermissions.toString(Files.getPosixFilePermissions(copy)));
        show("copy again", () -> Files.copy(file, copy));
        show("copy a link", () -> Files.isSymbolicLink(Files.copy(link, copy, REPLACE_EXISTING, NOFOLLOW_LINKS)));
        show("move", () -> Files.move(copy, folder.resolve("moved"), ATOMIC_MOVE));
        show("walk", () -> Files.walk(Path.of("tree")).map(Path::toString).sorted().toList());
        try (SecureDirectoryStream<Path> stream = (SecureDirectoryStream<Path>) Files.newDirectoryStream(folder)) {
            stream.move(Path.of("moved"), stream, Path.of("renamed"));
            show("relative", () -> stream.getFileAttributeView(Path.of("file"), BasicFileAttributeView.class).readAttributes().size());
            stream.deleteFile(Path.of("renamed"));
        }
        show("missing", () -> Files.size(Path.of("no")));
        show("not empty", () -> Files.deleteIfExists(folder));
        show("not a folder", () -> Files.list(file));
        show("not a link", () -> Files.readSymbolicLink(file));
        show("read a folder", () -> Files.readAllBytes(folder));
        show("too long", () -> Files.createFile(Path.of("x".repeat(256))));
        show("store", () -> Files.getFileStore(Path.of("/proc")).type() + " " + (Files.getFileStore(file).getTotalSpace() > 0));

        WatchService watcher = FileSystems.getDefault().newWatchService();
        WatchKey key = folder.register(watcher, ENTRY_CREATE, ENTRY_DELETE);
        Files.delete(Files.createFile(folder.resolve("watched")));
        for (int seen = 0; seen < 2; key.reset()) {
            for (WatchEvent<?> event : watcher.take().pollEvents()) System.out.println(++seen + " " + event.kind() + " " + event.context());
        }
        key.cancel();
        watcher.close();
        show("closed watcher", watcher::take);
    }
}
