// While survivors keep dying the tenuring threshold climbs, and once they all live on it drops.
// flags: -Xmn4m
// modes: default interpreter
// run: -Xlog:gc*=debug -XX:+VerifyAfterGC
// expect: ^dying$
// then: New tenuring threshold 2 \(min 1, max 15\)
// then: - age   2: prev +[1-9]\d+ bytes, curr +[1-9]\d+ bytes, mortality 0\.[1-9]
// then: New tenuring threshold 4 \(min 1, max 15\)
// then: ^lasting
// then: New tenuring threshold 1 \(min 1, max 15\)
// forbid: Pause Full
// run: -Xlog:gc+age -XX:MaxTenuringThreshold=3 -XX:MinTenuringThreshold=2
// expect: New tenuring threshold 3 \(min 2, max 3\)
// forbid: New tenuring threshold (?![23] )
public class Tenuring {
    static long seed = 1;
    static Object garbage;

    static int random(int bound) {
        seed = seed * 6364136223846793005L + 1442695040888963407L;
        return (int) (seed >>> 33) % bound;
    }

    static int[] work(int step) {
        garbage = new byte[4000];
        int[] result = new int[60];
        result[0] = step;
        return result;
    }

    static long sum(int[][] table) {
        long sum = 0;
        for (int[] entry : table) sum += entry == null ? 0 : entry[0];
        return sum;
    }

    public static void main(String[] args) {
        System.out.println("dying");
        int[][] table = new int[2500][];
        for (int step = 0; step < 15_000; step++) table[random(table.length)] = work(step);
        System.out.println("lasting " + sum(table));
        table = new int[12_000][];
        for (int step = 0; step < table.length; step++) table[step] = work(step);
        System.out.println(sum(table));
    }
}
