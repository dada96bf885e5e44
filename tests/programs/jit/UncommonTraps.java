// A failed guess rebuilds every inlined frame, and is not made again.
//
// run: -Xbatch -XX:+PrintCompilation -Xlog:deoptimization
// expect: 4       UncommonTraps::outer .*made not entrant: uncommon trap
// then: Deoptimizing UncommonTraps::outer .* in UncommonTraps::inner @ \d+: unreached
// then: 3       UncommonTraps::outer \(\d+ bytes\)$
// then: 4       UncommonTraps::outer \(\d+ bytes\)$
// then: ^settled$
// expect: Deoptimizing UncommonTraps::area .*: type_profile
// expect: Deoptimizing UncommonTraps::element .*: range_check
// forbid: (?s)^settled$.*Deoptimizing UncommonTraps::(outer|area|element)
// forbid: COMPILE SKIPPED
//
// A method that surprises the compiler again and again is soon compiled without guesses.
// run: -Xbatch -XX:PerMethodRecompilationCutoff=2 -XX:+PrintCompilation
// expect 2: UncommonTraps::fickle .*uncommon trap
// forbid: (?s)(UncommonTraps::fickle [^\n]*uncommon trap.*){3}
public class UncommonTraps {
  interface Shape {
    int area();
  }

  record Square(int side) implements Shape {
    public int area() {
      return side * side;
    }
  }

  record Strip(int length) implements Shape {
    public int area() {
      return length;
    }
  }

  static final Object LOCK = new Object();

  static double inner(int i, long wide, double real) {
    if (i < 0) return (Thread.holdsLock(LOCK) ? wide : 0) - real;
    return real;
  }

  static double middle(int i, float small) {
    synchronized (LOCK) {
      return small + inner(i, (1L << 40) + i, small * 0.25);
    }
  }

  static double outer(int i, int[] box) {
    return 1e-3 * i + (7L * i + middle(i, i * 0.5f)) + box[0];
  }

  static int area(Shape shape) {
    return shape.area() + 1;
  }

  static int element(int[] array, int index) {
    try {
      return array[index];
    } catch (ArrayIndexOutOfBoundsException e) {
      return -1;
    }
  }

  static int fickle(int phase, int i) {
    if (phase == 1) return i + 1;
    if (phase == 2) return i * 2;
    if (phase == 3) return i ^ 3;
    if (phase == 4) return i >> 4;
    return i;
  }

  static void round(boolean isSurprising) {
    int[] box = {3};
    Shape[] shapes = {new Square(3), isSurprising ? new Strip(4) : new Square(5)};
    double sum = 0;
    for (int i = 0; i < 8000; i++) {
      boolean isOdd = isSurprising && i % 100 == 0;
      sum += outer(isOdd ? -i - 1 : i, box) + area(shapes[i & 1]) + element(box, isOdd ? 1 : 0);
    }
    System.out.println(sum + " " + Thread.holdsLock(LOCK));
  }

  public static void main(String[] args) {
    new Strip(1).area();
    round(false);
    round(true);
    round(true);
    System.out.println("settled");
    round(true);

    long sum = 0;
    for (int i = 0; i < 40_000; i++) sum += fickle(i / 8000, i);
    System.out.println(sum);
  }
}
