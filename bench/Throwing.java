// What a hot failing check costs, beside an explicit throw that has a constant message. Both fill in a stack trace.
//
//   javac -d build/bench bench/Throwing.java && build/demi -cp build/bench Throwing
//
// Give HotSpot -XX:-OmitStackTraceInFastThrow, or it throws one ready-made exception without message or trace.
import java.lang.reflect.Method;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.Callable;

public class Throwing {
    static final int THROWS = 5_000;
    static final int ROUNDS = 20;

    static int[] missing;
    static int[] three = new int[3];
    static Object[] strings = new String[1];
    static Object boxed = 1;
    static int zero;
    static Exception last;

    public static Object fail() {
        throw new IllegalStateException("failed");
    }

    static long time(Callable<Object> site) {
        long start = System.nanoTime();
        for (int i = 0; i < THROWS; i++) {
            try {
                site.call();
                throw new AssertionError("nothing was thrown");
            } catch (Exception e) {
                last = e;
            }
        }
        return System.nanoTime() - start;
    }

    public static void main(String[] args) throws Exception {
        Method reflected = Throwing.class.getMethod("fail");
        Map<String, Callable<Object>> sites = new LinkedHashMap<>();
        sites.put("throw new", Throwing::fail);
        sites.put("null", () -> missing[0]);
        sites.put("divide", () -> 1 / zero);
        sites.put("negative size", () -> new int[zero - 1]);
        sites.put("bounds", () -> three[zero + 3]);
        sites.put("array store", () -> strings[0] = boxed);
        sites.put("cast", () -> (String) boxed);
        sites.put("Method.invoke", () -> reflected.invoke(null));
        sites.put("arraycopy", () -> {
            System.arraycopy(three, 0, three, 1, zero + 3);
            return null;
        });
        sites.put("Class.forName", () -> Class.forName("Missing"));

        Map<String, Long> best = new LinkedHashMap<>();
        for (int round = 0; round < ROUNDS; round++) {
            sites.forEach((name, site) -> best.merge(name, time(site), Math::min));
        }
        double explicit = best.get("throw new");
        best.forEach((name, nanos) -> System.out.printf("%-14s %6d ns %6.2f%n", name, nanos / THROWS, nanos / explicit));
    }
}
