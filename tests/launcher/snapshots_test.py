"""-XX:SaveSnapshot and -XX:Snapshot."""

import json
import os
import unittest
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from harness.launcher import NATIVE_ACCESS, RELEASE, LauncherTest
from harness.process import Result, demi_path
from harness.program import javac

SAVE = "-XX:SaveSnapshot=saved"
LOAD = "-XX:Snapshot=saved"
DIAGNOSTIC = "-XX:+UnlockDiagnosticVMOptions"

COUNTER = """
public class Counter {
    static int runs;

    public static void main(String[] args) {
        if (runs++ == 0) Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println("hook")));
        System.out.println(runs + " " + Thread.currentThread().getName());
        if (args.length == 0) return;
        if (args[0].equals("later")) System.out.println(new Later());
        if (args[0].equals("worker")) new Thread(() -> { sleep(); runs += 10; }).start();
        if (args[0].equals("exit")) synchronized (Counter.class) { System.exit(7); }
        if (args[0].equals("lock")) synchronized (Counter.class) { Counter.class.notify(); }
    }

    static void sleep() {
        try { Thread.sleep(50); } catch (InterruptedException e) { throw new Error(e); }
    }

    static class Later { public String toString() { return "later"; } }
}
"""

FRESH = """
import java.io.*;
import java.nio.charset.Charset;
import java.nio.file.*;
import java.security.*;
import java.util.*;
import java.util.concurrent.ThreadLocalRandom;
import java.util.random.RandomGenerator;

public class Fresh {
    static final List<SecureRandom> secure = new ArrayList<>();
    static final Random seeded = new Random(1), seededLater = new Random(), unseeded = new Random();
    static final SplittableRandom seededRoot = new SplittableRandom(1);
    static final SplittableRandom root = new SplittableRandom(), split = root.split();

    static List<Object> surroundings() {
        return List.of("" + System.getProperty("given"), "" + System.getenv("MARK"), new File("a").getAbsolutePath(),
                       Path.of("a").toAbsolutePath(), java.time.ZoneId.systemDefault(), Locale.getDefault(),
                       Charset.defaultCharset(), "\\u00e9");
    }

    public static void main(String[] args) throws Exception {
        // Often enough to be compiled.
        for (int i = 0; secure.isEmpty() && i < 20_000; i++) surroundings();
        if (secure.isEmpty()) {
            for (String name : List.of("NativePRNG", "SHA1PRNG", "DRBG")) secure.add(SecureRandom.getInstance(name));
            System.setProperty("own", "kept");
            seededLater.setSeed(1);
        }
        System.out.println(surroundings() + " " + (char) System.in.read());
        System.out.println(System.getProperty("own") + " " + seeded.nextInt() + " " + seededLater.nextInt() + " " +
                           seededRoot.nextInt() + " " + (ProcessHandle.current().pid() + "")
                               .equals(Files.readSymbolicLink(Path.of("/proc/self")).toString()));
        List<Integer> shuffled = new ArrayList<>();
        for (int i = 0; i < 30; i++) shuffled.add(i);
        Collections.shuffle(shuffled);
        for (Object drawn : List.of(UUID.randomUUID(), new Random().nextLong(), Math.random(), StrictMath.random(),
                                    ThreadLocalRandom.current().nextLong(), new SplittableRandom().nextLong(),
                                    RandomGenerator.getDefault().nextLong(), shuffled, unseeded.nextGaussian(),
                                    root.nextLong(), split.nextLong(), secure.get(0).nextGaussian()))
            System.out.println(drawn);
        for (SecureRandom each : secure) System.out.println(each.nextLong());
    }
}
"""

