// A method that has inlined a class, and never stops being called, does not keep it from a concurrent cycle.
// modes: default
// demi-flags: -XX:+UseConcurrentGC -Xmn2m -Xbatch -XX:CompileCommand=exclude,HotCallerOfDeadClass::main
// output: freed
import java.lang.invoke.MethodHandles;
import java.lang.ref.WeakReference;
import java.util.function.IntSupplier;

public class HotCallerOfDeadClass {
    public static class Body implements IntSupplier {
        static int calls;

        public int getAsInt() { return ++calls; }
    }

    static IntSupplier mortal;
    static Object garbage;
    static Object[] ballast;

    static int call(IntSupplier supplier) { return supplier.getAsInt(); }

    public static void main(String[] args) throws Exception {
        byte[] file = HotCallerOfDeadClass.class.getResourceAsStream("HotCallerOfDeadClass$Body.class").readAllBytes();
        IntSupplier lasting = () -> 1;
        mortal = (IntSupplier) MethodHandles.lookup().defineHiddenClass(file, true).lookupClass().getConstructor().newInstance();
        WeakReference<Class<?>> type = new WeakReference<>(mortal.getClass());
        for (int i = 0; i < 100_000; i++) call(i % 2 == 0 ? mortal : lasting);
        // With this, marking takes long enough for the method to be called meanwhile.
        for (int i = 0; i < 1_000_000; i++) ballast = new Object[] {ballast};
        mortal = null;
        // Dropped classes start the cycles.
        for (int i = 0; i < 30_000 && !type.refersTo(null); i++) {
            call(lasting);
            garbage = MethodHandles.lookup().defineHiddenClass(file, false);
        }
        System.out.println(type.refersTo(null) ? "freed" : "kept");
    }
}
