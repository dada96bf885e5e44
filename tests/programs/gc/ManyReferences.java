// flags: -Xmx160m
// collect-flags: -XX:CollectEvery=0 -Xmn64m
// run: -Xmn64m -XX:ParallelGCThreads=4 -XX:+VerifyAfterGC -Xlog:gc
// expect: Pause Young
// run: -XX:+UseConcurrentGC -XX:+VerifyAfterGC -Xlog:gc
// expect: Pause Young
// More references than a collection keeps in a list, and judges in one batch.
import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.WeakReference;
import java.util.concurrent.Semaphore;

public class ManyReferences {
    static final int WEAK = 400_000;
    static final int FINAL = 150_000;
    static final Semaphore finalized = new Semaphore(0);
    static Object sink;

    // They form a ring, so reviving one before all have been judged would save the others.
    static class Link {
        Link next;

        @Override
        @SuppressWarnings("deprecation")
        protected void finalize() {
            if (next.next != null) finalized.release();
        }
    }

    static void dropRing() {
        Link first = new Link();
        Link last = first;
        for (int i = 1; i < FINAL; i++) last = last.next = new Link();
        last.next = first;
    }

    public static void main(String[] args) throws InterruptedException {
        ReferenceQueue<int[]> queue = new ReferenceQueue<>();
        Reference<?>[] references = new Reference<?>[WEAK];
        Object[] kept = new Object[WEAK];
        for (int i = 0; i < WEAK; i++) {
            int[] referent = {i};
            references[i] = new WeakReference<>(referent, queue);
            if (i % 4 == 0) kept[i] = referent;
        }
        for (int i = 0; i < 2000; i++) sink = new byte[40_000];
        dropRing();
        System.gc();
        finalized.acquire(FINAL);
        for (int i = 0; i < WEAK / 4 * 3; i++) queue.remove();
        int right = 0;
        for (int i = 0; i < WEAK; i++) right += references[i].get() == kept[i] ? 1 : 0;
        System.out.println(right + " are right, and then " + queue.poll() + " and " + finalized.availablePermits());
    }
}
