// Compiled apart from the class path, for loaders of its own.
public class Plugin {
    static int calls;

    static native int base();

    static int run(int count) {
        int sum = 0;
        for (int i = 0; i < count; i++) sum += i & 1;
        return base() + sum + ++calls;
    }
}
