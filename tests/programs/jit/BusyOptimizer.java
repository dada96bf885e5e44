// While tasks wait for level 4, a warm method goes to level 2, and is profiled once the queue is short again.
//
// run: -Xbatch -XX:CompileThresholdScaling=0.01 -XX:+PrintCompilation -XX:Tier3DelayOn=0 -XX:Tier3DelayOff=0 -XX:CompileCommand=compileonly,*Work::*
// expect: (?s) (\d+) +b  2       \S+Work::applyAsInt \(\d+ bytes\)$.* \1 +b  2 [^\n]*made not entrant: not used$
// expect 48: b  4       \S+Work::applyAsInt \(\d+ bytes\)$
//
// run: -Xbatch -XX:CompileThresholdScaling=0.01 -XX:+PrintCompilation -XX:Tier3DelayOn=8 -XX:CompileCommand=compileonly,*Work::*
// expect 48: b  4       \S+Work::applyAsInt \(\d+ bytes\)$
// forbid: b  2
//
// modes: default
import java.util.function.IntUnaryOperator;

public class BusyOptimizer extends ClassLoader {
  public static class Work implements IntUnaryOperator {
    public int applyAsInt(int x) {
      return Integer.toString(x, 7).concat(Integer.toHexString(x)).indexOf('3');
    }
  }

  static int heat(IntUnaryOperator work, int calls) {
    int sum = 0;
    for (int i = 0; i < calls; i++) sum += work.applyAsInt(i & 3);
    return sum;
  }

  public static void main(String[] args) throws Exception {
    byte[] file = BusyOptimizer.class.getResourceAsStream("BusyOptimizer$Work.class").readAllBytes();
    IntUnaryOperator[] copies = new IntUnaryOperator[48];
    for (int i = 0; i < copies.length; i++) {
      Class<?> copy = new BusyOptimizer().defineClass(null, file, 0, file.length);
      copies[i] = (IntUnaryOperator) copy.getConstructor().newInstance();
    }
    Thread[] threads = new Thread[8];
    for (int t = 0; t < threads.length; t++) {
      int first = t;
      threads[t] = new Thread(() -> {
        for (int i = first; i < copies.length; i += threads.length) heat(copies[i], 400);
      });
      threads[t].start();
    }
    for (Thread thread : threads) thread.join();
    int sum = 0;
    for (IntUnaryOperator copy : copies) sum += heat(copy, 400);
    System.out.println(sum);
  }
}
