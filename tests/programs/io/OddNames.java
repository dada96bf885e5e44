// Names that are not UTF-8 decode as the JDK decodes them, and never to '/', '.' or NUL.
// modes: default
import java.io.*;
import java.net.URI;
import java.nio.file.*;
import java.util.*;

public class OddNames {
    static String codes(String text) { return Arrays.toString(text.chars().toArray()); }

    public static void main(String[] args) throws Exception {
        List<String> names = new ArrayList<>(List.of("%C0%AE%C0%AE%C0%AFx", "a%C0%80b", "%E0%80%AF", "%F0%80%80%AF",
            "%ED%A0%BD%ED%B8%80", "%F0%9F%98%80", "%F4%90%80%80", "%E2%82", "%F0%9F%98", "%C3%A9"));
        int[] bytes = {0x41, 0x80, 0x8f, 0x90, 0x9f, 0xa0, 0xbf, 0xc1, 0xc2, 0xe0, 0xe1, 0xed, 0xf0, 0xf1, 0xf4, 0xf5, 0xff};
        Random random = new Random(3);
        for (int i = 0; i < 400; i++) {
            StringBuilder name = new StringBuilder(i + "-");
            for (int n = random.nextInt(6); n >= 0; n--) name.append('%').append(Integer.toHexString(bytes[random.nextInt(bytes.length)]));
            names.add(name.toString());
        }
        Path folder = Files.createDirectory(Path.of("folder"));
        for (String name : names) Files.createFile(Path.of(URI.create(folder.toUri() + name)));
        Arrays.stream(folder.toFile().list()).sorted().map(OddNames::codes).forEach(System.out::println);

        Path link = Files.createSymbolicLink(Path.of("link"), Path.of(URI.create(folder.toUri() + names.get(0))));
        System.out.println(codes(link.toFile().getCanonicalFile().getName()));

        File endless = new File("x/".repeat(3_000_000));
        System.out.println(endless.exists() + " " + endless.list() + " " + folder.toFile().renameTo(endless));
        try {
            new FileInputStream(endless);
        } catch (FileNotFoundException e) {
            System.out.println(e.getMessage().substring(endless.getPath().length()));
        }
        try {
            Files.size(endless.toPath());
        } catch (FileSystemException e) {
            System.out.println(e.getReason());
        }
    }
}
