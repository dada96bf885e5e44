// StackWalker's batches, its options, and the frames that it hides.
import static java.lang.StackWalker.Option.*;

import java.lang.StackWalker.StackFrame;
import java.lang.invoke.*;
import java.util.*;
import java.util.concurrent.Callable;
import java.util.stream.*;

public class StackWalking {
    static final StackWalker WALKER = StackWalker.getInstance(RETAIN_CLASS_REFERENCE);

    static class Callee {
        static final List<String> WHILE_INITIALIZING = names(WALKER);
        static Class<?> caller() { return WALKER.getCallerClass(); }
    }

    static List<String> names(StackWalker walker) {
        return walker.walk(frames -> frames.map(StackFrame::getMethodName).collect(Collectors.toList()));
    }

    static Object descend(int depth, Callable<Object> action) throws Exception {
        return depth == 0 ? action.call() : descend(depth - 1, action);
    }

    public static void main(String[] args) throws Throwable {
        descend(1, () -> {
            WALKER.forEach(frame -> System.out.println(frame + " " + frame.getByteCodeIndex() + " " + frame.getDescriptor()
                + " " + frame.getMethodType() + " " + frame.getDeclaringClass()));
            return null;
        });
        System.out.println(Callee.WHILE_INITIALIZING);
        for (int depth : new int[] {0, 2, 3, 4, 14, 15, 16, 500}) System.out.println(descend(depth, () -> names(WALKER).size()));
        System.out.println(descend(40, () -> WALKER.walk(frames -> frames.mapToInt(frame -> names(WALKER).size() > 40 ? 1 : 0).sum())));

        java.lang.reflect.Method names = StackWalking.class.getDeclaredMethod("names", StackWalker.class);
        for (StackWalker walker : List.of(WALKER, StackWalker.getInstance(SHOW_REFLECT_FRAMES), StackWalker.getInstance(SHOW_HIDDEN_FRAMES))) {
            // Which hidden frames lie between an accessor and its method is each VM's own business.
            System.out.println(descend(0, () -> names.invoke(null, walker)).toString().replaceAll("names, .*invokeImpl", "names, invokeImpl"));
        }

        MethodHandle caller = MethodHandles.lookup().findStatic(Callee.class, "caller", MethodType.methodType(Class.class));
        System.out.println(Callee.caller() + " " + caller.invoke() + " " + Callee.class.getDeclaredMethod("caller").invoke(null)
            + " " + descend(0, Callee::caller));
        int hot = 0;
        for (int i = 0; i < 1_000; i++) hot += Callee.caller() == StackWalking.class ? 1 : 0;
        System.out.println(hot);
        try {
            WALKER.getCallerClass();
        } catch (IllegalCallerException e) {
            System.out.println(e);
        }
        try {
            WALKER.walk(frames -> frames).count();
        } catch (IllegalStateException e) {
            System.out.println(e);
        }
    }
}
