// Each live thread is in its group once.
import java.util.Arrays;

public class ThreadCounts {
    static void show(String when) {
        Thread[] listed = new Thread[8];
        int count = Thread.enumerate(listed);
        System.out.println(when + ": " + Thread.activeCount() + " " + Arrays.stream(listed, 0, count).map(Thread::getName).toList());
    }

    public static void main(String[] args) throws Exception {
        show("alone");
        Thread worker = new Thread(() -> show("with a worker"), "worker");
        worker.start();
        worker.join();
        show("alone again");

        Thread main = Thread.currentThread();
        new Thread(() -> {
            try {
                main.join();
            } catch (InterruptedException e) {
                throw new AssertionError(e);
            }
            Thread[] listed = new Thread[8];
            Thread.enumerate(listed);
            System.out.println("main is listed after its end: " + Arrays.asList(listed).contains(main));
        }).start();
    }
}
