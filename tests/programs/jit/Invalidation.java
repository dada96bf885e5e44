// Loading a class deoptimizes the frames that assumed it would not be, on every stack.
//
// run: -Xbatch -XX:+PrintCompilation -Xlog:deoptimization
// expect: Loading Invalidation\$Second invalidates Invalidation::around .* at level 4
// then: 4       Invalidation::around .*made not entrant: dependency broken
// expect 5: Deoptimizing Invalidation::around .*: invalidated
// expect: Deoptimizing Invalidation::catching .*: exception
// expect: Deoptimizing Invalidation::spin @ .*: invalidated
// forbid: COMPILE SKIPPED
public class Invalidation {
  static class First {
    int value() {
      return 1;
    }
  }

  static class Second extends First {
    static First make() {
      return new Second();
    }

    int value() {
      return 2;
    }
  }

  static class Quiet {
    int value() {
      return 3;
    }
  }

  static class Loud extends Quiet {
    static Quiet make() {
      return new Loud();
    }

    int value() {
      return 4;
    }
  }

  static class Running {
    boolean goesOn() {
      return true;
    }
  }

  static class Stopped extends Running {
    static Running make() {
      return new Stopped();
    }

    boolean goesOn() {
      return false;
    }
  }

  static First first = new First();
  static Quiet quiet = new Quiet();
  static volatile Running running = new Running();
  static volatile long spins;

  // So many kinds that the call is never inlined, and its caller is on the stack while it runs.
  static final Runnable[] IDLE = {() -> {}, () -> {}, () -> {}, () -> {}};

  static double around(int depth, Runnable action) {
    long before = first.value() * (1L << 35);
    action.run();
    return before + first.value() * 0.5 + depth;
  }

  static int catching(Runnable action) {
    int before = quiet.value();
    try {
      action.run();
    } catch (IllegalStateException e) {
      before += 100;
    }
    return before * 10 + quiet.value();
  }

  static void nest(int depth) {
    if (depth == 0) {
      first = Second.make();
    } else {
      System.out.println(around(depth, () -> nest(depth - 1)));
    }
  }

  static void spin() {
    while (running.goesOn()) spins++;
  }

  public static void main(String[] args) throws InterruptedException {
    Runnable throwing = () -> {
      throw new IllegalStateException();
    };
    double sum = 0;
    for (int i = 0; i < 8000; i++) sum += around(i, IDLE[i & 3]) + catching(i % 50 == 0 ? throwing : IDLE[i & 3]);
    System.out.println(sum);

    nest(5);
    System.out.println(catching(() -> {
      quiet = Loud.make();
      throw new IllegalStateException();
    }));

    Thread spinner = new Thread(Invalidation::spin);
    spinner.start();
    while (spins < 300_000) Thread.sleep(1);
    running = Stopped.make();
    spinner.join();
    System.out.println("stopped");
  }
}
