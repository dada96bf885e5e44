// What the VM tells of its process and its surroundings, and how Java handles signals.
import java.nio.file.*;
import java.time.*;
import java.util.*;
import java.util.concurrent.*;
import sun.misc.*;

public class Platform {
    interface Action {
        Object run() throws Throwable;
    }

    static void show(String label, Action action) {
        Object result;
        try {
            result = action.run();
        } catch (Throwable e) {
            result = e;
        }
        System.out.println(label + ": " + (result instanceof Object[] a ? Arrays.deepToString(a) : result));
    }

    static void processes() throws Exception {
        ProcessHandle self = ProcessHandle.current();
        show("pid", () -> Files.readSymbolicLink(Path.of("/proc/self")).toString().equals("" + self.pid()));
        show("alive", () -> self.isAlive() + " " + ProcessHandle.of(Integer.MAX_VALUE).isPresent());
        show("family", () -> self.parent().get().children().anyMatch(self::equals));
        ProcessHandle.Info info = self.info();
        show("command", () -> Files.isSameFile(Path.of(info.command().get()), Path.of("/proc/self/exe")));
        show("arguments", () -> Arrays.asList(info.arguments().get()).contains("Platform"));
        show("user", info::user);
        show("started lately", () -> Duration.between(info.startInstant().get(), Instant.now()).abs().toHours());
    }

    static void signals() throws Exception {
        for (String name : "HUP INT USR2 WINCH CHLD IO NONE".split(" ")) show(name, () -> new Signal(name).getNumber());
        show("reserved", () -> Signal.handle(new Signal("KILL"), signal -> {}));
        BlockingQueue<String> received = new LinkedBlockingQueue<>();
        Signal signal = new Signal("WINCH");
        SignalHandler handler = s -> received.add(s + " on " + Thread.currentThread().getName());
        show("was default", () -> Signal.handle(signal, handler) == SignalHandler.SIG_DFL);
        Signal.raise(signal);
        show("raised", received::take);
        show("was ours", () -> Signal.handle(signal, SignalHandler.SIG_IGN) == handler);
    }

    public static void main(String[] args) throws Exception {
        new TreeMap<>(System.getProperties()).forEach((name, value) -> {
            if (name.toString().matches("(os|file|line|path|native|sun.(cpu|arch|io)|java.(io|vm.spec|home)|user.[^d]).*")) {
                show(name.toString(), () -> value);
            }
        });
        show("directory", () -> Files.isSameFile(Path.of(System.getProperty("user.dir")), Path.of("/proc/self/cwd")));
        show("environment", () -> Set.of(Files.readString(Path.of("/proc/self/environ"), java.nio.charset.StandardCharsets.ISO_8859_1).split("\0"))
            .contains("PATH=" + System.getenv("PATH")));
        show("zone", () -> TimeZone.getDefault().getID());
        show("clocks agree", () -> Math.abs(Instant.now().toEpochMilli() - System.currentTimeMillis()) < 60_000);
        Runtime runtime = Runtime.getRuntime();
        show("memory", () -> runtime.freeMemory() <= runtime.totalMemory() && runtime.totalMemory() <= runtime.maxMemory());
        show("library", () -> System.mapLibraryName("x"));
        show("no library", () -> { System.load("/no/such/library.so"); return null; });
        show("resource", () -> Object.class.getResourceAsStream("Object.class").read());
        processes();
        signals();
    }
}
