import static java.lang.foreign.ValueLayout.*;

import java.lang.foreign.*;
import java.lang.invoke.VarHandle;

/** Loops over memory segments, whose checks of class, owner, liveness, bounds and alignment are made ahead. */
public class Segments {
    static final VarHandle SECOND = MemoryLayout.structLayout(JAVA_DOUBLE, JAVA_DOUBLE)
            .arrayElementVarHandle(MemoryLayout.PathElement.groupElement(1));

    // needs: raw-indices
    // has: VectorStore
    // loop lacks: Guard|Call|Load
    static void fill(MemorySegment ints, int count) {
        for (int i = 0; i < count; i++) ints.setAtIndex(JAVA_INT, i, i * 7);
    }

    // needs: trip-counts
    // has: VectorLoad
    // loop lacks: Guard|Call
    static long sum(MemorySegment ints) {
        long sum = 0;
        for (long offset = 0; offset < ints.byteSize(); offset += 4) sum += ints.get(JAVA_INT, offset);
        return sum;
    }

    // has: VectorStore
    // loop lacks: Guard|Call
    static void addScaled(MemorySegment from, MemorySegment to, long count) {
        for (long i = 0; i < count; i++) to.setAtIndex(JAVA_DOUBLE, i, to.getAtIndex(JAVA_DOUBLE, i) + from.getAtIndex(JAVA_DOUBLE, i) * 0.25);
    }

    // needs: alignment-checks
    // needs: raw-floats
    // loop lacks: Guard|Call|Load.* \.|Reinterpret
    static void halve(MemorySegment pairs, long count) {
        for (long i = 0; i < count; i++) SECOND.set(pairs, 0L, i, (double) SECOND.get(pairs, 0L, i) / 2 + i);
    }

    public static void main(String[] args) {
        // The profiles of the JDK's code see every kind of segment.
        for (MemorySegment other : new MemorySegment[] {MemorySegment.ofArray(new long[200]), MemorySegment.ofArray(new double[200]), Arena.ofAuto().allocate(1600, 8)}) {
            for (int i = 0; i < 1000; i++) SECOND.set(other, 0L, i % 100L, (double) SECOND.get(other, 0L, 0L) + other.get(JAVA_INT, 4));
        }
        MemorySegment segment;
        long hash = 0;
        try (Arena arena = Arena.ofConfined()) {
            segment = arena.allocate(1600, 8);
            for (int i = 0; i < 500; i++) {
                fill(segment, 400 - i % 3);
                halve(segment, 100);
                addScaled(segment, segment.asSlice(i % 9 * 8), 190);
                hash = hash * 31 + sum(segment);
            }
            System.err.println(hash);
        }
        try {
            sum(segment);
        } catch (IllegalStateException e) {
            System.err.println(e);
        }
    }
}
