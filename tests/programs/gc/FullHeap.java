// A heap that fills up fails after few full collections, and one that is nearly full still runs.
// flags: -Xmx16m
// collect-flags: -XX:CollectEvery=0
// output: filled over 14 MB: true
// output: intact: true
// run: -Xlog:gc -XX:+VerifyAfterGC
// expect: Pause Full \(Last Resort\)
// then 20: Pause Young
// forbid: GC\((?:[4-9]\d|\d{3,})\) Pause Full
public class FullHeap {
    record Link(int index, Link next, byte[] payload) {}

    static Link head;
    static Object garbage;

    public static void main(String[] args) {
        int count = 0;
        try {
            for (; ; count++) head = new Link(count, head, new byte[984]);
        } catch (OutOfMemoryError e) {
            for (int i = 0; i < 1000; i++) head = head.next;
        }
        for (int i = 0; i < 30_000; i++) garbage = new byte[1000];
        System.out.println("filled over 14 MB: " + (count > 14 * 1024));
        int expected = count - 1000;
        for (; head != null && head.index == expected - 1; head = head.next) expected--;
        System.out.println("intact: " + (expected == 0 && head == null));
    }
}
