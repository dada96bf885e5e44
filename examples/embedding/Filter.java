// A plugin for plugin_host.cpp. Edit and recompile it while the host runs.
public class Filter {
    static native void log(String message);

    static {
        log("loaded");
    }

    static String apply(String line) {
        while (line.equals("hang")) Thread.onSpinWait();
        if (line.equals("exit")) System.exit(3);
        if (line.isEmpty()) throw new IllegalArgumentException("empty line");
        return line.toUpperCase();
    }
}
