// Short-lived large arrays are freed by young pauses, and a lasting one keeps the young objects stored in it.
// flags: -Xmx48m
// run: -Xlog:gc -XX:+VerifyBeforeGC -XX:+VerifyAfterGC -XX:+DisableExplicitGC
// expect 10: Pause Young
// forbid: Pause Full
public class LargeArrays {
    public static void main(String[] args) {
        Object[] lasting = new Object[400_000];
        long sum = 0;
        for (int i = 0; i < 200; i++) {
            long[] scratch = new long[100_000 + i];
            sum += scratch[i] + scratch[scratch.length - 1];
            scratch[i + 1] = scratch[scratch.length - 1] = -1;
            lasting[i * 2000] = new int[] {i};
            System.arraycopy(lasting, i * 2000, lasting, i * 2000 + 1999, 1);
            lasting[i * 2000] = null;
        }
        System.gc();
        for (int i = 0; i < 200; i++) sum = sum * 31 + ((int[]) lasting[i * 2000 + 1999])[0];
        System.out.println(sum);
    }
}
