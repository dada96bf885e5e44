/** What host.c calls. */
public class Guest {
    static int calls;

    static int count() { return ++calls; }
    static int isInBootLoader() { return Guest.class.getClassLoader() == null ? 1 : 0; }
    static int exit() {
        System.exit(3);
        return 0;
    }
    static int load() {
        try {
            System.loadLibrary("plugin");
            return Integer.getInteger("plugin.loads");
        } catch (UnsatisfiedLinkError e) {
            return e.getMessage().endsWith("already loaded in another VM") ? -1 : -2;
        }
    }
    static int linger() {
        Thread main = Thread.currentThread();
        Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println("hook")));
        new Thread(() -> {
            try {
                main.join();
                System.out.println(main.getName() + " has ended, " + System.getProperty("greeting"));
            } catch (InterruptedException e) {
                throw new AssertionError(e);
            }
        }).start();
        return 0;
    }
}
