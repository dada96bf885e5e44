// Stack traces, exceptions, overflows and collections, through compiled, inlined and interpreted frames.
//
// run: -Xbatch -XX:+PrintCompilation -Xlog:gc
// expect: 4       MixedStacks::descend
// expect: 4       MixedStacks::many
// expect: 4       MixedStacks::overflow
// then: Pause Full
// forbid: COMPILE SKIPPED
public class MixedStacks {
  static int finallies;

  static String descend(int depth, String held, Runnable bottom) {
    if (depth == 0) {
      bottom.run();
      return held;
    }
    try {
      return through(depth, held, bottom);
    } finally {
      finallies++;
    }
  }

  static synchronized String through(int depth, String held, Runnable bottom) {
    char[] own = {(char) ('a' + depth)};
    return descend(depth - 1, held, bottom).concat(new String(own));
  }

  // More arguments of each bank than there are registers.
  static double many(int a, long b, double c, Object d, float e, int f, long g, double h, Object i, float j,
      int k, long l, double m, int[] n, float o, double p, double q, double r, Runnable s) {
    s.run();
    return a + b + c + e + f + g + h + j + k + l + m + n[0] + o + p + q + r + (d == i ? 1 : 0);
  }

  static double callMany(int x, Runnable action) {
    Object same = new Object();
    return many(x, 2, 3, same, 5, -6, 7L << 32, 8, same, 10, 11, 12, 13, new int[] {x}, 15, 16, 17, 18, action);
  }

  static int overflow(int limit, long a, Object lock) {
    synchronized (lock) {
      return limit == 0 ? 0 : overflow(limit - 1, a + 1, lock) + 1;
    }
  }

  static void printTrace(Throwable thrown) {
    for (StackTraceElement frame : thrown.getStackTrace()) System.out.println("  " + frame);
  }

  public static void main(String[] args) {
    Runnable[] idle = {() -> {}, () -> {}, () -> {}};
    Object lock = new Object();
    double sum = 0;
    for (int i = 0; i < 7000; i++) {
      sum += descend(1, "", idle[i % 3]).length() + callMany(i, idle[i % 3]) + overflow(1, i, lock);
    }
    System.out.println(sum);

    System.out.println(descend(4, new String("held "), System::gc) + " " + callMany(1, System::gc));
    descend(2, "", () -> printTrace(new Throwable()));
    finallies = 0;
    try {
      descend(3, "", () -> callMany(0, null));
    } catch (NullPointerException e) {
      printTrace(e);
      System.out.println(finallies + " " + Thread.holdsLock(MixedStacks.class));
    }
    for (int i = 0; i < 2; i++) {
      try {
        overflow(-1, 0, lock);
      } catch (StackOverflowError e) {
        System.out.println(e.getStackTrace()[5].getMethodName() + " " + Thread.holdsLock(lock));
      }
    }
  }
}
