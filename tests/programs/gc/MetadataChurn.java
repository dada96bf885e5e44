// Metadata that is made and dropped starts collections by itself, so it stays level without System.gc().
// Each kind makes over 80 MB in all.
// modes: default
// demi-flags: -Xmn200m
// output: hidden classes stay level: true
// output: large classes stay level: true
// output: array classes stay level: true
// output: loaders without classes stay level: true
// output: hot handles are unloaded: true
// run: -XX:+UseConcurrentGC -Xlog:gc
// expect 5: Pause Remark
import java.io.*;
import java.lang.invoke.*;
import java.lang.management.ManagementFactory;

public class MetadataChurn {
    static class Loader extends ClassLoader {
        Loader() { super(null); }

        Class<?> define(byte[] file) { return defineClass(null, file, 0, file.length); }
    }

    static byte[] classFile(int padding) throws IOException {
        var bytes = new ByteArrayOutputStream();
        var out = new DataOutputStream(bytes);
        out.writeInt(0xCAFEBABE); out.writeInt(55); out.writeShort(5);
        out.write(1); out.writeUTF("Made"); out.write(7); out.writeShort(1);
        out.write(1); out.writeUTF("java/lang/Object"); out.write(7); out.writeShort(3);
        for (int word : new int[] {0x21, 2, 4, 0, 0, 0, 1, 1}) out.writeShort(word);
        out.writeInt(padding); out.write(new byte[padding]);
        return bytes.toByteArray();
    }

    interface Step { void run() throws Throwable; }

    static long used() { return ManagementFactory.getMemoryMXBean().getNonHeapMemoryUsage().getUsed(); }

    // A concurrent cycle may be slow to end, so what counts is that the footprint comes back down.
    static void churn(String what, int count, Step step) throws Throwable {
        long least = Long.MAX_VALUE;
        for (int i = 0; i < count; i++) {
            step.run();
            if (i > count / 2 && i % (count / 100) == 0) least = Math.min(least, used());
        }
        System.out.println(what + " stay level: " + (least < 36 << 20));
    }

    static int same(int x) { return x; }

    public static void main(String[] args) throws Throwable {
        byte[] small = classFile(1000), large = classFile(500_000);
        churn("hidden classes", 30_000, () -> MethodHandles.lookup().defineHiddenClass(small, true));
        churn("large classes", 400, () -> new Loader().define(large));
        churn("array classes", 600, () -> {
            Class<?> type = MethodHandles.lookup().defineHiddenClass(small, true).lookupClass();
            for (int i = 0; i < 255; i++) type = type.arrayType();
        });
        churn("loaders without classes", 100_000, () -> Class.forName("java.lang.String", false, new Loader()));

        MethodHandle same = MethodHandles.lookup().findStatic(MetadataChurn.class, "same", MethodType.methodType(int.class, int.class));
        long before = ManagementFactory.getClassLoadingMXBean().getUnloadedClassCount();
        boolean areUnloaded = false;
        for (int i = 0; i < 100_000 && !areUnloaded; i++) {
            MethodHandle bound = MethodHandles.insertArguments(same, 0, i);
            for (int call = 0; call < 200; call++) same((int) bound.invokeExact());
            areUnloaded = ManagementFactory.getClassLoadingMXBean().getUnloadedClassCount() > before + 1000;
        }
        System.out.println("hot handles are unloaded: " + areUnloaded);
    }
}
