// An uncaught-exception handler that throws is reported by the VM, and not through System.err.
// stderr: same
public class ThrowingHandler {
    static class Refusal extends Error { }

    public static void main(String[] args) throws InterruptedException {
        System.setErr(System.out);
        Thread.setDefaultUncaughtExceptionHandler((thread, error) -> {
            System.out.println(thread.getName() + ": " + error.getMessage());
            thread.setName(thread.getName() + ", renamed");
            throw new Refusal();
        });
        Thread worker = new Thread(() -> { throw new IllegalStateException("first"); }, "worker");
        worker.start();
        worker.join();
        throw new IllegalStateException("second");
    }
}
