// With no time allowed, a soft reference outlasts one collection after its last use, and not two.
// flags: -Xmx64m -XX:SoftRefLRUPolicyMSPerMB=0 -XX:+UseSerialGC
// skip: collect
import java.lang.ref.ReferenceQueue;
import java.lang.ref.SoftReference;

public class SoftLifetime {
    static SoftReference<Object> soft(ReferenceQueue<Object> queue) { return new SoftReference<>(new int[100], queue); }

    static boolean use(SoftReference<Object> reference) { return reference.get() != null; }

    public static void main(String[] args) throws Exception {
        ReferenceQueue<Object> queue = new ReferenceQueue<>();
        System.gc();
        SoftReference<Object> idle = soft(queue), busy = soft(queue);
        Object strong = new Object();
        SoftReference<Object> held = new SoftReference<>(strong, queue);
        for (int round = 0; round < 4; round++) {
            Thread.sleep(3);
            System.gc();
            System.out.println("idle " + (idle.refersTo(null) ? 0 : 1) + ", busy " + use(busy) + ", held " + held.refersTo(strong));
        }
        System.out.println("queued " + (queue.remove() == idle) + " " + queue.poll());
    }
}
