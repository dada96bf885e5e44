// Short loops over things that Java programs do all the time. Each finds out whether one part of a JIT is missing.
import java.lang.invoke.*;
import java.math.*;
import java.nio.*;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.atomic.*;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.*;
import java.util.regex.*;
import java.util.stream.*;

public class Idioms {
    static final int N = 100_000;
    static final int[] INTS = new Random(1).ints(N, 0, 1 << 20).toArray();
    static final double[] DOUBLES = new Random(2).doubles(N).toArray();
    static final byte[] BYTES = new byte[N];
    static final String[] WORDS = IntStream.range(0, 4096).mapToObj(i -> Integer.toString(INTS[i], 36) + "word")
            .toArray(String[]::new);
    static final String TEXT = String.join(" ", WORDS);
    static final List<Integer> BOXES = IntStream.of(INTS).boxed().collect(Collectors.toList());
    static final Shape[] SHAPES = IntStream.of(INTS).limit(4096).mapToObj(Idioms::shapeFor).toArray(Shape[]::new);
    static final VarHandle LONG_VIEW = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);
    static final ThreadLocal<int[]> LOCAL = ThreadLocal.withInitial(() -> new int[1]);
    static Object sink;

    static { new Random(3).nextBytes(BYTES); }

    interface Shape { int area(); }
    record Square(int side) implements Shape { public int area() { return side * side; } }
    record Strip(int length) implements Shape { public int area() { return length; } }
    record Wedge(int side) implements Shape { public int area() { return side * side / 2; } }
    record Box(int width, int height) implements Shape { public int area() { return width * height; } }
    record Vec(double x, double y) {
        Vec plus(Vec other) { return new Vec(x + other.x, y + other.y); }
        Vec times(double factor) { return new Vec(x * factor, y * factor); }
    }
    record Link(int value, Link next) {}
    enum Colour { RED, GREEN, BLUE, GREY }

    static final class Counter {
        private int count;

        synchronized void add(int n) { count += n; }
        synchronized int get() { return count; }
    }

    static Shape shapeFor(int n) {
        return switch (n & 3) {
            case 0 -> new Square(n & 63);
            case 1 -> new Strip(n);
            case 2 -> new Wedge(n & 63);
            default -> new Box(n & 7, n & 63);
        };
    }

    public static long boxedSum() {
        Long sum = 0L;
        for (int n : INTS) sum += n;
        return sum;
    }

    public static long boxedFunctions() {
        Function<Integer, Integer> twice = n -> n * 2;
        BinaryOperator<Integer> add = Integer::sum;
        int sum = 0;
        for (int n : INTS) sum = add.apply(sum, twice.apply(n & 255));
        return sum;
    }

    public static long valueObjects() {
        Vec sum = new Vec(0, 0);
        for (double d : DOUBLES) sum = sum.plus(new Vec(d, 1).times(d));
        return (long) (sum.x + sum.y);
    }

    public static long optionals() {
        long sum = 0;
        for (int n : INTS) sum += Optional.of(n).filter(v -> (v & 1) == 0).map(v -> v + 1).orElse(3);
        return sum;
    }

    public static long localLocks() {
        long sum = 0;
        for (int n : INTS) {
            Counter counter = new Counter();
            counter.add(n);
            sum += counter.get();
        }
        return sum;
    }

    public static long sharedLocks() {
        Counter counter = new Counter();
        sink = counter;
        for (int n : INTS) {
            counter.add(n);
            counter.add(1);
        }
        return counter.get();
    }

    public static long reentrantLocks() {
        ReentrantLock lock = new ReentrantLock();
        long sum = 0;
        for (int n : INTS) {
            lock.lock();
            try { sum += n; } finally { lock.unlock(); }
        }
        return sum;
    }

    public static long atomics() {
        AtomicLong total = new AtomicLong();
        sink = total;
        for (int n : INTS) total.accumulateAndGet(n, Math::max);
        return total.get();
    }

    public static long threadLocals() {
        LOCAL.get()[0] = 0;
        for (int n : INTS) LOCAL.get()[0] += n;
        return LOCAL.get()[0];
    }

    public static long iterators() {
        long sum = 0;
        for (int n : BOXES) sum += n;
        return sum;
    }

    public static long linkedAllocation() {
        Link list = null;
        for (int n : INTS) list = new Link(n, list);
        long sum = 0;
        for (; list != null; list = list.next) sum += list.value;
        return sum;
    }

    public static long smallArrays() {
        long sum = 0;
        for (int n : INTS) {
            int[] some = Arrays.copyOf(INTS, n & 15);
            sink = some;
            sum += some.length;
        }
        return sum;
    }

    public static long objectArrays() {
        long sum = 0;
        for (int i = 0; i < N / 10; i++) {
            List<Shape> list = new ArrayList<>();
            for (int k = 0; k < 12; k++) list.add(SHAPES[k]);
            sum += list.toArray(new Shape[0]).length;
        }
        return sum;
    }

    public static long matrices() {
        long sum = 0;
        for (int i = 0; i < N / 10; i++) sum += ((int[][]) (sink = new int[3][i & 7]))[1].length;
        return sum;
    }

    public static long megamorphic() {
        long sum = 0;
        for (int i = 0; i < N; i++) sum += SHAPES[i & 4095].area();
        return sum;
    }

    public static long typeTests() {
        Object[] things = {"a", 1, BOXES, SHAPES, SHAPES[0], 2.0, new TreeMap<>(), Colour.RED};
        long sum = 0;
        for (int i = 0; i < N; i++) {
            Object o = things[i & 7];
            sum += o instanceof Shape ? 1 : o instanceof Number ? 2 : o instanceof Comparable ? 3 : 4;
        }
        return sum;
    }

    public static long enumSwitch() {
        long sum = 0;
        for (int i = 0; i < N; i++) {
            switch (Colour.values()[i & 3]) {
                case RED -> sum += 3;
                case GREEN -> sum ^= i;
                default -> sum++;
            }
        }
        return sum;
    }

    public static long recordKeys() {
        Map<Box, Integer> counts = new HashMap<>();
        for (int n : INTS) counts.merge(new Box(n & 31, n >> 15), 1, Integer::sum);
        return counts.size();
    }

    public static long treeMap() {
        TreeMap<Integer, Integer> map = new TreeMap<>();
        for (int i = 0; i < N / 5; i++) map.put(INTS[i] & 4095, i);
        return map.firstEntry().getValue();
    }

    public static long concurrentMap() {
        Map<String, LongAdder> counts = new ConcurrentHashMap<>();
        for (int n : INTS) counts.computeIfAbsent(WORDS[n & 4095], word -> new LongAdder()).increment();
        return counts.size();
    }

    public static long priorityQueue() {
        PriorityQueue<Integer> queue = new PriorityQueue<>(Comparator.reverseOrder());
        long sum = 0;
        for (int i = 0; i < N / 5; i++) {
            queue.add(BOXES.get(i));
            if (queue.size() > 500) sum += queue.poll();
        }
        return sum;
    }

    public static long sortedWords() {
        String[] words = WORDS.clone();
        Arrays.sort(words, Comparator.comparingInt(String::length).thenComparing(Comparator.naturalOrder()));
        return words[7].hashCode();
    }

    public static long streams() {
        return BOXES.stream().filter(n -> n % 3 == 0).collect(Collectors.groupingBy(n -> n & 15)).get(1).size();
    }

    public static long bitSets() {
        BitSet bits = new BitSet();
        for (int n : INTS) bits.set(n);
        long sum = 0;
        for (int i = bits.nextSetBit(0); i >= 0; i = bits.nextSetBit(i + 1)) sum += i;
        return sum;
    }

    public static long characters() {
        long sum = 0;
        for (String text : List.of(TEXT, "\u20ac" + TEXT)) {
            for (int i = 0; i < text.length(); i++) sum += text.charAt(i) ^ i;
        }
        return sum;
    }

    public static long builders() {
        long sum = 0;
        for (int i = 0; i < N / 10; i++) sum += new StringBuilder().append(WORDS[i & 4095]).append('=').append(i)
                .toString().length();
        return sum;
    }

    public static long concatenation() {
        long sum = 0;
        for (int i = 0; i < N / 10; i++) sum += ((String) (sink = WORDS[i & 4095] + '=' + i + ";")).length();
        return sum;
    }

    public static long splitting() { return TEXT.toUpperCase().split(" ").length + TEXT.replace("wo", "x").length(); }

    public static long encoding() {
        return new String(("\u00e9" + TEXT).getBytes(StandardCharsets.UTF_8), StandardCharsets.UTF_8).length()
                + Base64.getDecoder().decode(Base64.getEncoder().encode(BYTES)).length;
    }

    public static long patterns() { return Pattern.compile("[a-f]\\d+w").matcher(TEXT).results().count(); }

    public static long numberText() {
        long sum = 0;
        for (int i = 0; i < N / 50; i++) {
            sum += Integer.parseInt(Integer.toString(INTS[i])) + (long) Double.parseDouble("" + DOUBLES[i] * 99);
        }
        return sum;
    }

    public static long byteBuffers() {
        ByteBuffer buffer = ByteBuffer.wrap(BYTES);
        long sum = 0;
        while (buffer.remaining() >= 7) sum += buffer.getInt() + buffer.getShort() + buffer.get();
        for (int i = 0; i < N - 8; i += 4) sum ^= (long) LONG_VIEW.get(BYTES, i);
        return sum;
    }

    public static long exactArithmetic() {
        long sum = 0;
        for (int n : INTS) sum = Math.addExact(sum, Math.multiplyExact((long) n, n) + Math.floorMod(n - 9999, 7));
        return sum;
    }

    public static long modularArithmetic() {
        long product = 1;
        for (int n : INTS) product = (product * n + 1) % 1_000_000_007L;
        return product;
    }

    public static long longLoop() {
        long sum = 0;
        for (long i = 0; i < N; i++) sum += INTS[(int) i] * i;
        return sum;
    }

    public static long clamping() {
        double sum = 0;
        for (double d : DOUBLES) sum += Math.max(0.2, Math.min(d, 0.7)) + Math.round(d * 9) + Math.signum(d - 0.5);
        return (long) sum;
    }

    public static long transcendentals() {
        double sum = 0;
        for (int i = 0; i < N / 10; i++) {
            double d = DOUBLES[i];
            sum += Math.sin(d) + Math.exp(d) + Math.log(d) + Math.pow(d, 2) + Math.atan2(d, 2) + Math.hypot(d, 1);
        }
        return (long) sum;
    }

    public static long editDistance() {
        int[][] cost = new int[300][300];
        for (int i = 1; i < 300; i++) {
            for (int j = 1; j < 300; j++) {
                int change = cost[i - 1][j - 1] + (TEXT.charAt(i) == TEXT.charAt(j + 999) ? 0 : 1);
                cost[i][j] = Math.min(change, Math.min(cost[i - 1][j], cost[i][j - 1]) + 1);
            }
        }
        return cost[299][299];
    }

    public static long bigIntegers() {
        BigInteger n = new BigInteger(1, BYTES, 0, 128).setBit(0);
        return BigInteger.valueOf(3).modPow(n.shiftRight(1), n).longValue();
    }

    public static long bigProducts() { return BigInteger.valueOf(7).pow(20_000).multiply(new BigInteger(BYTES, 0, 3000)).longValue(); }

    public static long bigDecimals() {
        BigDecimal sum = BigDecimal.ZERO;
        for (int i = 0; i < N / 10; i++) {
            sum = sum.add(BigDecimal.valueOf(INTS[i], 2).divide(BigDecimal.TEN, 2, RoundingMode.HALF_EVEN));
        }
        return sum.longValue();
    }

    public static long digests() throws Exception { return MessageDigest.getInstance("SHA-256").digest(BYTES)[0]; }

    public static long checksums() {
        java.util.zip.CRC32 crc = new java.util.zip.CRC32();
        for (int i = 0; i < N - 100; i += 100) crc.update(BYTES, i, 100);
        return crc.getValue();
    }

    public static long exceptions() {
        long sum = 0;
        for (int i = 0; i < N / 100; i++) {
            try { sum += Integer.parseInt(WORDS[i]); } catch (NumberFormatException e) { sum++; }
        }
        return sum;
    }

    public static long reflection() throws Exception {
        java.lang.reflect.Method area = Shape.class.getMethod("area");
        long sum = 0;
        for (int i = 0; i < N / 10; i++) sum += (Integer) area.invoke(SHAPES[i & 4095]);
        return sum;
    }

    public static long identityHashes() {
        Map<Object, Integer> seen = new IdentityHashMap<>();
        for (int i = 0; i < N / 10; i++) seen.put(new Object(), i);
        return seen.size();
    }

    /** Prints each idiom's name, its result, and its best time in nanoseconds. */
    public static void main(String[] args) throws Exception {
        long nanosEach = Long.parseLong(args[0]) * 1_000_000;
        java.lang.reflect.Method[] methods = Idioms.class.getMethods();
        Arrays.sort(methods, Comparator.comparing(java.lang.reflect.Method::getName));
        for (java.lang.reflect.Method idiom : methods) {
            if (idiom.getReturnType() != long.class || !idiom.getName().matches(args[1])) continue;
            Object result = null;
            long best = Long.MAX_VALUE;
            for (long first = System.nanoTime(), start = first; start - first < nanosEach; start = System.nanoTime()) {
                result = idiom.invoke(null);
                best = Math.min(best, System.nanoTime() - start);
            }
            System.out.println(idiom.getName() + " " + result + " " + best);
        }
    }
}
