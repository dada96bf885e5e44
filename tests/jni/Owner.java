import java.io.FileInputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import sun.misc.Signal;
import sun.misc.SignalHandler;

/** What a program and its library, owner.cpp, expect of the launcher's process. The first argument chooses. */
public class Owner {
    static native void leaveUnfinished();
    static native void useStatics();
    static native void stayForEver(CountDownLatch entered);
    static native void checkAllocators();
    static native void startChildren();
    static native boolean catchesOwnSignal();
    static native void send(int signal);

    static void leave(String how) throws Exception {
        leaveUnfinished();
        switch (how) {
            case "exit" -> System.exit(3);
            case "halt" -> Runtime.getRuntime().halt(4);
            case "throw" -> throw new IllegalStateException();
            case "signal" -> send(new Signal("TERM").getNumber());
            case "thread" -> new Thread(() -> System.exit(5)).start();
            default -> { return; }
        }
        for (;;) useStatics();
    }

    static void startDaemon(Runnable work) {
        Thread thread = new Thread(work);
        thread.setDaemon(true);
        thread.start();
    }

    static void leaveWhileBusy(String how) throws Exception {
        CountDownLatch started = new CountDownLatch(2);
        startDaemon(() -> stayForEver(started));
        startDaemon(() -> {
            for (useStatics(), started.countDown(); ; ) useStatics();
        });
        started.await();
        leave(how);
    }

    static String kindOf(SignalHandler handler) {
        return handler == SignalHandler.SIG_DFL ? "default" : handler == SignalHandler.SIG_IGN ? "ignored" : "other";
    }

    static void handle(List<String> names) throws Exception {
        Semaphore handled = new Semaphore(0);
        SignalHandler handler = signal -> {
            System.out.println("handled " + signal + ", daemon " + Thread.currentThread().isDaemon());
            handled.release();
        };
        for (String name : names) {
            try {
                Signal signal = new Signal(name);
                SignalHandler previous = Signal.handle(signal, handler);
                System.out.println(name + " was " + kindOf(previous));
                // This is how a signal that must stay ignored is told from one that was.
                if (Signal.handle(signal, handler) != handler) {
                    send(signal.getNumber());
                    Signal.raise(signal);
                    continue;
                }
                send(signal.getNumber());
                handled.acquire();
                Signal.raise(signal);
                handled.acquire();
                Signal.handle(signal, previous);
            } catch (IllegalArgumentException e) {
                System.out.println(e.getMessage());
            }
        }
    }

    static void ignoreThenDie() {
        Signal alarm = new Signal("ALRM");
        Signal.handle(alarm, SignalHandler.SIG_IGN);
        send(alarm.getNumber());
        System.out.println("was " + kindOf(Signal.handle(alarm, SignalHandler.SIG_DFL)));
        send(alarm.getNumber());
        for (;;) useStatics();
    }

    static void openMany() {
        List<Object> files = new ArrayList<>();
        try {
            while (files.size() < 200) files.add(new FileInputStream("/dev/null"));
        } catch (java.io.IOException e) {
            files.clear();
        }
        System.out.println(files.size());
    }

    public static void main(String[] args) throws Exception {
        System.loadLibrary("owner");
        switch (args[0]) {
            case "leave" -> leaveWhileBusy(args[1]);
            case "allocate" -> checkAllocators();
            case "children" -> startChildren();
            case "own" -> System.out.println(catchesOwnSignal());
            case "handle" -> handle(List.of(args).subList(1, args.length));
            case "ignore" -> ignoreThenDie();
            default -> openMany();
        }
    }
}