RESTING = """
import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.locks.LockSupport;

public class Resting {
    static final Object lock = new Object(), held = new Object();
    static final Queue<String> events = new ConcurrentLinkedQueue<>();
    static final List<Thread> threads = new ArrayList<>();
    static ScheduledExecutorService pool;

    record Pair(int left, String right) {}

    // By the time that it waits it is compiled, with its callee inlined and the pair never made.
    static int step(int turn, boolean waits) {
        Pair pair = new Pair(turn, "right");
        pause(waits ? 0 : -1);
        return pair.left + pair.right.length();
    }

    static void pause(long time) {
        LockSupport.parkNanos(time == 0 ? Long.MAX_VALUE : turns++ % 64 == 0 ? 1 : 0);
    }

    static int turns;
    static volatile boolean isLast;

    interface Work { void run() throws Exception; }

    static void start(Work work) {
        Thread thread = new Thread(() -> {
            try { work.run(); } catch (Exception e) { events.add(e.toString()); }
        });
        thread.setDaemon(true);
        thread.start();
        threads.add(thread);
    }

    public static void main(String[] args) throws Exception {
        if (pool == null) {
            start(() -> { synchronized (lock) { synchronized (lock) { lock.wait(); } events.add("notified"); } });
            start(() -> { synchronized (held) { Thread.sleep(3_600_000); } });
            start(() -> {
                long sum = 0;
                for (int turn = 0; turn <= 60_000; turn++) sum += step(turn, (isLast = turn == 60_000));
                events.add("sum " + sum);
            });
            pool = Executors.newScheduledThreadPool(1, work -> new Thread(work) {{ setDaemon(true); }});
            pool.submit(() -> {}).get();
            while (!isLast) Thread.sleep(1);
            return;
        }
        System.gc();
        Thread.sleep(20);
        System.out.println(events + " " + threads.stream().map(Thread::getState).toList());
        if (args.length > 0) return;
        synchronized (lock) { lock.notify(); }
        threads.get(0).join();
        threads.get(1).interrupt();
        synchronized (held) { threads.get(1).join(); }
        LockSupport.unpark(threads.get(2));
        threads.get(2).join();
        System.out.println(events + " " + pool.schedule(() -> "pool", 1, TimeUnit.MILLISECONDS).get());
    }
}
"""

HOLDING = """
import java.io.*;
import java.lang.reflect.Field;
import java.net.*;
import java.nio.*;
import java.nio.channels.*;
import java.nio.file.*;
import java.util.zip.*;

public class Holding {
    static Object held;
    static ByteBuffer slice;
    static Deflater deflater;
    static long address;

    public static void main(String[] args) throws Exception {
        switch (args[0]) {
            case "file" -> held = new FileInputStream("Holding.class");
            case "garbage" -> new FileInputStream("Holding.class");
            case "socket" -> held = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
            case "child" -> held = new ProcessBuilder("cat").start();
            case "library" -> System.loadLibrary("lcms");
            case "mapped" -> {
                try (FileChannel file = FileChannel.open(Path.of("Holding.class"))) {
                    held = file.map(FileChannel.MapMode.READ_ONLY, 0, 8);
                }
            }
            case "unsafe" -> {
                Field field = Class.forName("sun.misc.Unsafe").getDeclaredField("theUnsafe");
                field.setAccessible(true);
                held = field.getType().getMethod("allocateMemory", long.class).invoke(field.get(null), 24);
            }
            case "address" -> {
                Field field = Buffer.class.getDeclaredField("address");
                field.setAccessible(true);
                address = field.getLong(slice = ByteBuffer.allocateDirect(8));
            }
            case "deflating" -> {
                deflater = new Deflater();
                deflater.setInput(new byte[9]);
                deflater.deflate(new byte[9]);
            }
            case "running" -> {
                Thread thread = new Thread(() -> { while (true) Thread.onSpinWait(); }, "spinner");
                thread.setDaemon(true);
                thread.start();
            }
            case "virtual" -> {
                Thread thread = (Thread) Thread.class.getMethod("startVirtualThread", Runnable.class)
                    .invoke(null, (Runnable) () -> {
                        try { synchronized (Holding.class) { Holding.class.wait(); } } catch (Exception e) { }
                    });
                while (thread.getState() != Thread.State.WAITING) Thread.yield();
            }
            default -> {
                if (slice == null) {
                    slice = ByteBuffer.allocateDirect(100).put(50, (byte) 42).slice(50, 10);
                    deflater = new Deflater(0, true);
                }
                deflater.setInput(new byte[100]);
                deflater.finish();
                System.out.println(slice.get(0) + " " + deflater.deflate(new byte[200]) + " " +
                                   Files.size(Path.of(URI.create("jrt:/java.base/java/lang/Object.class"))) / 100_000);
                deflater.reset();
                slice.put(0, (byte) 43);
            }
        }
    }
}
"""

