// Carriers leave room under a limit on threads, however many processors there are, and sleeping needs no room.
// jdk: 21
// demi-flags: -XX:MaxJavaThreads=4 -XX:ActiveProcessorCount=32
// modes: default
// output: there was room
// output: slept with no thread to spare
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

public class ThreadLimit {
    static void runAll(Runnable task) throws InterruptedException {
        List<Thread> threads = new ArrayList<>();
        for (int i = 0; i < 100; i++) threads.add(Thread.startVirtualThread(task));
        for (Thread thread : threads) thread.join();
    }

    public static void main(String[] args) throws InterruptedException {
        runAll(Thread::yield);
        int started = 0;
        try {
            for (;; started++) Thread.ofPlatform().daemon().start(() -> { for (;;) LockSupport.park(); });
        } catch (OutOfMemoryError full) {
            System.out.println(started > 0 ? "there was room" : "the carriers took all");
        }
        runAll(() -> LockSupport.parkNanos(1_000_000));
        System.out.println("slept with no thread to spare");
    }
}
