import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CountDownLatch;

/** What finder.c and lasting_host.c work with. */
public class Linked {
    static native int countVms();
    static native void stayForEver(CountDownLatch entered);

    public static class Loads {
        static { System.loadLibrary("inside"); }
        public static native int answer();
    }

    static void property() { System.out.println(System.getProperty("first") + " " + System.getProperty("second")); }
    static void exit() { System.exit(6); }
    static Object large() { return new byte[1 << 20]; }

    static void loadFinder() throws Exception { main(new String[] {"libfinder.so"}); }

    static void loadStatically() throws Exception {
        ClassLoader loader = new URLClassLoader(new URL[] {Path.of("").toUri().toURL()}, null);
        System.out.println(loader.loadClass("Linked$Loads").getMethod("answer").invoke(null));
        try {
            System.loadLibrary("old");
        } catch (UnsatisfiedLinkError e) {
            System.out.println(e.getMessage());
        }
    }

    static void startStuckDaemon() throws Exception {
        CountDownLatch entered = new CountDownLatch(1);
        Thread thread = new Thread(() -> stayForEver(entered));
        thread.setDaemon(true);
        thread.start();
        entered.await();
    }

    static void countThreads() {
        System.out.println(Thread.getAllStackTraces().keySet().stream().filter(t -> t.getName().equals("c")).count());
    }

    public static void main(String[] args) throws Exception {
        System.out.println(StrictMath.tan(1e22));
        System.load(Path.of(args[0]).toAbsolutePath().toString());
        System.out.println("VMs " + countVms());
        System.err.println("HotSpot " + Files.readString(Path.of("/proc/self/maps")).contains("/server/libjvm.so"));
    }
}