VIRTUAL = """
import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.locks.LockSupport;

public class Virtual {
    record Pair(String text, long number) {}

    static final List<Thread> threads = new ArrayList<>();
    static final Queue<String> results = new ConcurrentLinkedQueue<>();
    static final BlockingQueue<String> queue = new LinkedBlockingQueue<>();
    static volatile boolean mustRest;

    static long descend(int depth, String text, double half) {
        Pair pair = new Pair(text, depth * 0x1_0000_0001L);
        if (depth == 0) {
            while (mustRest) LockSupport.park();
            return 1;
        }
        return descend(depth - 1, text, half + 1) * 31 + pair.number() + pair.text().hashCode() + (long) half;
    }

    static long whileLocked(Object lock, int depth) {
        synchronized (lock) { return descend(depth, "locked", 0) + (Thread.holdsLock(lock) ? 1 : 0); }
    }

    static void start(Callable<Object> work) {
        threads.add(Thread.startVirtualThread(() -> {
            try { results.add("" + work.call()); } catch (Exception e) { results.add("" + e.getClass()); }
        }));
    }

    public static void main(String[] args) throws Exception {
        if (threads.isEmpty()) {
            for (int i = 0; i < 20_000; i++) {
                mustRest = i % 100 == 0;
                if (mustRest) Thread.ofPlatform().start(() -> mustRest = false).join();
                whileLocked(new Object(), 3);
            }
            mustRest = true;
            for (int i = 0; i < 3_000; i++) {
                int number = i;
                start(() -> descend(number % 40, "thread " + number, 0.5));
            }
            if (Runtime.version().feature() >= 25) start(() -> whileLocked(Virtual.class, 5));
            start(queue::take);
            start(() -> { Thread.sleep(1_000_000); return "slept"; });
            for (Thread thread : threads) while (!thread.getState().name().endsWith("WAITING")) Thread.sleep(1);
        }
        if (args.length == 0) return;
        System.gc();
        System.out.println(Arrays.stream(threads.get(39).getStackTrace())
                                 .filter(it -> it.getMethodName().equals("descend")).count());
        mustRest = false;
        queue.add("taken");
        threads.getLast().interrupt();
        threads.forEach(LockSupport::unpark);
        for (Thread thread : threads) thread.join();
        synchronized (Virtual.class) { new TreeSet<>(results).forEach(System.out::println); }
    }
}
"""

LEFTOVERS = """
import java.io.File;
import java.lang.management.ManagementFactory;
import java.nio.file.*;
import java.util.*;

public class Leftovers {
    static {
        TimeZone.setDefault(TimeZone.getTimeZone("Europe/Oslo"));
        Locale.setDefault(Locale.GERMANY);
        new File("doomed").deleteOnExit();
    }

    public static void main(String[] args) throws Exception {
        var bean = ManagementFactory.getRuntimeMXBean();
        System.out.println(List.of(TimeZone.getDefault().getID(), Locale.getDefault(), bean.getInputArguments().get(0),
                                   File.createTempFile("aaa", "").getParent(),
                                   Files.createTempFile("", "").getParent()));
        System.out.println(bean.getStartTime());
        System.out.println(new java.rmi.server.UID().toString().split(":")[0]);
    }
}
"""

ENDING = """
import java.io.*;
import java.nio.file.*;
import java.util.*;
import java.util.concurrent.*;

public class Ending {
    static final PrintStream kept = System.out;
    static final Semaphore ticks = new Semaphore(0);
    static Thread joiner;
    static Object ballast;

    static Thread exitLater(Thread after, Thread.State state) {
        Thread worker = new Thread(() -> {
            while (after.getState() != state) Thread.yield();
            System.exit(0);
        });
        worker.start();
        return worker;
    }

    public static void main(String[] args) throws Exception {
        Thread main = Thread.currentThread();
        switch (args[0]) {
            case "close" -> {
                try (PrintWriter out = new PrintWriter(kept); Scanner in = new Scanner(System.in)) {
                    out.println(in.next());
                }
            }
            case "throw" -> throw new Error();
            case "signal" -> {
                new ProcessBuilder("sh", "-c", "kill $PPID").start();
                Thread.sleep(60_000);
            }
            case "overwrite" -> Files.write(Path.of("Ending.class"), new byte[1], StandardOpenOption.APPEND);
            case "return" -> {
                Thread worker = exitLater(main, Thread.State.TERMINATED);
                (joiner = new Thread(() -> { try { worker.join(); } catch (InterruptedException e) {} })).start();
                while (joiner.getState() != Thread.State.WAITING) Thread.yield();
            }
            case "pool" -> Executors.newSingleThreadExecutor().execute(() -> System.exit(0));
            case "tick" -> {
                ballast = new LinkedList<>(Collections.nCopies(500_000, ""));
                new Timer(true).schedule(new TimerTask() { public void run() { ticks.release(); } }, 0, 2);
            }
            case "ticks" -> ticks.acquire(ticks.availablePermits() + 5);
            case "join" -> joiner.join();
            case "take" -> { exitLater(main, Thread.State.WAITING); new LinkedBlockingQueue<>().take(); }
            case "get" -> { exitLater(main, Thread.State.WAITING); new CompletableFuture<>().get(); }
            default -> {}
        }
    }
}
"""

