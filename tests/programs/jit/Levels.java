// Each level is reached when, and only when, the flags say so.
//
// run: -Xbatch -XX:+PrintCompilation
// expect: ^ *\d+ +\d+    b  3       Levels::mix \(\d+ bytes\)$
// then: b  4       Levels::mix \(\d+ bytes\)$
// then: b  3       Levels::mix .*   made not entrant: not used$
// expect: b  1       Levels::getSeed
// expect: \d  s!b  4       Levels::guarded
// expect: bn 0       java.lang.reflect.Array::getInt \(native\)   \(static\)$
// forbid: [234]       Levels::getSeed
// forbid: Levels::rare
// forbid: COMPILE SKIPPED
//
// run: -Xbatch -XX:+PrintCompilation -XX:TieredStopAtLevel=1
// expect: 1       Levels::mix
// forbid: [234]       \S+::
//
// run: -Xbatch -XX:+PrintCompilation -XX:TieredStopAtLevel=2
// expect: 2       Levels::mix
// forbid: [34]       \S+::
//
// run: -Xbatch -XX:+PrintCompilation -XX:TieredStopAtLevel=3
// expect: 3       Levels::mix
// forbid: 4       \S+::
//
// run: -Xbatch -XX:+PrintCompilation -XX:-TieredCompilation
// expect: 4       Levels::mix
// forbid: [123]       \S+::
//
// run: -Xbatch -XX:+PrintCompilation -XX:CompileThresholdScaling=0.1 -XX:-UseOnStackReplacement
// expect: 3       Levels::rare
//
// run: -Xbatch -XX:+PrintCompilation -XX:Tier4InvocationThreshold=1000000 -XX:Tier4CompileThreshold=1000000
// expect: 3       Levels::mix
// forbid: 4       Levels::mix
//
// run: -Xint -XX:+PrintCompilation
// forbid: ::
public class Levels {
  private int seed = 17;

  int getSeed() {
    return seed;
  }

  static int mix(int a, int b) {
    return (a & 1) == 0 ? a * 31 + b : a ^ (b >>> 3);
  }

  synchronized int guarded(int value) {
    try {
      return value / seed;
    } catch (ArithmeticException e) {
      return 0;
    }
  }

  static int rare(int value) {
    return value > 20 ? value : -value;
  }

  public static void main(String[] args) {
    Levels levels = new Levels();
    int hash = 0;
    double roots = 0;
    for (int i = 0; i < 20_000; i++) {
      hash += mix(i, levels.getSeed()) + levels.guarded(i);
      if (i % 20 == 0) roots += java.lang.reflect.Array.getInt(new int[] {i}, 0);
      if (i % 400 == 0) hash += rare(i);
    }
    System.out.println(hash + " " + roots);
  }
}
