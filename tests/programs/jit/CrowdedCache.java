// More code than the cache holds: it is evicted, moved and unloaded while threads run in it.
//
// run: -Xbatch -XX:ReservedCodeCacheSize=256k -XX:+VerifyCodeCache -XX:+PrintCompilation -Xlog:codecache -XX:+PrintCodeCache
// expect 20: made not entrant: evicted
// expect: Reclaimed \d+ nmethods
// expect: ^crowded$
// then: CrowdedCache\$Plugin::.*made not entrant: unloaded
// then: ^unloaded$
// then: 4       CrowdedCache::latecomer
// then: full_count=[1-9]\d*\nCompilation: enabled
// forbid: COMPILE SKIPPED
//
// run: -Xbatch -XX:+StressCodeCache -XX:+PrintCompilation -Xlog:codecache
// expect 100: Compacted: moved [1-9]
// expect 20: made not entrant: evicted
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntUnaryOperator;

public class CrowdedCache {
  public static class Plugin implements IntUnaryOperator {
    private final int[] table = new int[16];

    public int applyAsInt(int x) {
      int[] t = table;
      for (int i = 0; i < 3; i++) {
        t[x & 15] += t[(x >> 1) & 15] ^ t[(x >> 2) & 15] + t[(x >> 3) & 15] - t[(x + 1) & 15] + i;
        if ((x & 1) == 0) x += t[(x >> 4) & 15] * t[(x >> 5) & 15] + t[(x >> 6) & 15] + new int[] {x, i}[x >> 1 & 1];
        if ((x & 2) == 0) x ^= t[(x >> 7) & 15] - t[(x >> 8) & 15] * t[(x >> 9) & 15] + new int[] {i, x}[x & 1];
        if ((x & 4) == 0) x -= t[(x >> 10) & 15] | t[(x >> 11) & 15] & t[(x >> 12) & 15] + Integer.signum(x);
      }
      return x;
    }
  }

  static class PluginLoader extends ClassLoader {
    IntUnaryOperator instantiate(byte[] file) throws ReflectiveOperationException {
      return (IntUnaryOperator) defineClass(null, file, 0, file.length).getConstructor().newInstance();
    }
  }

  static int exercise(IntUnaryOperator plugin, int depth) {
    if (depth > 0) return exercise(plugin, depth - 1) + 1;
    int sum = 0;
    for (int i = 0; i < 260; i++) sum += plugin.applyAsInt(i);
    return sum;
  }

  // Code is cold only after an epoch of 100 ms without use, however fast the machine is.
  static void outlastEpoch() {
    try {
      Thread.sleep(110);
    } catch (InterruptedException e) {
      throw new AssertionError(e);
    }
  }

  static void crowd(byte[] file) throws Exception {
    List<IntUnaryOperator> plugins = new ArrayList<>();
    for (int i = 0; i < 160; i++) plugins.add(new PluginLoader().instantiate(file));
    long[] sums = new long[2];
    Thread[] threads = new Thread[sums.length];
    for (int t = 0; t < threads.length; t++) {
      int id = t;
      threads[t] = new Thread(() -> {
        for (int i = id; i < plugins.size(); i += sums.length) {
          sums[id] += exercise(plugins.get(i), 10);
          if (i % 20 == id) outlastEpoch();
        }
      });
      threads[t].start();
    }
    for (Thread thread : threads) thread.join();
    System.out.println(sums[0] + " " + sums[1]);
  }

  static int latecomer(int x) {
    return x % 3 == 0 ? x / 3 : x * 2;
  }

  public static void main(String[] args) throws Exception {
    try (InputStream in = CrowdedCache.class.getResourceAsStream("CrowdedCache$Plugin.class")) {
      crowd(in.readAllBytes());
    }
    System.out.println("crowded");
    System.gc();
    System.out.println("unloaded");
    int sum = 0;
    for (int i = 0; i < 10_000; i++) sum += latecomer(i);
    System.out.println(sum);
  }
}
