// Code that was compiled before its constants were resolved resolves them as the interpreter would.
//
// run: -Xbatch -XX:TieredStopAtLevel=1 -XX:+PrintCompilation
// expect: 1       LateResolution::step
// then: ^Statics initialized
// forbid: LateResolution::step .*made not entrant
//
// run: -Xbatch -XX:+PrintCompilation
// expect: 4       LateResolution::step
// then: LateResolution::step .*made not entrant: uncommon trap
// forbid: COMPILE SKIPPED
public class LateResolution {
  static class Statics {
    static long count = 5;

    static {
      // Only this thread may use the class yet, so what it resolves must not be remembered for others.
      count += (Long) step(1);
      Thread other = new Thread(() -> seenByOther = step(1));
      other.start();
      try {
        other.join(50);
      } catch (InterruptedException e) {
        throw new AssertionError(e);
      }
      count += 100;
      waiting = other;
      System.out.println("Statics initialized");
    }
  }

  static class Failing {
    static int value = Integer.parseInt("none");

    static int get() {
      return value;
    }
  }

  interface Named {
    String name();
  }

  static class Base {
    byte small = -3;

    public String name() {
      return "base";
    }
  }

  static class Derived extends Base implements Named {
    volatile double real;
  }

  static class Element {}

  static Thread waiting;
  static Object seenByOther;

  static Object step(int which) {
    switch (which) {
      case 0: return new long[][] {new long[1]};
      case 1: return Statics.count;
      case 2: return Failing.get();
      case 3: {
        Derived derived = new Derived();
        derived.real = derived.small * 0.5;
        return derived.real;
      }
      case 4: return ((Named) (Object) new Derived()).name().concat(new Base().name());
      case 5: return new Element[2][3].getClass().getName().concat(new Element[1].getClass().getName());
      case 6: return (Object) "text" instanceof Element ? "odd" : Element.class;
      case 7: return (Element) (Object) "a late constant";
      default: return null;
    }
  }

  public static void main(String[] args) throws InterruptedException {
    for (int i = 0; i < 7000; i++) step(0);
    for (int round = 0; round < 3; round++) {
      for (int which = 1; which <= 7; which++) {
        try {
          System.out.println(step(which));
        } catch (LinkageError | ClassCastException e) {
          System.out.println(e.getClass().getName());
        }
      }
    }
    waiting.join();
    System.out.println(seenByOther);
  }
}
