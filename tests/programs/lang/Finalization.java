// An object is finalized once if Object's constructor has completed for it, or it is a clone, and otherwise never.
// run: -Xbatch -XX:CompileThresholdScaling=0.1 -XX:+PrintCompilation -Xlog:deoptimization
// expect: Loading Finalization\$Mortal invalidates Finalization\$Base::<init>
// collect-flags: -XX:CollectEvery=20000
import java.io.*;
import java.lang.invoke.*;
import java.lang.reflect.*;
import java.util.concurrent.atomic.AtomicInteger;

@SuppressWarnings("deprecation")
public class Finalization {
    static final int TIMES = 1500;
    static final AtomicInteger finalized = new AtomicInteger();
    static volatile boolean isSentinelGone;

    static final RuntimeException REFUSAL = new IllegalArgumentException();

    static int check(int value) {
        if (value < 0) throw REFUSAL;
        return value;
    }

    // Its constructor is compiled before any subclass has a finalizer.
    static class Base {
        Base(int value) { this(check(value), 0); }
        Base(int value, int unused) { if (value == 1) throw REFUSAL; }
        Base() {}
    }

    static class Mortal extends Base implements Cloneable, Serializable {
        public Mortal(int value) { super(value); }
        Mortal copy() throws CloneNotSupportedException { return (Mortal) clone(); }
        @Override protected void finalize() { finalized.incrementAndGet(); }
    }

    static class Pardoned extends Mortal {
        Pardoned() { super(0); }
        @Override protected void finalize() {}
    }

    static class Sentinel {
        @Override protected void finalize() { isSentinelGone = true; }
    }

    interface Action { void run() throws Throwable; }

    static void repeat(Action action) {
        for (int i = 0; i < TIMES; i++) {
            try {
                action.run();
            } catch (Throwable e) {
                if (e != REFUSAL && e.getCause() != REFUSAL) throw new AssertionError(e);
            }
        }
    }

    // The first round takes all that has died off the queue, and the second waits for the last finalizer to end.
    static void report(String what, Action action) throws Exception {
        repeat(action);
        for (int round = 0; round < 2; round++) {
            isSentinelGone = false;
            new Sentinel();
            while (!isSentinelGone) {
                System.gc();
                Thread.sleep(2);
            }
            System.runFinalization();
        }
        System.out.println(what + ": " + finalized.getAndSet(0));
    }

    static class Cases {
        static final Mortal ORIGINAL = new Mortal(0);

        static void run() throws Exception {
            report("constructed", () -> new Mortal(0));
            report("an argument threw", () -> new Mortal(check(-1)));
            report("threw before Object's constructor", () -> new Mortal(-1));
            report("threw after it", () -> new Mortal(1));
            report("an empty finalizer", Pardoned::new);
            report("cloned", ORIGINAL::copy);

            Field field = sun.misc.Unsafe.class.getDeclaredField("theUnsafe");
            field.setAccessible(true);
            sun.misc.Unsafe unsafe = (sun.misc.Unsafe) field.get(null);
            report("only allocated", () -> unsafe.allocateInstance(Mortal.class));

            Constructor<Mortal> constructor = Mortal.class.getConstructor(int.class);
            MethodHandle handle = MethodHandles.lookup().unreflectConstructor(constructor);
            for (int value = -1; value <= 1; value++) {
                int argument = value;
                report("reflection " + value, () -> constructor.newInstance(argument));
                report("method handle " + value, () -> { Mortal made = (Mortal) handle.invokeExact(argument); });
            }

            ByteArrayOutputStream bytes = new ByteArrayOutputStream();
            try (ObjectOutputStream out = new ObjectOutputStream(bytes)) { out.writeObject(ORIGINAL); }
            report("deserialized", () -> new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject());
            Constructor<?> onlyObjects = sun.reflect.ReflectionFactory.getReflectionFactory()
                .newConstructorForSerialization(Mortal.class, Object.class.getConstructor());
            report("Object's constructor alone", onlyObjects::newInstance);
        }
    }

    public static void main(String[] args) throws Exception {
        for (int i = 0; i < 20; i++) repeat(() -> new Base(0));
        report("no finalizer", Base::new);
        Cases.run();
    }
}
