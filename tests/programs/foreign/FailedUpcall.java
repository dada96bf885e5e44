// An exception cannot pass through C, so one that leaves an upcall makes the VM exit, after its shutdown hooks.
// jdk: 25
// flags: --enable-native-access=ALL-UNNAMED
// collect-flags: -XX:CollectEvery=20000
import java.lang.foreign.*;
import java.lang.invoke.MethodHandles;

public class FailedUpcall {
    static void fail() {
        System.out.println("in the upcall");
        throw new IllegalStateException();
    }

    public static void main(String[] args) throws Throwable {
        Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println("hook")));
        Linker linker = Linker.nativeLinker();
        FunctionDescriptor descriptor = FunctionDescriptor.ofVoid();
        var target = MethodHandles.lookup().findStatic(FailedUpcall.class, "fail", descriptor.toMethodType());
        try {
            linker.downcallHandle(linker.upcallStub(target, descriptor, Arena.global()), descriptor).invokeExact();
        } finally {
            System.out.println("not reached");
        }
    }
}
