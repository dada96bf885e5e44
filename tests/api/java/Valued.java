import java.nio.*;
import java.util.*;
import java.util.function.*;

public class Valued {
    record Point(int x, long y) { static final Point ORIGIN = new Point(0, 0); }
    record Route(String name, List<Point> stops, Map<String, Double> costs, Point[] ends, Integer limit) { }
    record Size(int x, long y) { }
    record Spot(double x, double y) {
        Spot(float radius, float angle) { this(radius * Math.cos(angle), radius * Math.sin(angle)); }
    }

    interface Tool { static String use(long number) { return "Tool"; } }
    static class Base {
        private String set(long number) { return "Base"; }
        String inherited(long number) { return "Base"; }
    }
    static class Derived extends Base implements Tool {
        public String set(double number) { return "Derived"; }
        String inherited(double number) { return "Derived"; }
        static String use(double number) { return "Derived"; }
        static String nearStatic(long number) { return "static"; }
        String nearStatic(double number) { return "instance"; }
        String nearInstance(long number) { return "instance"; }
        static String nearInstance(double number) { return "static"; }
    }

    interface Listener {
        boolean onEvent(String name, long tick);
        List<Point> path(int length);
        default String title() { return "untitled"; }
        static void helper() { }
    }
    interface Shout extends UnaryOperator<String> { }
    interface Named extends Supplier<String>, Runnable { default void run() { } }
    sealed interface Shape permits Circle { }
    record Circle() implements Shape { }

    static long total;
    static Object anything;
    static List<Integer> scores;
    static Runnable action;

    static long twice(long number) { return 2 * number; }
    static int small() { return -7; }
    static void count() { total++; }

    static String widen(long number) { return "long"; }
    static String widen(double number) { return "double"; }
    static String widen(Integer number) { return "Integer"; }
    static String box(Object any) { return "Object " + any; }
    static String box(Number number) { return "Number " + number; }
    static String onlyLong(Long number) { return "Long"; }
    static String cross(int a, long b) { return "int, long"; }
    static String cross(long a, int b) { return "long, int"; }
    static String pick(Object any) { return "Object"; }
    static String pick(Collection<?> some) { return "Collection"; }
    static String pick(List<?> list) { return "List"; }
    static String pick(long number) { return "long"; }
    static String sequence(long first, int[] array) { return "array"; }
    static String sequence(long first, List<Integer> list) { return "List"; }
    // Java would call these ambiguous, or take the second.
    static String earlier(int number, Object any) { return "int, Object"; }
    static String earlier(long number, String text) { return "long, String"; }
    static String byResult(Object any) { return "Object"; }
    static int byResult(String text) { return 0; }
    static String two(String text, long number) { return "String, long"; }
    static String two(List<?> list, int number) { return "List, int"; }
    static String named(String text) { return "String"; }
    static String named(Object any) { return "Object"; }
    static String boxes(Number[] numbers) { return Arrays.toString(numbers); }
    static String boxes(String[] texts) { return "texts"; }
    static String boxes(Integer[][] rows) { return Arrays.deepToString(rows); }
    static String rows(Object... rows) { return rows.getClass().getSimpleName(); }
    static String unboxed(Object[] array, int number) { return "Object[]"; }
    static String unboxed(int[] array, long number) { return "int[]"; }
    static Map<Object, Integer> twoOnes() { return Map.of(1, 1, 1L, 2); }
    static int supplied(Supplier<List<Integer>> source) { return source.get().size(); }

    static String show(Object any) { return any.getClass().getSimpleName() + " " + any; }
    static String showList(List<?> list) { return list.toString(); }
    static String showMap(Map<?, ?> map) { return map.toString(); }
    static int sum(Iterable<Integer> numbers) {
        int sum = 0;
        for (int number : numbers) sum += number;
        return sum;
    }
    static List<Object> mixed() { return Arrays.asList(1, "two", null); }
    static Map<String, List<Integer>> groups() { return Map.of("odd", List.of(1, 3), "even", List.of(2)); }
    static Iterable<Integer> endless() { return () -> java.util.stream.Stream.iterate(1, n -> 2 * n).iterator(); }

    static Point moved(Point point) { return new Point(point.x + 1, point.y + 1); }
    static Route reversed(Route route) {
        Collections.reverse(route.stops);
        return route;
    }
    static Size size() { return new Size(1, 2); }

    static native List<Point> hostPoints(List<Integer> xs, Map<String, Long> y);
    static String askForPoints() { return hostPoints(List.of(1, 2), Map.of("y", 9L)).toString(); }
    static native String hostJoin(Object a, Object b, Object c, Object d, Object e, Object f);
    static String join(int n) { return hostJoin("a" + n, "b" + n, null, "d" + n, "e" + n, "f" + n); }

    static String notify(Listener listener) {
        return listener.onEvent("tick", 1L << 40) + " " + listener.path(2) + " " + listener.title();
    }
    static String submit(Runnable task) { task.run(); return "Runnable"; }
    static String submit(java.util.concurrent.Callable<?> task) throws Exception { return "Callable " + task.call(); }
    static String submit(IntConsumer task) { task.accept(4); return "IntConsumer"; }
    static int fold(IntBinaryOperator step, int count) {
        int sum = 0;
        for (int i = 0; i < count; i++) sum = step.applyAsInt(sum, i & 1);
        return sum;
    }
    static class Refusal extends RuntimeException { Refusal(String why) { super(why); } }

    static String scale(FloatBuffer numbers) {
        for (int i = 0; i < numbers.limit(); i++) numbers.put(i, 2 * numbers.get(i));
        return "floats";
    }
    static String scale(IntBuffer numbers) {
        for (int i = 0; i < numbers.limit(); i++) numbers.put(i, 2 * numbers.get(i));
        return "ints";
    }
}
