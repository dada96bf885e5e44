// Young objects that only compiled code knows of, in its frames and among its constants, move under it.
// flags: -Xmn1m
// run: -Xbatch -XX:CompileThresholdScaling=0.02 -XX:MinTenuringThreshold=15 -XX:+PrintCompilation -Xlog:gc -XX:+VerifyAfterGC
// expect: 4 +CompiledRoots::descend \(\d+ bytes\)$
// then: ^compiled
// then 3: Pause Young
// then: Pause Full \(System.gc\(\)\)
// then 3: Pause Young
public class CompiledRoots {
    static final class Cell {
        long value;

        Cell(long value) { this.value = value; }
    }

    static final Cell CONSTANT = new Cell(3);
    static Object garbage;

    static long descend(int depth, Cell argument, int bytes) {
        Cell local = new Cell(depth);
        int[] array = {depth, bytes};
        garbage = new byte[bytes];
        long below = depth == 0 ? 0 : descend(depth - 1, local, bytes);
        return below * 31 + argument.value + local.value + array[0] + CONSTANT.value++;
    }

    static long run(int times, int bytes) {
        long sum = 0;
        for (int i = 0; i < times; i++) sum += descend(20, CONSTANT, bytes);
        return sum;
    }

    public static void main(String[] args) {
        System.out.println("compiled " + run(100, 8));
        System.out.println(run(50, 5000));
        System.gc();
        System.out.println(run(50, 5000) + " " + CONSTANT.value);
    }
}
