// Loops over segments whose checks have been moved out, or which use vectors. Each is warmed up, and then given
// what breaks one guess. It must throw the same, and leave the same bytes, as if it had checked every access.
// jdk: 25
// collect-flags: -XX:CollectEvery=20000
import static java.lang.foreign.ValueLayout.*;

import java.lang.foreign.*;
import java.lang.invoke.VarHandle;
import java.util.*;
import java.util.function.Supplier;

public class SegmentChecks {
    interface Loop {
        long run(MemorySegment segment, long from, long to, long extra);
    }

    static final int SIZE = 1024;
    static final VarHandle SECOND = MemoryLayout.structLayout(JAVA_INT, JAVA_INT).arrayElementVarHandle(MemoryLayout.PathElement.groupElement(1));
    static final List<Supplier<?>> CASES = new ArrayList<>();
    static final MemorySegment MEMORY = Arena.global().allocate(SIZE, 64);

    static long up(MemorySegment segment, long from, long to, long extra) {
        long sum = 0;
        for (long at = from; at < to; at += 4) sum += segment.get(JAVA_INT, at + extra);
        return sum;
    }

    static long upInclusive(MemorySegment segment, long from, long to, long extra) {
        long at = from;
        for (; at <= to; at += 4) segment.set(JAVA_INT, at, (int) at);
        return at;
    }

    static long down(MemorySegment segment, long from, long to, long extra) {
        long hash = 0;
        for (long at = to - 3; at >= from; at -= 3) hash = hash * 31 + segment.get(JAVA_SHORT_UNALIGNED, at - extra);
        return hash;
    }

    static long intOffsets(MemorySegment segment, long from, long to, long extra) {
        for (int i = (int) (from / 4); i < (int) (to / 4); i++) segment.set(JAVA_INT, i * 4 + (int) extra, i);
        return 0;
    }

    static long wrappingOffsets(MemorySegment segment, long from, long to, long extra) {
        for (int i = (int) from; i < (int) to; i++) segment.set(JAVA_BYTE, (i + (int) extra) - extra, (byte) i);
        return 0;
    }

    static long structs(MemorySegment segment, long from, long to, long extra) {
        for (long i = from >> 1; i < to >> 3; i++) SECOND.set(segment, extra, i, (int) SECOND.get(segment, 0L, i) + 1);
        return 0;
    }

    static long overlapping(MemorySegment segment, long from, long to, long extra) {
        for (long at = from; at < to - 64; at += 4)
            segment.set(JAVA_INT_UNALIGNED, at + extra, segment.get(JAVA_INT_UNALIGNED, at) + 1);
        return 0;
    }

    static long mixedSizes(MemorySegment segment, long from, long to, long extra) {
        for (int i = 0; i < (int) to / 8; i++) segment.setAtIndex(JAVA_INT, i + extra, segment.get(JAVA_BYTE, i + from));
        return 0;
    }

    static long seesArray(int[] array, MemorySegment view) {
        long hash = 0;
        for (int i = 0; i < array.length; i++) {
            hash = hash * 31 + array[3];
            view.set(JAVA_BYTE, 12 + (i & 3), (byte) i);
            hash += array[3];
            array[4] = i;
            hash += view.get(JAVA_BYTE, 16);
            array[4] = 0;
        }
        return hash;
    }

    static String outcome(Loop loop, MemorySegment segment, long... values) {
        for (int i = 0; i < SIZE; i++) MEMORY.set(JAVA_BYTE, i, (byte) (i * i));
        String result;
        try {
            result = String.valueOf(loop.run(segment, values[0], values[1], values[2]));
        } catch (RuntimeException e) {
            result = e.getClass().getSimpleName();
        }
        return result + "/" + Arrays.hashCode(MEMORY.toArray(JAVA_BYTE));
    }

    // A failed guess is not made again, so each case gets a copy of this class, with code of its own.
    public static Supplier<String> warmUp(String name, long[] values) {
        Loop loop = switch (name) {
            case "up" -> SegmentChecks::up;
            case "upInclusive" -> SegmentChecks::upInclusive;
            case "down" -> SegmentChecks::down;
            case "intOffsets" -> SegmentChecks::intOffsets;
            case "wrappingOffsets" -> SegmentChecks::wrappingOffsets;
            case "structs" -> SegmentChecks::structs;
            case "overlapping" -> SegmentChecks::overlapping;
            default -> SegmentChecks::mixedSizes;
        };
        for (int i = 0; i < 40; i++) loop.run(MEMORY, 0, SIZE - 8, 0);
        return () -> name + outcomes(loop, values);
    }

    static String outcomes(Loop loop, long[] values) {
        StringBuilder outcomes = new StringBuilder();
        for (int i = 0; i < values.length; i += 3) outcomes.append(' ').append(outcome(loop, MEMORY, Arrays.copyOfRange(values, i, i + 3)));
        return outcomes + " " + outcome(loop, MEMORY.asSlice(2), 0, 100, 0) + " " + outcome(loop, MEMORY.asSlice(0, 0), 0, 0, 0);
    }

    static void add(String name, long... values) throws Exception {
        var location = SegmentChecks.class.getProtectionDomain().getCodeSource().getLocation();
        Class<?> copy = new java.net.URLClassLoader(new java.net.URL[] {location}, null).loadClass("SegmentChecks");
        CASES.add((Supplier<?>) copy.getMethod("warmUp", String.class, long[].class).invoke(null, name, values));
    }

    public static void main(String[] args) throws Exception {
        final long max = Long.MAX_VALUE, min = Long.MIN_VALUE;
        // Each three are from, to and extra.
        for (long distance : new long[] {1, 3, 4, 5, 28, 31, 32, 33, 64}) add("overlapping", 0, SIZE, distance, 64, SIZE, -distance);
        add("mixedSizes", 0, SIZE, 0, 3, SIZE, 5);
        add("up", 8, 8, 0, 8, 4, 0, 4, 1021, 0, 0, 1025, 0);
        add("up", -4, 100, 4, -4, 100, 0);
        add("up", 0, 100, max - 20);
        add("up", max - 103, max, min + 104);
        add("up", 0, 1L << 34, 0);
        add("up", 1L << 34, 0, 0, 0, 100, 2);
        add("upInclusive", 0, 1020, 0, 0, 1023, 0, 0, 1024, 0);
        add("upInclusive", 0, max, 0);
        add("down", 0, 1025, 0, 1, 1024, 1, 0, 1026, 0);
        add("down", 0, 1023, 1);
        add("down", min, 100, 0);
        add("intOffsets", 1L << 32, (1L << 32) + 100, 0, -8, 100, 8, 0, 1028, 0);
        add("wrappingOffsets", 0, 100, Integer.MAX_VALUE - 50);
        add("structs", 0, 1000, 8, 0, 1032, 0);
        add("structs", 1L << 62, max, 0, (1L << 61) - 40, max, 0, 0, 100, max - 7);
        int[] array = new int[100];
        long hash = 0;
        for (int i = 0; i < 300; i++) hash += seesArray(array, MemorySegment.ofArray(array));
        System.out.println("seesArray " + hash);
        // Only now, since after one failure the JDK's own checks are no longer guessed to pass.
        for (Supplier<?> each : CASES) System.out.println(each.get());
    }
}
