import java.util.*;

public class Provided implements Runnable {
    static final Map<String, byte[]> cache = new HashMap<>();
    static boolean hadOwnLoader;

    public static boolean isInContext() { return Thread.currentThread().getContextClassLoader() == Provided.class.getClassLoader(); }

    public static int providers() { return (int) ServiceLoader.load(Runnable.class).stream().count(); }

    public static String database() throws java.sql.SQLException {
        return java.sql.DriverManager.getDriver("jdbc:h2:mem:").getClass().getName();
    }

    public static void keep(int megabytes) { for (int i = 0; i < megabytes; i++) cache.put("k" + i, new byte[1 << 20]); }

    public static void allocateWithoutConstructor() {
        try {
            Class.forName("sun.misc.Unsafe");
        } catch (ClassNotFoundException e) {
            throw new UnsupportedOperationException("Cannot allocate");
        }
    }

    public void run() { hadOwnLoader = isInContext(); }
}
