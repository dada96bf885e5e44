import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

// A guest with virtual threads, which it reaches by reflection so that it compiles for any JDK.
public class Virtual {
    static final Object held = new Object();
    static final List<Thread> started = new ArrayList<>();
    static volatile long turns;

    static int release() { return Runtime.version().feature(); }

    static Thread start(Runnable task) throws Throwable {
        Method start = Thread.class.getMethod("startVirtualThread", Runnable.class);
        return (Thread) start.invoke(null, task);
    }

    static void await(Thread thread, Thread.State state) throws InterruptedException {
        while (thread.getState() != state) Thread.sleep(1);
    }

    static void parkBelow(int depth) {
        if (depth > 0) parkBelow(depth - 1);
        for (;;) LockSupport.park();
    }

    static int park(int count) throws Throwable {
        for (int i = 0; i < count; i++) started.add(start(() -> parkBelow(5)));
        for (Thread thread : started) await(thread, Thread.State.WAITING);
        return started.size();
    }

    // Leaves one in each of a monitor's queues, and others that yield for ever and catch whatever is thrown.
    static void neverReturn() throws Throwable {
        if (release() >= 25) {
            await(start(() -> { synchronized (held) { try { held.wait(); } catch (InterruptedException e) { } } }), Thread.State.WAITING);
            await(start(() -> { synchronized (held) { parkBelow(0); } }), Thread.State.WAITING);
            await(start(() -> { synchronized (held) { turns++; } }), Thread.State.BLOCKED);
        }
        Thread last = null;
        for (int i = 0; i < 10; i++) {
            last = start(() -> {
                for (;;) {
                    try {
                        for (;;) { turns++; Thread.yield(); }
                    } catch (Throwable ignored) { }
                }
            });
        }
        last.join();
    }

    static void fillHeap() throws Throwable {
        for (;;) started.add(start(() -> parkBelow(200)));
    }
}
