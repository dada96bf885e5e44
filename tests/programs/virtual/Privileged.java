// A privileged action does not pin a virtual thread, and keeps its context across a yield.
// jdk: 21-21
// flags: -Djdk.virtualThreadScheduler.parallelism=1 -Djdk.virtualThreadScheduler.maxPoolSize=1
import java.security.AccessController;
import java.security.Principal;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import javax.security.auth.Subject;

@SuppressWarnings("removal")
public class Privileged {
    record Name(String getName) implements Principal { }

    public static void main(String[] args) throws InterruptedException {
        int[] matches = new int[4];
        Thread[] threads = new Thread[matches.length];
        CountDownLatch arrived = new CountDownLatch(matches.length);
        for (int id = 0; id < threads.length; id++) {
            int me = id;
            Subject subject = new Subject(true, Set.of(new Name("user " + id)), Set.of(), Set.of());
            threads[id] = Thread.startVirtualThread(() -> {
                for (int i = 0; i < 500; i++) {
                    matches[me] += Subject.callAs(subject, () -> {
                        arrived.countDown();
                        arrived.await();
                        Thread.yield();
                        return Subject.getSubject(AccessController.getContext()) == subject ? 1 : 0;
                    });
                }
            });
        }
        for (Thread thread : threads) thread.join();
        System.out.println(java.util.Arrays.toString(matches));
    }
}
