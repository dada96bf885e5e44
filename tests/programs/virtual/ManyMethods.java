// Freezing a frame of new code allocates, and collections that come meanwhile must not undo that work for ever.
// jdk: 21
// modes: eager
// demi-flags: -XX:CollectEvery=8 -XX:CompileCommand=dontinline,ManyMethods::*
public class ManyMethods {
    static int a(int n) { return b(n) + 1; }
    static int b(int n) { return c(n) + 1; }
    static int c(int n) { return d(n) + 1; }
    static int d(int n) { return e(n) + 1; }
    static int e(int n) { return f(n) + 1; }
    static int f(int n) { return g(n) + 1; }
    static int g(int n) { return h(n) + 1; }
    static int h(int n) { return i(n) + 1; }
    static int i(int n) { return j(n) + 1; }
    static int j(int n) { return k(n) + 1; }
    static int k(int n) { return l(n) + 1; }

    static int l(int n) {
        if (n < 0) Thread.yield();
        return n;
    }

    public static void main(String[] args) throws InterruptedException {
        for (int n = 0; n < 2000; n++) a(n);
        Thread.startVirtualThread(() -> System.out.println(a(-1))).join();
    }
}
