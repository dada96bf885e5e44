// Deoptimization finds no room for an eliminated object. No handler may see null in its place, no lock may stay
// taken, and every `finally` must run.
//
// HotSpot cannot even resolve the first `catch` in a heap this full, so the answer is given here.
// output: 191976000
// output: -5
// output: true
// output: 0 false false
// output: true -9
// output: true
//
// flags: -Xmx8m
// run: -Xbatch -Xlog:deoptimization -Xlog:exceptions -XX:CompileCommand=dontinline,*::fillsAt
// expect: Deoptimizing \S+::needing .* level 4 in \S+::inner .*: unreached
// then: OutOfMemoryError caught in \S+::behaves
// expect: Deoptimizing \S+::notNeeding .* level 4 .*: unreached
// expect: Deoptimizing \S+::readInFinally .* level 4 .*: unreached
// expect: Deoptimizing \S+::looping @ .* level 4 .*: unreached
public class FullHeapDeoptimization {
  static final Object LOCK = new Object();
  static Object[] hoard;
  static int rare;
  static int unfinished;
  static long lastRead;

  static void fill() {
    for (int length = 1 << 16; length > 0; length /= 16) {
      try {
        while (true) {
          Object[] next = new Object[length];
          next[0] = hoard;
          hoard = next;
        }
      } catch (OutOfMemoryError e) {
        // On to smaller pieces.
      }
    }
  }

  static int inner(int i) {
    unfinished++;
    try {
      if (i < 0) rare++;
      return i;
    } finally {
      unfinished--;
    }
  }

  static synchronized long needing(int i) {
    long[] box = new long[16];
    box[3] = i;
    unfinished++;
    try {
      synchronized (new Object()) {
        synchronized (LOCK) {
          return inner(i) + box[3];
        }
      }
    } finally {
      unfinished--;
    }
  }

  static long readInFinally(int i) {
    long[] box = new long[16], other = new long[16];
    box[3] = other[5] = i;
    try {
      if (fillsAt(i + 9)) rare++;
      return other[5];
    } finally {
      lastRead = box[3];
    }
  }

  static long notNeeding(int i) {
    try {
      long[] box = new long[16];
      box[3] = i;
      if (i < 0) rare++;
      return box[3];
    } catch (OutOfMemoryError e) {
      return i;
    }
  }

  static boolean fillsAt(int left) {
    if (left == 0) fill();
    return left == 0;
  }

  static long looping(int n) {
    long sum = 0;
    for (int i = 0; i <= n; i++) {
      long[] box = new long[16];
      box[3] = i;
      try {
        if (fillsAt(n - i)) rare++;
        sum += box[3];
      } catch (IllegalStateException e) {
        sum += box[3];
      }
    }
    return sum;
  }

  // Either the right answer, or the error.
  static boolean behaves(java.util.function.LongSupplier action, long expected) {
    try {
      return action.getAsLong() == expected;
    } catch (OutOfMemoryError e) {
      return true;
    } finally {
      hoard = null;
    }
  }

  public static void main(String[] args) {
    long sum = 0;
    for (int i = 0; i < 8000; i++) sum += needing(i) + notNeeding(i) + 3 * readInFinally(i);
    System.out.println(sum);

    fill();
    long result = notNeeding(-5);
    hoard = null;
    System.out.println(result);

    System.out.println(behaves(() -> {
      fill();
      return needing(-7);
    }, -14));
    System.out.println(unfinished + " " + Thread.holdsLock(LOCK) + " " + Thread.holdsLock(FullHeapDeoptimization.class));
    boolean isRight = behaves(() -> readInFinally(-9), -9);
    System.out.println(isRight + " " + lastRead);
    System.out.println(behaves(() -> looping(120_000), 120_000L * 120_001 / 2));
  }
}
