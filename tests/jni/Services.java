import com.sun.security.auth.module.UnixSystem;
import com.sun.tools.attach.VirtualMachine;
import java.awt.*;
import java.awt.print.*;
import java.io.*;
import java.nio.file.*;
import java.security.*;
import java.util.*;
import javax.print.*;
import javax.sound.midi.MidiSystem;
import javax.sound.sampled.AudioSystem;
import javax.swing.JLabel;

/** Uses the JDK's plain JNI libraries other than those that draw. */
public class Services {
    static void window() {
        System.out.println(GraphicsEnvironment.isHeadless() + " " + GraphicsEnvironment.getLocalGraphicsEnvironment().isHeadlessInstance());
        System.out.println(new JLabel("text").getPreferredSize().width > 0);
        new Frame();
    }

    static void printing() throws Exception {
        System.out.println(Arrays.toString(PrintServiceLookup.lookupPrintServices(null, null)));
        DocFlavor flavor = DocFlavor.SERVICE_FORMATTED.PRINTABLE;
        ByteArrayOutputStream postScript = new ByteArrayOutputStream();
        Printable page = (g, format, index) -> {
            g.drawString("Demi", 100, 100);
            return index == 0 ? Printable.PAGE_EXISTS : Printable.NO_SUCH_PAGE;
        };
        StreamPrintServiceFactory.lookupStreamPrintServiceFactories(flavor, "application/postscript")[0]
            .getPrintService(postScript).createPrintJob().print(new SimpleDoc(page, flavor, null), null);
        System.out.println(postScript.toString().hashCode());
    }

    static void sound() {
        System.out.println(Arrays.toString(AudioSystem.getMixerInfo()) + Arrays.toString(MidiSystem.getMidiDeviceInfo()));
    }

    static void security() throws Exception {
        UnixSystem user = new UnixSystem();
        System.out.println(user.getUsername() + " " + user.getUid() + " " + Arrays.toString(user.getGroups()));
        Provider nss = Security.getProvider("SunPKCS11").configure("--name = NSS\nnssDbMode = noDb");
        System.out.println(HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256", nss).digest(new byte[9])));
        try {
            javax.smartcardio.TerminalFactory.getInstance("PC/SC", null);
        } catch (NoSuchAlgorithmException e) {
            System.out.println(e.getCause());
        }
        System.setProperty("sun.security.jgss.native", "true");
        System.out.println(new TreeSet<>(Arrays.stream(org.ietf.jgss.GSSManager.getInstance().getMechs()).map(Object::toString).toList()));
    }

    // The name needs the helpers' encoding, and the failure their errno.
    static void helpers() throws Exception {
        Object files = Class.forName("jdk.internal.agent.FileSystem").getMethod("open").invoke(null);
        var isPrivate = files.getClass().getMethod("isAccessUserOnly", File.class);
        Path file = Files.writeString(Path.of("p\u00e4ssword"), "");
        Files.setPosixFilePermissions(file, Set.of(java.nio.file.attribute.PosixFilePermission.OWNER_READ));
        System.out.println(isPrivate.invoke(files, file.toFile()));
        Files.delete(file);
        try {
            isPrivate.invoke(files, file.toFile());
        } catch (java.lang.reflect.InvocationTargetException e) {
            System.out.println(e.getCause());
        }
    }

    static void collectionAge() throws Exception {
        var age = Class.forName("sun.rmi.transport.GC").getMethod("maxObjectInspectionAge");
        age.setAccessible(true);
        Thread.sleep(50);
        long start = System.nanoTime();
        System.gc();
        Thread.sleep(20);
        long millis = (Long) age.invoke(null);
        System.out.println(millis >= 19 && millis <= (System.nanoTime() - start) / 1_000_000 + 1);
    }

    static void attach() throws Exception {
        Process child = new ProcessBuilder(System.getProperty("hotspot"), "-Xint", "-Dname=child", "Services", "idle").start();
        child.getInputStream().read();
        System.out.println(VirtualMachine.attach("" + child.pid()).getSystemProperties().get("name"));
        child.getOutputStream().close();
        child.waitFor();
    }

    static void idle() throws IOException {
        System.out.println();
        System.in.read();
    }

    public static void main(String[] args) throws Exception {
        Services.class.getDeclaredMethod(args[0]).invoke(null);
        // The JDK does without some of them silently.
        String maps = Files.readString(Path.of("/proc/self/maps"));
        for (String name : "attach j2gss j2pcsc j2pkcs11 jaas jsound management_agent".split(" ")) {
            if (maps.contains("/lib" + name + ".so")) System.out.println("loaded " + name);
        }
    }
}
