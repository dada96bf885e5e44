import java.util.concurrent.CountDownLatch;

// Ways for two threads to wait for each other's classes for ever.
public class Stuck {
    static final CountDownLatch bothHaveBegun = new CountDownLatch(2);

    static void meet() {
        bothHaveBegun.countDown();
        while (bothHaveBegun.getCount() != 0) Thread.yield();
    }

    static boolean areStuck() { return bothHaveBegun.getCount() == 0; }

    static class Hen {
        static { meet(); new Egg(); }
    }

    static class Egg {
        static { meet(); new Hen(); }
    }

    static void initializing() {
        new Thread(Egg::new).start();
        new Hen();
    }

    // It is not parallel capable, so the VM locks it.
    static class Asker extends ClassLoader {
        Asker other;

        @Override protected Class<?> loadClass(String name, boolean links) throws ClassNotFoundException {
            meet();
            return Class.forName(name, false, other);
        }

        void ask() {
            try {
                Class.forName("Absent", false, this);
            } catch (ClassNotFoundException e) {
                throw new AssertionError(e);
            }
        }
    }

    static void loading() {
        Asker first = new Asker(), second = new Asker();
        first.other = second;
        second.other = first;
        new Thread(second::ask).start();
        first.ask();
    }
}
