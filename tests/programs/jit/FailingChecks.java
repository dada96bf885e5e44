// A check that keeps failing gets compiled code that throws, with the interpreter's message and stack trace.
//
// run: -Xbatch -Xlog:deoptimization -XX:+PrintCompilation
// expect: Deoptimizing FailingChecks::fail
// then: ^settled$
// forbid: (?s)^settled$.*?Deoptimizing FailingChecks::fail
//
// run: -Xbatch -Xlog:deoptimization -XX:TieredStopAtLevel=1
// expect: Deoptimizing FailingChecks::fail
// forbid: (?s)^settled$.*?Deoptimizing FailingChecks::fail
import java.util.TreeSet;

public class FailingChecks {
  static final int KINDS = 9;
  static int[] missing;
  static int[] three = new int[3];
  static Object[] strings = new String[1];
  static Object boxed = 1;
  static int zero;

  static Object fail(int kind) {
    switch (kind) {
      case 0: return missing[0];
      case 1: return three[zero + 3];
      case 2: return (String) boxed;
      case 3: return strings[0] = boxed;
      case 4: return kind / zero;
      case 5: return new int[zero - 5];
      case 6: return new String[zero - 6];
      case 7: return new long[zero][zero - 7][zero - 8];
      default: return new int[zero + 1][zero + 2];
    }
  }

  // Each must be an exception of its own, with no cause and nothing suppressed yet.
  static String describe(RuntimeException e) {
    e.initCause(new Error()).addSuppressed(new Error());
    return e + " at " + e.getStackTrace()[0] + " " + e.getStackTrace().length + " " + e.getSuppressed().length;
  }

  static void round(TreeSet<String> seen, int count) {
    for (int i = 0; i < count; i++) {
      try {
        fail(i % KINDS);
      } catch (RuntimeException e) {
        if (i >= count - KINDS) seen.add(describe(e));
      }
    }
  }

  public static void main(String[] args) {
    TreeSet<String> seen = new TreeSet<>();
    round(seen, KINDS);
    round(seen, 2000);
    System.out.println("settled");
    round(seen, 500);
    seen.forEach(System.out::println);
  }
}
