// Threads run out of eden at the same moment, hand objects to each other and hold locks while those move.
// flags: -Xmn2m
// run: -Xlog:gc -XX:+VerifyAfterGC
// expect 10: Pause Young
// expect 6: Pause Full \(System.gc\(\)\)
import java.util.concurrent.atomic.AtomicReferenceArray;

public class ManyAllocators {
    static final int THREADS = 6, STEPS = 6000;

    record Link(int value, int[] payload, Link next) {}

    static final AtomicReferenceArray<Link> MAILBOXES = new AtomicReferenceArray<>(16);

    static long work(int id) {
        Link own = null;
        for (int step = 0; step < STEPS; step++) {
            Link link = new Link(step, new int[100 + step % 300], own);
            link.payload[99] = step;
            synchronized (link) {
                Link other = MAILBOXES.getAndSet(step % MAILBOXES.length(), new Link(step, link.payload, null));
                if (other != null && other.payload[99] != other.value) throw new AssertionError();
                if (step == 900 * id) System.gc();
            }
            if (step % 10 == 0) own = link;
        }
        long sum = id;
        for (; own != null; own = own.next) sum = sum * 31 + own.value + own.payload[99];
        return sum;
    }

    public static void main(String[] args) throws InterruptedException {
        long[] sums = new long[THREADS];
        Thread[] threads = new Thread[THREADS];
        for (int i = 0; i < THREADS; i++) {
            int id = i;
            (threads[i] = new Thread(() -> sums[id] = work(id))).start();
        }
        for (Thread thread : threads) thread.join();
        System.out.println(java.util.Arrays.toString(sums));
    }
}
