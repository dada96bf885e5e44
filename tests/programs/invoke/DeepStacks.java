// Looking at a few frames costs the same on any stack, and looking at all of them is linear. Were it otherwise,
// this would visit tens of billions of frames, and never end.
// flags: -Xss64m -XX:MaxJavaStackTraceDepth=4
// modes: default interpreter eager tier1
// output: true true
// output: 200001
// output: true
// output: DeepStacks DeepStacks$Other
// output: DeepStacks DeepStacks$Other
import java.lang.invoke.*;
import java.lang.reflect.*;
import java.security.*;

@SuppressWarnings("removal")
public class DeepStacks {
    static final int DEPTH = 200_000;
    static final StackWalker WALKER = StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE);

    static void descend(int depth, Runnable action) {
        if (depth == 0) action.run(); else descend(depth - 1, action);
    }

    static Class<?> caller() { return WALKER.getCallerClass(); }

    static void lookNearby() {
        boolean isRight = true, isShort = true;
        for (int i = 0; i < 50_000; i++) {
            isRight &= WALKER.walk(frames -> frames.skip(20).findFirst()).get().getDeclaringClass() == DeepStacks.class;
            isRight &= caller() == DeepStacks.class && MethodHandles.lookup().lookupClass() == DeepStacks.class;
            isRight &= AccessController.doPrivileged((PrivilegedAction<?>) AccessController::getContext) != null;
            isShort &= Thread.currentThread().getStackTrace().length == 4;
        }
        System.out.println(isRight + " " + isShort);
    }

    static long countDescents() {
        return WALKER.walk(frames -> frames.filter(frame -> frame.getMethodName().equals("descend")).count());
    }

    // A batch may end among the methods that are inlined in one frame, and other walks come before the next.
    static String namesAround(int nesting) {
        return WALKER.walk(frames -> frames.limit(300).map(frame -> {
            if (nesting > 0 && frame.getMethodName().equals("namesAround")) namesAround(nesting - 1);
            return frame.getMethodName().substring(0, 1);
        }).reduce("", String::concat));
    }

    static String alpha(int depth) { return depth == 0 ? namesAround(2) : beta(depth); }
    static String beta(int depth) { return gamma(depth); }
    static String gamma(int depth) { return alpha(depth - 1); }

    static class Other {
        static Class<?> ask(Method invoke, Object[] call) throws ReflectiveOperationException {
            return ((MethodHandles.Lookup) invoke.invoke(call[0], (Object[]) call[1])).lookupClass();
        }
    }

    static Class<?> ask(Method invoke, Object[] call) throws ReflectiveOperationException {
        return ((MethodHandles.Lookup) invoke.invoke(call[0], (Object[]) call[1])).lookupClass();
    }

    public static void main(String[] args) throws Exception {
        descend(DEPTH, DeepStacks::lookNearby);
        descend(DEPTH, () -> System.out.println(countDescents()));
        boolean isInOrder = true;
        for (int i = 0; i < 300; i++) isInOrder &= alpha(i % 40).equals("na" + "gba".repeat(i % 40) + "m");
        System.out.println(isInOrder);

        // Method.invoke calls itself, and each call looks for its caller, which lies beyond all the others.
        // The second caller's frames lie where the first one's did.
        Method invoke = Method.class.getMethod("invoke", Object.class, Object[].class);
        Object[] call = {MethodHandles.class.getMethod("lookup"), new Object[] {null, new Object[0]}};
        for (int i = 0; i < DEPTH / 2; i++) call = new Object[] {invoke, call};
        for (int i = 0; i < 2; i++) System.out.println(ask(invoke, call).getName() + " " + Other.ask(invoke, call).getName());
    }
}
