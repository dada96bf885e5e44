// flags: -Xmx96m
// collect-flags: -XX:CollectEvery=0 -Xmn32m
// run: -XX:ParallelGCThreads=4 -XX:+VerifyAfterGC -Xlog:gc
// expect: Pause Young
// run: -XX:+UseConcurrentGC -XX:+VerifyAfterGC -Xlog:gc
// expect: Pause Young
// Graphs with far more fields than a collection's work lists may hold.
import java.util.Arrays;

public class WideGraphs {
    static Object sink;

    static void collectYoung() {
        for (int i = 0; i < 1000; i++) sink = new byte[40_000];
    }

    static long sum(Object[] numbers) {
        long sum = 0;
        for (Object number : numbers) sum += ((int[]) number)[0];
        return sum;
    }

    public static void main(String[] args) {
        Object[] old = new Object[3_000_000];
        System.gc();
        Arrays.fill(old, new int[] {7});
        for (int i = 0; i < old.length; i += 7) old[i] = new int[] {i};
        collectYoung();
        System.out.println("old array " + sum(old));

        Object[] young = new Object[2_000_000];
        for (int i = 0; i < young.length; i++) young[i] = i % 9 == 0 ? new int[] {i} : young[i - 1];
        collectYoung();
        System.gc();
        System.out.println("young array " + sum(young));

        // Whichever end a collection begins at, the next link comes before most of the other fields.
        Object[] chain = null;
        int[] shared = {3};
        for (int i = 0; i < 5000; i++) {
            Object[] link = new Object[200];
            Arrays.fill(link, shared);
            link[100] = chain;
            chain = link;
        }
        collectYoung();
        System.gc();
        long links = 0;
        for (; chain != null; chain = (Object[]) chain[100]) links += chain[0] == shared && chain[199] == shared ? 1 : 0;
        System.out.println("chain " + links);
    }
}
