// Young pauses alone clear weak and phantom references and run finalizers; soft ones last until memory runs out.
// flags: -Xmn2m -Xmx32m
// collect-flags: -XX:CollectEvery=0
// output: weak true, phantom true, finalized true, soft kept true, reachable kept true
// output: soft kept after OutOfMemoryError false
// run: -Xlog:gc -Xlog:gc+ref -XX:MinTenuringThreshold=15
// expect: Pending references: soft=0 weak=[1-9]\d* final=1 phantom=[1-9]
// then: ^weak true
// then: Pending references: soft=[1-9].*\n.*Pause Full \(Last Resort\)
// forbid: Pause Full[\s\S]*^weak true
import java.lang.ref.*;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

public class YoungReferences {
    static final CountDownLatch FINALIZED = new CountDownLatch(1);
    static final ReferenceQueue<Object> WEAK = new ReferenceQueue<>(), PHANTOM = new ReferenceQueue<>();
    static Reference<Object> weak, phantom, soft, toReachable;
    static Object reachable, garbage;

    static class Finalizable {
        @SuppressWarnings({"deprecation", "removal"})
        protected void finalize() { FINALIZED.countDown(); }
    }

    static void create() {
        weak = new WeakReference<>(new Object(), WEAK);
        phantom = new PhantomReference<>(new Object(), PHANTOM);
        soft = new SoftReference<>(new byte[1000]);
        toReachable = new WeakReference<>(reachable = new Object());
        new Finalizable();
    }

    static void churn() {
        for (int i = 0; i < 1000; i++) garbage = new byte[5000];
    }

    public static void main(String[] args) throws InterruptedException {
        churn();
        create();
        churn();
        boolean weakCame = WEAK.remove(60_000) == weak, phantomCame = PHANTOM.remove(60_000) == phantom;
        System.out.println("weak " + weakCame + ", phantom " + phantomCame + ", finalized "
                + FINALIZED.await(60, TimeUnit.SECONDS) + ", soft kept " + !soft.refersTo(null)
                + ", reachable kept " + toReachable.refersTo(reachable));
        try {
            garbage = new byte[40 << 20];
        } catch (OutOfMemoryError e) {
            System.out.println("soft kept after OutOfMemoryError " + !soft.refersTo(null));
        }
    }
}
