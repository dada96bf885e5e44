// On-stack replacement: entering a running loop, and each way of leaving it.
//
// run: -Xbatch -XX:+PrintCompilation -Xlog:jit+osr -Xlog:deoptimization
// expect: %  b  3       Loops::everyType @ \d+
// then: Entering Loops::everyType @ .* at level 3
// then: %  b  4       Loops::everyType @ \d+
// then: Entering Loops::everyType @ .* at level 4
// expect: Entering Loops::lockedThrow
// expect: Entering Loops::withOperands
// expect 3: Deoptimizing Loops::phases @ .* at level 4 .*: unreached
// forbid: COMPILE SKIPPED
//
// run: -Xbatch -XX:-UseOnStackReplacement -XX:+PrintCompilation -Xlog:jit+osr
// forbid: ::\S+ @
//
// Leaving and entering a loop again and again does not grow the native stack.
// run: -Xss256k -Xbatch -XX:CompileThresholdScaling=0.001 -XX:TieredStopAtLevel=1 -XX:DeoptimizeEvery=1 -Xlog:jit+osr
// expect 1000: Entering Loops::allocating
public class Loops {
  static String everyType(int n, long step, String label) {
    long sum = 0;
    double product = 1;
    float fraction = 0.5f;
    int[] tally = new int[4];
    for (int i = 0; i < n; i++) {
      sum += step;
      product = product * 1.000001 + 0.25;
      fraction = 1 - fraction / 2;
      tally[i & 3]++;
    }
    return label + sum + " " + product + " " + fraction + " " + tally[3];
  }

  static synchronized void lockedThrow(Object inner, int n) {
    synchronized (inner) {
      for (int i = 0; ; i++) {
        if (i == n) throw new IllegalStateException("after " + i + " " + Thread.holdsLock(inner));
      }
    }
  }

  // The left operand stays on the stack while the loop runs.
  static long withOperands(long base, int n) {
    return base + switch (n) {
      case 0 -> 0;
      default -> {
        int sum = 0;
        for (int i = 0; i < n; i++) sum += i % 7;
        yield sum;
      }
    };
  }

  static long phases() {
    long sum = 0;
    for (int i = 0; i < 600_000; i++) {
      if (i < 200_000) sum += i;
      else if (i < 350_000) sum ^= i * 3L;
      else if (i < 500_000) sum -= i / 5;
      else sum += sum >> 9;
    }
    return sum;
  }

  static int allocating() {
    int total = 0;
    for (int i = 0; i < 3000; i++) total += new int[2][i & 3][1].length;
    return total;
  }

  public static void main(String[] args) {
    System.out.println(everyType(150_000, 1L << 33, "types "));
    Object inner = new Object();
    try {
      lockedThrow(inner, 150_000);
    } catch (IllegalStateException e) {
      System.out.println(e.getMessage() + " " + Thread.holdsLock(inner) + " " + Thread.holdsLock(Loops.class));
    }
    System.out.println(withOperands(1L << 40, 150_000));
    System.out.println(phases());
    System.out.println(allocating());
  }
}
