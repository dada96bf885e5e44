// The corners of child processes: how a program is found, whether its streams block, and what destroy does to a reader.
// modes: default collect
import java.io.*;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.*;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.*;
import java.util.concurrent.*;

public class ProcessEdges {
    static void show(String label, Callable<Object> action) {
        Object result;
        try {
            result = action.call();
        } catch (IOException e) {
            // The updates of the JDK word it differently.
            result = e.getMessage().replaceAll(".*error[=:] ?(\\d+).*", "errno $1");
        } catch (Exception e) {
            result = e;
        }
        System.out.println(label + " = " + result);
    }

    static ProcessBuilder shell(String script) { return new ProcessBuilder("sh", "-c", script); }

    static String finish(Process child) throws Exception {
        return new String(child.getInputStream().readAllBytes()).lines().toList() + " " + child.waitFor();
    }

    static String run(ProcessBuilder builder) throws Exception { return finish(builder.start()); }

    static void script(String name, String text) throws IOException {
        Files.setPosixFilePermissions(Files.writeString(Path.of(name), text), PosixFilePermissions.fromString("rwx------"));
    }

    static void finding() throws Exception {
        Files.createDirectory(Path.of("folder"));
        script("folder/plain", "echo $0 $# \"$2\"\n");
        script("lost", "#!/no/such/interpreter\n");
        show("relative to the child's folder", () -> run(new ProcessBuilder("./plain", "a", "b c").directory(new File("folder"))));
        show("the child's PATH is not used", () -> {
            ProcessBuilder builder = new ProcessBuilder("plain");
            builder.environment().put("PATH", new File("folder").getAbsolutePath());
            return run(builder);
        });
        show("no interpreter", () -> run(new ProcessBuilder("./lost")));
        show("a folder", () -> run(new ProcessBuilder("./folder")));
        show("no name", () -> run(new ProcessBuilder("")));
        show("long name", () -> run(new ProcessBuilder("/" + "x".repeat(5000))));
        show("long argument", () -> run(new ProcessBuilder("true", "x".repeat(1 << 22))));
        show("in a file", () -> run(new ProcessBuilder("true").directory(new File("lost"))));
        show("in no folder", () -> run(new ProcessBuilder("true").directory(new File(""))));
    }

    static void blocking() throws Exception {
        // In octal, O_NONBLOCK is 4000 and O_APPEND 2000.
        String flags = "for n in 0 1 2; do grep flags /proc/$$/fdinfo/$n | grep -o '....$'; done";
        show("pipes", () -> run(shell(flags)));
        show("pipeline", () -> finish(ProcessBuilder.startPipeline(List.of(shell(flags), shell("cat; " + flags))).get(1)));
        show("files", () -> run(shell(flags).redirectInput(new File("lost")).redirectError(Redirect.appendTo(new File("log")))));
        show("named pipe", () -> {
            run(new ProcessBuilder("mkfifo", "fifo"));
            shell("echo through >fifo").start();
            return run(shell("cat; " + flags).redirectInput(new File("fifo")));
        });
    }

    static void ending() throws Exception {
        Process cat = new ProcessBuilder("cat").start();
        cat.getOutputStream().write('x');
        cat.getOutputStream().flush();
        cat.getInputStream().read();
        ProcessHandle.Info info = cat.info();
        show("no arguments", () -> info.arguments().isPresent() + " " + info.commandLine().orElseThrow());
        cat.destroy();
        show("after the end", () -> cat.onExit().get().isAlive() + " " + cat.toHandle().onExit().get().destroy());

        // Until the reader is in its system call, it may rightly find the stream closed.
        show("destroy ends a waiting read", () -> {
            for (int millis = 50; millis < 20_000; millis *= 2) {
                Process child = new ProcessBuilder("sleep", "600").start();
                FutureTask<Integer> read = new FutureTask<>(child.getInputStream()::read);
                new Thread(read).start();
                Thread.sleep(millis);
                child.destroy();
                try {
                    return read.get() + " " + child.waitFor();
                } catch (ExecutionException tooSoon) {
                    child.waitFor();
                }
            }
            return "never";
        });
        show("descendants", () -> {
            Process parent = shell("sleep 600 & echo $!; wait $!").start();
            long pid = Long.parseLong(parent.inputReader().readLine());
            ProcessHandle grandchild = ProcessHandle.current().descendants().filter(p -> p.pid() == pid).findAny().orElseThrow();
            return grandchild.destroyForcibly() + " " + parent.waitFor() + " " + grandchild.onExit().get().isAlive();
        });
    }

    public static void main(String[] args) throws Exception {
        finding();
        blocking();
        ending();
    }
}
