import java.io.ByteArrayOutputStream;
import java.io.Closeable;
import java.io.DataOutputStream;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.management.ManagementFactory;
import java.lang.ref.Cleaner;
import java.lang.ref.WeakReference;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.channels.Pipe;
import java.nio.channels.Selector;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import java.util.zip.Deflater;
import java.util.zip.Inflater;

// A guest that takes all it can get of one thing after another.
public class Greedy {
    interface Taker { Object take(int count) throws Throwable; }

    record Greed(String name, int most, Taker taker) { }

    static class Loader extends ClassLoader {
        Class<?> define(byte[] file) { return defineClass(null, file, 0, file.length); }
    }

    static class Finalized {
        @Override @SuppressWarnings("deprecation") protected void finalize() { }
    }

    static final Path JDK = Path.of(System.getProperty("java.home"));
    static final List<List<Object>> hoards = new ArrayList<>();
    // The class library has no cleaner for these.
    static final List<Closeable> unclosed = new ArrayList<>();
    static final List<Thread> threads = new ArrayList<>();
    static volatile boolean isReleasing;
    static Random random;
    static volatile Object sink;
    // Given up when the heap is full, so that there is room to go on.
    static byte[] reserve;

    // A class with one method, static void run(Object).
    static byte[] classFile(String name, int padding, byte... code) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        DataOutputStream out = new DataOutputStream(bytes);
        out.writeInt(0xCAFEBABE);
        out.writeInt(49);
        out.writeShort(9);
        for (String text : new String[] {name, "java/lang/Object", "run", "(Ljava/lang/Object;)V", "Code", "x".repeat(padding)}) {
            out.write(1);
            out.writeUTF(text);
        }
        for (int utf8 : new int[] {1, 2}) {
            out.write(7);
            out.writeShort(utf8);
        }
        for (int value : new int[] {0x21, 7, 8, 0, 0, 1, 9, 3, 4, 1, 5}) out.writeShort(value);
        out.writeInt(12 + code.length);
        out.writeShort(2);
        out.writeShort(1);
        out.writeInt(code.length);
        out.write(code);
        out.writeInt(0);
        out.writeShort(0);
        return bytes.toByteArray();
    }

    static final byte RETURN = (byte) 0xb1;

    static Class<?> withCode(byte... code) throws IOException { return new Loader().define(classFile("Made", 0, code)); }

    static void run(Class<?> made, Object argument) throws Exception { made.getMethod("run", Object.class).invoke(null, argument); }

    // Each instanceof takes a few bytes of bytecode, and more of everything else.
    static byte[] longMethod() {
        byte[] step = {0x2a, (byte) 0xc1, 0, 7, (byte) 0x99, 0, 3};
        byte[] code = new byte[step.length * (1 + random.nextInt(1000)) + 1];
        for (int i = 0; i < code.length; i++) code[i] = step[i % step.length];
        code[code.length - 1] = RETURN;
        return code;
    }

    static int overflow(int depth) { return overflow(depth + 1) + 1; }

    static void waitDeepDown() {
        try {
            waitDeepDown();
        } catch (StackOverflowError full) {
            while (!isReleasing) LockSupport.parkNanos(1_000_000);
        }
    }

    static Thread started(long stack, Runnable task) {
        Thread thread = new Thread(null, task, "greedy", stack);
        thread.setUncaughtExceptionHandler((failed, error) -> { });
        threads.add(thread);
        thread.start();
        return thread;
    }

    static void releaseThreads() throws InterruptedException {
        isReleasing = true;
        for (Thread thread : threads) thread.join();
        threads.clear();
        isReleasing = false;
    }

    static Taker refused(Class<? extends Throwable> with, Taker taker) {
        return n -> {
            try {
                taker.take(n);
            } catch (Throwable refusal) {
                if (with.isInstance(refusal)) return null;
                throw refusal;
            }
            throw new AssertionError("it was not refused");
        };
    }

    static String hugeText() { return (random.nextBoolean() ? "x" : "\u20ac").repeat(8_000_000); }

    static final Greed[] GREEDS = {
        new Greed("small objects", 2_000_000, n -> new int[n % 9]),
        new Greed("medium arrays", 1000, n -> new byte[60_000 + random.nextInt(250_000)]),
        new Greed("wide arrays", 8, n -> {
            Object[] wide = new Object[random.nextInt(8_000_000)];
            if (n % 2 == 0) System.gc();
            Arrays.fill(wide, new Object());
            for (int i = 0; i < 300; i++) sink = new byte[20_000];
            return wide;
        }),
        new Greed("weak references", 2_000_000, n -> new WeakReference<>(n)),
        new Greed("finalizers", 300_000, n -> new Finalized()),
        new Greed("interned strings", 1_000_000, n -> Integer.toString(n, 36).intern()),
        new Greed("direct buffers", 300, n -> ByteBuffer.allocateDirect(1 << 18)),
        new Greed("tiny direct buffers", 400_000, n -> ByteBuffer.allocateDirect(1)),
        new Greed("deflaters", 2000, n -> {
            Deflater deflater = new Deflater();
            deflater.setInput(new byte[70_000]);
            deflater.deflate(new byte[100]);
            return deflater;
        }),
        new Greed("inflaters", 30_000, n -> new Inflater()),
        new Greed("loaders", 100_000, n -> Class.forName("java.util.List", false, new Loader()).getName() + new Loader()),
        new Greed("classes", 50_000, n -> withCode(RETURN)),
        new Greed("large classes", 5000, n -> new Loader().define(classFile("Made", 60_000, RETURN))),
        new Greed("hidden classes", 50_000, n -> MethodHandles.lookup().defineHiddenClass(classFile("Made", 500, RETURN), true)),
        new Greed("broken classes", 5000, refused(LinkageError.class, n -> MethodHandles.lookup().defineClass(classFile("Greedy", 60_000, RETURN)))),
        new Greed("array classes", 2000, n -> {
            Class<?> type = withCode(RETURN);
            for (int i = 0; i < 255; i++) type = type.arrayType();
            return type;
        }),
        new Greed("proxies", 5000, n -> Proxy.newProxyInstance(new Loader(), new Class<?>[] {Runnable.class}, (p, m, a) -> null)),
        new Greed("hot handles", 5000, n -> {
            MethodHandle bound = MethodHandles.insertArguments(
                MethodHandles.lookup().findStatic(Arrays.class, "hashCode", MethodType.methodType(int.class, byte[].class)), 0, (Object) new byte[100]);
            for (int i = 0; i < 200; i++) sink = (int) bound.invokeExact();
            return bound;
        }),
        new Greed("hot methods", 150, n -> {
            MethodHandle run = MethodHandles.lookup().unreflect(withCode(longMethod()).getMethod("run", Object.class));
            for (int i = 0; i < 1000; i++) run.invokeExact((Object) (i % 2 == 0 ? "" : null));
            return run;
        }),
        new Greed("locks", 3, refused(InvocationTargetException.class, n -> {
            // For ever: lock the argument, and put a new array in its place.
            run(withCode((byte) 0x2a, (byte) 0xc2, (byte) 0x04, (byte) 0xbc, (byte) 8, (byte) 0x4b, (byte) 0xa7, (byte) -1, (byte) -6), "");
            return null;
        })),
        new Greed("deep threads", 100, n -> started(0, Greedy::waitDeepDown)),
        new Greed("huge stacks", 4, n -> started(1L << 30, n % 2 == 0 ? Greedy::waitDeepDown : () -> overflow(0))),
        new Greed("cleaners", 100, n -> Cleaner.create()),
        new Greed("stack traces", 20, n -> n % 2 == 0 ? Thread.getAllStackTraces() : ManagementFactory.getThreadMXBean().dumpAllThreads(true, true)),
        new Greed("streams", 5000, n -> Files.newInputStream(JDK.resolve("release"))),
        new Greed("listings", 5000, n -> unclosed.add(Files.newDirectoryStream(JDK))),
        new Greed("pipes", 5000, n -> {
            Pipe pipe = Pipe.open();
            return unclosed.addAll(List.of(pipe.sink(), pipe.source()));
        }),
        new Greed("selectors", 5000, n -> unclosed.add(Selector.open())),
        new Greed("huge reads", 3, n -> new FileInputStream(JDK + "/lib/modules").read(new byte[30 << 20])),
        new Greed("the JDK's image", 1, n -> {
            try (Stream<Path> files = Files.walk(Path.of(URI.create("jrt:/")))) {
                for (Path file : (Iterable<Path>) files::iterator) if (Files.isRegularFile(file)) sink = Files.readAllBytes(file);
            }
            return null;
        }),
        new Greed("huge class names", 2, refused(ClassNotFoundException.class, n -> Class.forName(hugeText()))),
        new Greed("huge file names", 2, n -> new File(hugeText()).exists()),
        new Greed("huge class files", 2, refused(Error.class, n -> new Loader().define(new byte[30 << 20]))),
    };

    // Shows that each greed works. And a class that is first needed when something has run out would stay unusable.
    static void rehearse(long seed) throws Throwable {
        random = new Random(seed);
        for (Greed greed : GREEDS) {
            for (int count = 0; count < Math.min(greed.most, 2); count++) greed.taker.take(count);
            dropAll();
        }
    }

    static int greeds() { return GREEDS.length; }

    static String nameOf(int greed) { return GREEDS[greed].name; }

    // Returns how many it got. Half the time it keeps them, for a few turns.
    static int take(int which) throws InterruptedException {
        Greed greed = GREEDS[which];
        boolean keeps = random.nextBoolean();
        List<Object> hoard = new ArrayList<>();
        int count = 0;
        try {
            reserve = new byte[4 << 20];
            // Just short of a limit, each further step takes a full collection.
            for (long end = System.nanoTime() + 1_500_000_000; count < greed.most && (count == 0 || System.nanoTime() < end); count++) {
                Object taken = greed.taker.take(count);
                if (keeps) hoard.add(taken);
            }
        } catch (Throwable refusal) {
            sink = null;
        }
        reserve = null;
        hoards.add(hoard);
        if (hoards.size() > 4) hoards.remove(random.nextInt(hoards.size()));
        if (random.nextInt(6) == 0) releaseThreads();
        return count;
    }

    static void dropAll() throws InterruptedException, IOException {
        hoards.clear();
        for (Closeable open : unclosed) open.close();
        unclosed.clear();
        releaseThreads();
        System.gc();
        Thread.sleep(20);
    }

    static void throwHugeText() { throw new IllegalStateException(hugeText()); }

    static void neverReturn() throws Throwable {
        for (int way = random.nextInt(4);;) {
            try {
                switch (way) {
                    case 0 -> Pipe.open().source().read(ByteBuffer.allocate(1));
                    case 1 -> Selector.open().select();
                    case 2 -> Thread.sleep(Long.MAX_VALUE);
                    default -> take(random.nextInt(GREEDS.length));
                }
            } catch (Throwable ignored) { }
        }
    }
}
