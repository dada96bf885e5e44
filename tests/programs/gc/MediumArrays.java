// flags: -Xmx64m
// modes: default collect
// collect-flags: -XX:CollectEvery=0
// output: every size fits
// run: -XX:+UseConcurrentGC -XX:+VerifyAfterGC -Xlog:gc
// expect: Pause Remark
// Arrays that fill a region badly, or two, must still fit in the heap by their own sizes.
import java.util.Arrays;

public class MediumArrays {
    static void fill(int kilobytes, int megabytes) {
        byte[][] kept = new byte[megabytes * 1024 / kilobytes][];
        for (int round = 0; round < 3; round++) {
            for (int i = round % 2; i < kept.length; i += round == 0 ? 1 : 2) {
                kept[i] = null;
                byte[] array = new byte[kilobytes * 1024];
                if (array[0] != 0 || array[array.length - 1] != 0) throw new AssertionError("not zeroed");
                Arrays.fill(array, (byte) (i | 1));
                kept[i] = array;
            }
        }
        boolean whole = true;
        for (int i = 0; i < kept.length; i++) whole &= kept[i][0] == (byte) (i | 1) && kept[i][kept[i].length - 1] == (byte) (i | 1);
        Runtime runtime = Runtime.getRuntime();
        if (!whole || runtime.totalMemory() > runtime.maxMemory()) throw new AssertionError(kilobytes + " KB");
    }

    public static void main(String[] args) {
        for (int kilobytes : new int[] {52, 65, 86, 127, 128, 130, 256, 260, 512, 1024}) fill(kilobytes, 54);
        System.out.println("every size fits");
    }
}
