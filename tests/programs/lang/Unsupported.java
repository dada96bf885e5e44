// What Demi cannot do is refused with a message that names it.
// modes: default
// output: java.lang.UnsupportedOperationException: Demi does not support Thread.stop on another thread
// output: java.lang.UnsupportedOperationException: Demi does not support Thread.suspend
// output: the thread is unharmed: true
import java.util.concurrent.Callable;
import java.util.concurrent.Semaphore;

@SuppressWarnings({"deprecation", "removal"})
public class Unsupported {
    static void attempt(Callable<?> action) {
        try {
            action.call();
        } catch (Exception e) {
            System.out.println(e);
        }
    }

    public static void main(String[] args) {
        Semaphore done = new Semaphore(0);
        Thread other = new Thread(done::acquireUninterruptibly);
        other.start();
        attempt(() -> { other.stop(); return null; });
        attempt(() -> { other.suspend(); return null; });
        System.out.println("the thread is unharmed: " + other.isAlive());
        done.release();
    }
}
