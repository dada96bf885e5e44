import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.invoke.VarHandle;
import java.util.function.IntUnaryOperator;

/** How calls are bound. */
public class Inlining {
    static class Base {
        int value() { return 11; }
    }

    static class Late extends Base {
        @Override int value() { return 12; }

        static Base make() { return new Late(); }
    }

    static final IntUnaryOperator[] OPERATORS = {x -> x + 101, x -> x ^ 202, x -> x | 303, x -> x & 404};
    static final MethodHandle TRIPLE;
    static final VarHandle COUNT;
    volatile int count;

    static {
        try {
            MethodHandles.Lookup lookup = MethodHandles.lookup();
            TRIPLE = lookup.findStatic(Inlining.class, "triple", MethodType.methodType(int.class, int.class));
            COUNT = lookup.findVarHandle(Inlining.class, "count", int.class);
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    static int triple(int x) { return x * 3; }

    // has: Add.Int v\d+, 11
    // lacks: Call|ClassIdOf
    static int byHierarchy(Base base, int x) { return x + base.value(); }

    // has 1: Guard type_profile
    // has: Add.Int v\d+, 101
    // lacks: Call|Branch
    static int oneReceiver(IntUnaryOperator operator, int x) { return operator.applyAsInt(x); }

    // has 1: Branch
    // has: Add.Int v\d+, 101
    // has: Xor.Int v\d+, 202
    // lacks: Call
    static int twoReceivers(IntUnaryOperator operator, int x) { return operator.applyAsInt(x); }

    // has 1: Call
    // lacks: Guard type_profile
    static int manyReceivers(IntUnaryOperator operator, int x) { return operator.applyAsInt(x); }

    // has: Multiply.Int v\d+, 3
    // lacks: Call
    static int methodHandle(int x) throws Throwable { return (int) TRIPLE.invokeExact(x); }

    // has 1: FetchAndAdd
    // lacks: Call
    static int varHandle(Inlining target) { return (int) COUNT.getAndAdd(target, 2); }

    // has 1: Guard unreached
    // lacks: Call
    static int untakenPath(int x) { return x < 0 ? Integer.toString(x).length() : x; }

    public static void main(String[] args) throws Throwable {
        Inlining target = new Inlining();
        long sum = 0;
        for (int i = 0; i < 200; i++) {
            sum += byHierarchy(new Base(), i) + oneReceiver(OPERATORS[0], i) + twoReceivers(OPERATORS[i % 2], i)
                + manyReceivers(OPERATORS[i % 4], i) + methodHandle(i) + varHandle(target) + untakenPath(i);
        }
        System.err.println(sum + " " + byHierarchy(Late.make(), 1) + " " + oneReceiver(OPERATORS[1], 1) + " "
            + twoReceivers(OPERATORS[2], 1) + " " + untakenPath(-123));
    }
}
