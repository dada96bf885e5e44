// The heap starts small, grows with what is live, is collected in full as it does, and shrinks again.
// flags: -Xmx512m
// modes: default interpreter
// output: starts small true
// output: grew true
// output: shrank true
// run: -Xlog:gc
// expect: Pause Full \(Allocation Failure\)
// then: Pause Full \(System.gc\(\)\) \d\d+M->[0-3]M\([4-9]M\)
public class HeapFollowsLiveData {
    static byte[][] blocks;

    static long megabytes() { return Runtime.getRuntime().totalMemory() >> 20; }

    public static void main(String[] args) {
        System.out.println("starts small " + (megabytes() <= 8));
        blocks = new byte[10_000][];
        for (int i = 0; i < blocks.length; i++) blocks[i] = new byte[10_000];
        for (int i = 0; i < 40_000; i++) blocks[0] = new byte[10_000];
        System.out.println("grew " + (megabytes() >= 95));
        blocks = null;
        System.gc();
        System.out.println("shrank " + (megabytes() <= 10));
    }
}
