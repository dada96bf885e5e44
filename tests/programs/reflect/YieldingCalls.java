// A virtual thread gives up its carrier inside a reflective call, on the first call as on any later one.
// jdk: 21
// flags: -Djdk.virtualThreadScheduler.parallelism=1 -Djdk.virtualThreadScheduler.maxPoolSize=1
import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicLong;

public class YieldingCalls {
    static final int THREADS = 500;

    YieldingCalls(CountDownLatch all) throws InterruptedException { meet(all, 0); }

    // With one carrier, nobody gets past this unless all who wait here are unmounted.
    static long meet(CountDownLatch all, long value) throws InterruptedException {
        all.countDown();
        all.await();
        return value;
    }

    public static void main(String[] args) throws Exception {
        Method meet = YieldingCalls.class.getDeclaredMethod("meet", CountDownLatch.class, long.class);
        Constructor<?> constructor = YieldingCalls.class.getDeclaredConstructor(CountDownLatch.class);
        CountDownLatch inMethod = new CountDownLatch(THREADS), inConstructor = new CountDownLatch(THREADS);
        AtomicLong sum = new AtomicLong();
        List<Thread> threads = new ArrayList<>();
        for (int i = 0; i < THREADS; i++) {
            int number = i;
            threads.add(Thread.startVirtualThread(() -> {
                try {
                    sum.addAndGet((Long) meet.invoke(null, inMethod, number));
                    constructor.newInstance(inConstructor);
                } catch (ReflectiveOperationException e) {
                    System.out.println(e);
                }
            }));
        }
        for (Thread thread : threads) thread.join();
        System.out.println(sum);
    }
}
