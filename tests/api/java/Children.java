import java.io.*;
import java.util.*;
import java.util.stream.Collectors;

/** Starts child processes for a host that gets in their way. */
public class Children {
    static final List<Process> kept = new ArrayList<>();

    static ProcessBuilder shell(String script) { return new ProcessBuilder("sh", "-c", script); }

    static String output(String script) throws Exception {
        Process child = shell(script).start();
        String text = new String(child.getInputStream().readAllBytes());
        return text.replace('\n', ' ') + child.waitFor();
    }

    static int inherit(String script) throws Exception { return shell(script).inheritIO().start().waitFor(); }

    /** The distinct statuses of children that end as soon as they can, and of one that is killed. */
    static String statuses(int count) throws Exception {
        Set<Integer> seen = new TreeSet<>();
        for (int i = 0; i < count; i++) seen.add(new ProcessBuilder("false").start().waitFor());
        seen.add(new ProcessBuilder("sleep", "600").start().destroyForcibly().waitFor());
        return seen.toString();
    }

    static String failure(String program) {
        try {
            kept.add(new ProcessBuilder(program).start());
            return "started";
        } catch (IOException e) {
            return e.getMessage();
        }
    }

    static int sleeper() throws IOException {
        kept.add(new ProcessBuilder("sleep", "600").start());
        return (int) kept.get(kept.size() - 1).pid();
    }

    static void block(String how) throws Exception {
        Process child = kept.get(0);
        switch (how) {
            case "wait" -> child.waitFor();
            case "read" -> child.getInputStream().read();
            default -> child.getOutputStream().write(new byte[1 << 21]);
        }
    }

    static void killAndWait() throws Exception {
        for (Process child : kept) child.destroyForcibly().waitFor();
    }

    /** How many threads with the name of the JDK's reapers can run at once, up to 100. */
    static int namesakes() throws InterruptedException {
        List<Thread> threads = new ArrayList<>();
        var end = new java.util.concurrent.Semaphore(0);
        try {
            while (threads.size() < 100) {
                Thread thread = new Thread(end::acquireUninterruptibly, "process reaper");
                thread.start();
                threads.add(thread);
            }
        } catch (OutOfMemoryError refused) {
            // The count tells.
        }
        end.release(threads.size());
        for (Thread thread : threads) thread.join();
        return threads.size();
    }

    static boolean sees(int pid) { return ProcessHandle.of(pid).isPresent(); }

    static String family() throws Exception {
        Process child = shell("sleep 600 & echo $!; wait").start();
        long pid = Long.parseLong(child.inputReader().readLine());
        ProcessHandle grandchild = child.descendants().findAny().orElseThrow();
        boolean isAll = ProcessHandle.allProcesses().collect(Collectors.toSet()).equals(Set.of(child.toHandle(), grandchild));
        String facts = (grandchild.pid() == pid) + " " + isAll + " " + child.info().arguments().orElseThrow()[0]
                + " " + child.toHandle().parent().orElseThrow().equals(ProcessHandle.current());
        facts += " " + child.destroyForcibly().onExit().get().exitValue() + " " + child.toHandle().isAlive();
        return facts + " " + grandchild.isAlive() + " " + grandchild.destroyForcibly();
    }
}
