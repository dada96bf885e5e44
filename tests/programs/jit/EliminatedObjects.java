// Deoptimization makes the objects that compiled code never allocated, each once.
//
// run: -Xbatch -XX:+PrintNMethods -XX:CompileCommand=compileonly,EliminatedObjects*::* -XX:CompileCommand=compileonly,*.Object::* -Xlog:deoptimization
// expect: object#\d: EliminatedObjects\$Pair .*=object#\d
// expect: Deoptimizing EliminatedObjects::trapping .*: unreached
// expect: Deoptimizing EliminatedObjects::looping @ .*: unreached
// expect: Deoptimizing EliminatedObjects::calling .*: exception
public class EliminatedObjects {
  static final class Leaf {
    final long wide;
    final byte narrow;
    final Object real;

    Leaf(long wide, byte narrow, Object real) {
      this.wide = wide;
      this.narrow = narrow;
      this.real = real;
    }
  }

  static final class Pair {
    final Leaf left;
    final Leaf right;

    Pair(Leaf left, Leaf right) {
      this.left = left;
      this.right = right;
    }
  }

  static class Hook {
    int value() {
      return 1;
    }
  }

  static class LateHook extends Hook {
    static Hook make() {
      return new LateHook();
    }

    int value() {
      return 2;
    }
  }

  static Hook hook = new Hook();

  static long trapping(int i, Object real) {
    Leaf leaf = new Leaf(i * (1L << 33), (byte) i, real);
    Pair pair = new Pair(leaf, leaf);
    double[] reals = {i * 0.5, 2};
    if (i < 0) {
      System.out.println(pair.left == pair.right && pair.left == leaf && leaf.real == real);
      System.out.println(reals[0] + reals.length);
    }
    return pair.left.wide + pair.right.narrow + (long) reals[0];
  }

  static long looping(int n) {
    long sum = 0;
    for (int i = 0; i < n; i++) {
      Leaf leaf = new Leaf(sum, (byte) i, null);
      if (i == n - 1) System.out.println(leaf.wide);
      sum += leaf.narrow + 1;
    }
    return sum;
  }

  static long calling(int i, Runnable action) {
    Leaf leaf = new Leaf(i, (byte) hook.value(), action);
    try {
      action.run();
    } catch (IllegalStateException e) {
      return leaf.real == action ? -leaf.wide : 0;
    }
    return leaf.wide + leaf.narrow;
  }

  public static void main(String[] args) {
    IllegalStateException failure = new IllegalStateException();
    Runnable[] actions = {() -> {}, () -> {}, () -> {}, () -> {
      throw failure;
    }};
    Object real = new Object();
    long sum = 0;
    for (int i = 0; i < 8000; i++) sum += trapping(i, real) + calling(i, actions[i & 3]);
    System.out.println(sum);
    System.out.println(trapping(-3, new StringBuilder()));
    System.out.println(calling(7, () -> {
      hook = LateHook.make();
      throw failure;
    }));
    System.out.println(looping(120_000));
  }
}
