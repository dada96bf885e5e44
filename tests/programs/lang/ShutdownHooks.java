// Exit from a second thread runs the hooks while daemons spin, sleep, wait, park and block. A hook's halt wins.
import java.util.concurrent.*;
import java.util.concurrent.locks.LockSupport;

public class ShutdownHooks {
    static volatile long spins;

    static void daemon(Callable<?> body) {
        Thread thread = new Thread(() -> {
            try {
                while (true) body.call();
            } catch (Throwable e) {
                System.out.println("a daemon caught " + e);
            }
        });
        thread.setDaemon(true);
        thread.start();
    }

    public static void main(String[] args) throws Exception {
        Object held = new Object();
        CountDownLatch first = new CountDownLatch(1);
        Runtime runtime = Runtime.getRuntime();
        runtime.addShutdownHook(new Thread(() -> {
            try {
                runtime.addShutdownHook(new Thread());
            } catch (IllegalStateException e) {
                System.out.println(e.getMessage());
            }
            first.countDown();
        }));
        runtime.addShutdownHook(new Thread(new FutureTask<>(() -> {
            first.await();
            System.out.println("halting");
            runtime.halt(9);
            return null;
        })));
        synchronized (held) {
            daemon(() -> spins++);
            daemon(() -> { Thread.sleep(Long.MAX_VALUE); return null; });
            daemon(() -> { synchronized (first) { first.wait(); } return null; });
            daemon(() -> { LockSupport.park(); return null; });
            daemon(() -> { synchronized (held) { return null; } });
            Thread exiting = new Thread(() -> System.exit(3));
            exiting.start();
            exiting.join();
        }
        System.out.println("not reached");
    }
}