HOT = """
import java.util.*;
import java.util.function.IntUnaryOperator;

public class Hot {
    static class Shape { int area() { return 1; } }
    static class Square extends Shape { int area() { return 4; } }

    static int sum(Shape shape, int[] numbers) {
        int sum = 0;
        for (int number : numbers.clone()) sum += shape.area() + (int) Math.pow(number, 2);
        return sum;
    }

    public static void main(String[] args) throws Exception {
        Shape shape = args.length == 0 ? new Shape()
                                       : (Shape) Class.forName(args[0]).getDeclaredConstructor().newInstance();
        Map<String, Integer> counts = new TreeMap<>();
        IntUnaryOperator digit = turn -> turn % 10;
        for (int turn = 0; turn < 30_000; turn++)
            counts.merge("k" + digit.applyAsInt(turn), sum(shape, new int[] {1, 2, 3}), Integer::sum);
        System.out.println(counts);
    }
}
"""


class Snapshots(LauncherTest):
    def output(self, *arguments: str, stdin: str = "", env: Mapping[str, str] | None = None) -> str:
        result = self.demi(*arguments, stdin=stdin, env=env)
        self.assertEqual((result.status, result.stderr), (0, ""))
        return result.stdout

    def assert_starts_plainly(self, cause: str, *arguments: str) -> None:
        result = self.demi(LOAD, *arguments, "Counter")
        self.assertRegex(result.stderr,
                         rf"^Demi warning: Cannot use the snapshot saved: {cause}\. Starting without it\n$")
        self.assertEqual((result.status, result.stdout), (0, "1 main\nhook\n"))

    def module_sources(self) -> list[Path]:
        return [self.write("module-info.java", "module app {}"), self.write("Counter.java", "package app;" + COUNTER)]

    def make_jar(self) -> None:
        self.compile("Counter", COUNTER, "classes")
        with zipfile.ZipFile(self.folder / "app.jar", "w", zipfile.ZIP_DEFLATED) as jar:
            for path in (self.folder / "classes").iterdir():
                jar.write(path, path.name)

    def test_static_fields_are_as_they_were_left(self) -> None:
        self.make_jar()
        self.assertEqual(self.output(SAVE, "-cp", "app.jar", "Counter"), "1 main\nhook\n")
        self.assertEqual((self.folder / "saved").stat().st_mode & 0o777, 0o600)
        self.assertEqual(self.output(LOAD, "-cp", "app.jar", "Counter", "later"), "2 main\nlater\nhook\n")
        self.assertEqual(self.output(LOAD, SAVE, "Counter", "worker"), "2 main\nhook\n")
        result = self.demi(LOAD, SAVE, "Counter", "exit")
        self.assertEqual((result.status, result.stdout, result.stderr), (7, "13 main\nhook\n", ""))
        self.assertEqual(self.output(LOAD, "Counter", "lock"), "14 main\nhook\n")

    def test_the_class_path_may_only_grow(self) -> None:
        self.make_jar()
        self.compile("Hot", HOT, "more")
        self.output(SAVE, "-cp", "app.jar", "Counter")
        self.assertIn("k9=", self.output(LOAD, "-cp", "./app.jar:more", "Hot"))
        self.assert_starts_plainly("it was saved with the class path .*/app.jar, with which .*", "-cp", "classes")
        self.assert_starts_plainly("it was saved without --add-modules=java.sql", "--add-modules=java.sql",
                                   "-cp", "app.jar")
        self.assert_starts_plainly("it was saved without -Djava.security.manager=disallow",
                                   "-Djava.security.manager=disallow", "-cp", "app.jar")

    def test_a_stale_or_damaged_file_is_never_run(self) -> None:
        self.make_jar()
        saved = self.folder / "saved"
        self.assert_starts_plainly("No such file or directory", "-cp", "classes")
        for path, source in (("app.jar", "app.jar"), ("classes", "classes/Counter.class")):
            self.output(SAVE, "-cp", path, "Counter")
            os.utime(self.folder / source, (1e9, 1e9))
            self.assert_starts_plainly(f".*/{source} has changed since it was saved", "-cp", path)
        self.output(SAVE, "-cp", "classes", "Counter")
        whole = saved.read_bytes()
        flipped = [whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1:]
                   for at in (9, 40, len(whole) // 2, len(whole) - 1)]
        for content, cause in [(b"", "not a snapshot"), (b"text\n" * 99, "not a snapshot"), (whole[:20], "truncated"),
                               (whole[:-1], "truncated"), (whole + b"\0", "damaged"),
                               *((it, "damaged") for it in flipped)]:
            saved.write_bytes(content)
            self.assert_starts_plainly(f"it is {cause}", "-cp", "classes")
        saved.write_bytes(whole)
        self.assertEqual(self.output(LOAD, "Counter"), "2 main\nhook\n")
        saved.unlink()
        os.mkfifo(saved)
        self.assert_starts_plainly("it is not a snapshot", "-cp", "classes")

    def test_a_failed_save_leaves_the_older_file(self) -> None:
        self.compile("Counter", COUNTER)
        self.output(SAVE, "Counter")
        names = sorted(os.listdir(self.folder))
        result = self.run_command("sh", "-c", 'ulimit -f 100; exec "$0" "$@"', demi_path(), LOAD, SAVE, "Counter")
        self.assertEqual((result.status, result.stderr), (1, "Error: Cannot save the snapshot saved: File too large\n"))
        self.assertEqual(sorted(os.listdir(self.folder)), names)
        self.assertEqual(self.output(LOAD, "Counter"), "2 main\nhook\n")

    def test_a_failed_program_leaves_the_older_file(self) -> None:
        self.compile("Ending", ENDING)
        self.output(SAVE, "Ending", "well")
        older = (self.folder / "saved").read_bytes()
        for arguments, reason in [(["Ending", "throw"], "the program has neither returned from main nor .*"),
                                  (["Endin"], "the program has failed"),
                                  (["Ending", "signal"], "a signal has ended the program"),
                                  (["-XX:+UnlockExperimentalVMOptions", "-XX:+UseEpsilonGC", "Ending"], "saving .*"),
                                  (["Ending", "overwrite"], ".*/Ending.class has changed since it was loaded")]:
            result = self.demi(SAVE, *arguments)
            self.assertRegex(result.stderr, f"Cannot save the snapshot saved: {reason}\n$")
            self.assertNotEqual(result.status, 0)
            self.assertEqual((self.folder / "saved").read_bytes(), older)

    def test_standard_streams_that_were_closed_are_open_again(self) -> None:
        self.compile("Ending", ENDING)
        self.assertEqual(self.output(SAVE, "Ending", "close", stdin="first"), "first\n")
        self.assertEqual(self.output(LOAD, "Ending", "close", stdin="second"), "second\n")

    def test_another_thread_may_exit(self) -> None:
        self.compile("Ending", ENDING)
        self.output(SAVE, "Ending", "get")
        self.output(SAVE, "Ending", "return")
        self.output(LOAD, "Ending", "join")
        self.assertRegex(self.demi(SAVE, "Ending", "take").stderr, '"main" waits in the queue of a .*ConditionObject')

    def test_a_thread_of_a_pool_may_not_exit(self) -> None:
        self.compile("Ending", ENDING)
        result = self.demi(SAVE, "Ending", "pool")
        self.assertRegex(result.stderr, 'System.exit was called by the thread "pool-1-thread-1", which its pool')

    def test_a_timer_that_is_due_in_the_pause_goes_on(self) -> None:
        self.compile("Ending", ENDING)
        self.output(SAVE, "Ending", "tick")
        self.output(LOAD, "Ending", "ticks")

    def test_what_was_the_last_runs_is_dropped_and_what_the_program_chose_stays(self) -> None:
        self.compile("Leftovers", LEFTOVERS)
        self.write("other/file", "")
        first = self.output(SAVE, "-Djava.io.tmpdir=.", "Leftovers").splitlines()
        doomed = self.write("doomed", "")
        second = self.output(LOAD, "-Djava.io.tmpdir=other", "-Duser.language=tr", "Leftovers",
                             env={"TZ": "Asia/Tokyo"}).splitlines()
        self.assertEqual(second[0], f"[Europe/Oslo, de_DE, {LOAD}, other, other]")
        self.assertFalse(set(first) & set(second))
        self.assertTrue(doomed.exists())

    def test_an_entry_that_was_missing_must_still_be(self) -> None:
        self.make_jar()
        self.output(SAVE, "-cp", "late:app.jar", "Counter")
        self.write("late/file", "")
        self.assert_starts_plainly(".*/late has appeared since it was saved", "-cp", "late:app.jar")

    def test_a_default_class_path_that_was_not_used_binds_nobody(self) -> None:
        self.compile("Counter", COUNTER, "classes")
        self.output(SAVE, "com.sun.tools.javac.Main", "-version")
        self.assertEqual(self.output(LOAD, "-cp", "classes", "Counter"), "1 main\nhook\n")

    def test_a_relative_module_path_holds_in_its_own_folder(self) -> None:
        for folder in ("mods", "other/mods"):
            javac(self.module_sources(), self.folder / folder / "app")
        self.output(SAVE, "-p", "mods", "-m", "app/app.Counter")
        self.assertEqual(self.output(LOAD, "-p", f"{self.folder}/mods", "-m", "app/app.Counter"), "2 main\nhook\n")
        result = self.run_command("sh", "-c", 'cd other && exec "$0" -XX:Snapshot=../saved -p mods -m app/app.Counter',
                                  demi_path())
        self.assertIn(f"it was saved with --module-path=mods, relative to {self.folder}.", result.stderr)
        self.assertEqual(result.stdout, "1 main\nhook\n")

    def test_classes_from_the_module_path_are_checked_too(self) -> None:
        javac(self.module_sources(), self.folder / "my modules/app")
        run = ("-p", "my modules", "-m", "app/app.Counter")
        self.output(SAVE, *run)
        self.assertEqual(self.output(LOAD, *run), "2 main\nhook\n")
        os.utime(self.folder / "my modules/app/app/Counter.class", (1e9, 1e9))
        self.assertIn("Counter.class has changed since it was saved", self.demi(LOAD, *run).stderr)

    def test_each_vm_has_its_own_surroundings_and_seeds(self) -> None:
        self.compile("Fresh", FRESH)
        self.output(SAVE, "-Xbatch", "-Dgiven=1", "Fresh", stdin="abc", env={"MARK": "1", "TZ": "Asia/Tokyo"})
        (self.folder / "other").mkdir()

        def elsewhere(*options: str, env: Mapping[str, str]) -> list[str]:
            command = ("sh", "-c", 'cd other && exec "$0" "$@"', demi_path(), *options, "-cp", "..", "Fresh")
            result = self.run_command(*command, stdin="xyz", env=env)
            self.assertEqual((result.status, result.stderr), (0, ""))
            return result.stdout.splitlines()

        drawn = []
        for options, env in [(["-Dother=1"], {"TZ": "Europe/Oslo"}),
                             (["-Dgiven=2", "-Duser.language=tr"], {"MARK": "2", "LC_ALL": "C"})]:
            lines = elsewhere("-XX:Snapshot=../saved", *options, env=env)
            self.assertEqual(lines[0], elsewhere(*options, env=env)[0])
            self.assertEqual(lines[1], "kept 431529176 431529176 -1243790691 true")
            drawn.append(lines[2:])
        self.assertEqual(len(drawn[0]), 15)
        self.assertEqual([first for first, second in zip(*drawn) if first == second], [])

    def test_threads_at_rest_go_on(self) -> None:
        self.compile("Resting", RESTING)
        resting = "[] [WAITING, TIMED_WAITING, TIMED_WAITING]\n"
        woken = "[notified, java.lang.InterruptedException: sleep interrupted, sum 1800330005] pool\n"
        for mode in ("-Xint", "-Xbatch"):
            self.output(SAVE, mode, "Resting")
            self.assertEqual(self.output(LOAD, "Resting"), resting + woken)
            self.assertEqual(self.output(LOAD, SAVE, "-XX:+UseConcurrentGC", "Resting", "again"), resting)
            self.assertEqual(self.output(LOAD, DIAGNOSTIC, "-XX:+VerifyAfterGC", "Resting"), resting + woken)

    def test_buffers_and_idle_streams_are_kept(self) -> None:
        self.compile("Holding", HOLDING)
        self.assertEqual(self.output(SAVE, "Holding", "kept"), "42 105 0\n")
        self.assertEqual(self.output(LOAD, DIAGNOSTIC, "-XX:+RelocateSnapshot", "Holding", "kept"), "43 105 0\n")
        self.output(SAVE, "Holding", "garbage")

    def test_what_cannot_be_saved_is_named(self) -> None:
        self.compile("Holding", HOLDING)
        things = {
            "file": "the VM has an open file: .*/Holding.class",
            "socket": "the VM has an open socket or WatchService",
            "child": r"the VM has a child process: \d+",
            "library": "the VM has a JNI library: .*liblcms.so",
            "mapped": "the VM has a buffer over a mapped file, .*",
            "unsafe": "the VM has 24 bytes from Unsafe.allocateMemory or an arena",
            "address": "the VM has a direct buffer's address in the field Holding.address",
            "deflating": "the VM has a Deflater that is in use",
            "running": 'the thread "spinner" is running',
            **({"virtual": "a virtual thread waits for a monitor, or in Object.wait"} if RELEASE >= 25 else {}),
        }
        for thing, reason in things.items():
            result = self.demi(SAVE, NATIVE_ACCESS, "--add-opens=java.base/java.nio=ALL-UNNAMED", "Holding", thing)
            self.assertRegex(result.stderr, f"(^|\n)Error: Cannot save the snapshot saved: {reason}\n$")
            self.assertEqual(result.status, 1)
            self.assertFalse((self.folder / "saved").exists())

    @unittest.skipIf(RELEASE < 21, "needs virtual threads")
    def test_virtual_threads_go_on(self) -> None:
        self.compile("Virtual", VIRTUAL)
        expected = self.hotspot("Virtual", "finish").stdout
        self.assertIn("taken", expected)
        for options in (["-Xint"], ["-Xbatch"], ["-Xbatch", "-XX:TieredStopAtLevel=3"]):
            self.output(SAVE, *options, "Virtual")
            self.output(LOAD, SAVE, "-Xmn256k", "Virtual")
            result = self.demi(LOAD, DIAGNOSTIC, "-XX:+RelocateSnapshot", "-Xlog:cds:stderr", "Virtual", "finish")
            self.assertIn("Using the snapshot saved", result.stderr)
            self.assertEqual(result.stdout, expected)

    def saved_code(self, *arguments: str) -> tuple[Result, list[dict[str, Any]]]:
        result = self.demi(LOAD, DIAGNOSTIC, "-Xlog:cds:stderr", "-XX:CodeCacheReport=report.json", *arguments)
        report = json.loads((self.folder / "report.json").read_text())
        return result, [code for code in report["compilations"] if code.get("origin") == "snapshot"]

    def test_saved_code_runs_and_is_treated_as_any_other(self) -> None:
        self.compile("Hot", HOT)
        expected = self.output(SAVE, "-Xbatch", "Hot")
        for options in ("", "-XX:+RelocateSnapshot -Xmx32m", "-XX:DeoptimizeEvery=10",
                        "-XX:+StressCodeCache -XX:ReservedCodeCacheSize=256k -XX:CompileThresholdScaling=0.5"):
            result, code = self.saved_code(*options.split(), "Hot")
            self.assertEqual(result.stdout, expected)
            self.assertIn(("Hot", 4), [(each["class"], each["level"]) for each in code])
        result, _ = self.saved_code("Hot", "Hot$Square")
        self.assertEqual(result.stdout, self.hotspot("Hot", "Hot$Square").stdout)

    def test_code_that_does_not_suit_is_dropped(self) -> None:
        self.compile("Hot", HOT)
        expected = self.output(SAVE, "Hot")
        fewer_features = ("-XX:UseAVX=0", "-XX:-UseBMI2Instructions", "-XX:-UseLSE")
        for options, reason in [(fewer_features, "feature that this CPU lacks"),
                                (("-XX:+UseConcurrentGC",), "collector")]:
            result, code = self.saved_code(*options, "Hot")
            self.assertEqual((result.stdout, code), (expected, []))
            self.assertRegex(result.stderr, f"Not using the snapshot's code: .*{reason}\n.*Using the snapshot saved")
        self.output(SAVE, *fewer_features, "Hot")
        self.assertNotEqual(self.saved_code("Hot")[1], [])
