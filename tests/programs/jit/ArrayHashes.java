// The hashes of arrays and strings, and searches in part of a string, which have intrinsics since JDK 21.
// jdk: 21
// demi-flags: -Xbatch -XX:CompileThresholdScaling=0.01 -XX:+VerifyIR
// modes: default collect
// run: -XX:+UnlockDiagnosticVMOptions -XX:+PrintInlining
// expect: ArraysSupport::vectorizedHashCode.*intrinsic
// expect: StringCoding::countPositives.*intrinsic
// expect: StringLatin1::indexOfChar.*intrinsic
// expect: StringUTF16::indexOfChar.*intrinsic
// expect: StringUTF16::compress.*intrinsic
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Random;

public class ArrayHashes {
    static long hashes(Random random, int length) {
        int[] ints = random.ints(length).toArray();
        short[] shorts = new short[length];
        char[] chars = new char[length];
        byte[] bytes = new byte[length];
        for (int i = 0; i < length; i++) {
            shorts[i] = (short) ints[i];
            chars[i] = (char) ints[i];
            bytes[i] = (byte) ints[i];
        }
        long sum = Arrays.hashCode(ints);
        sum = sum * 33 + Arrays.hashCode(shorts);
        sum = sum * 33 + Arrays.hashCode(chars);
        sum = sum * 33 + Arrays.hashCode(bytes);
        sum = sum * 33 + new String(chars).hashCode();
        sum = sum * 33 + new String(bytes, StandardCharsets.ISO_8859_1).hashCode();
        return sum * 33 + new String(bytes, StandardCharsets.UTF_8).hashCode();
    }

    static long searches(String text, char wanted) {
        long sum = 0;
        for (int from = 0; from <= text.length(); from++) {
            sum = sum * 33 + text.indexOf(wanted, from - 2) + text.indexOf(wanted, from + 2);
            for (int end = from; end <= text.length(); end++) sum = sum * 33 + text.indexOf(wanted, from, end);
        }
        return sum;
    }

    public static void main(String[] args) {
        Random random = new Random(1);
        long sum = 0;
        for (int i = 0; i < 1500; i++) sum = sum * 33 + hashes(random, i % 70);
        System.out.println(sum);
        System.out.println(Arrays.hashCode(new int[] {0, Integer.MIN_VALUE - 961}));
        for (char wanted : "b\u00e9\u0162".toCharArray()) {
            for (int at = 0; at < 40; at++) {
                sum = sum * 33 + searches("a".repeat(at) + wanted + "a".repeat(39 - at), wanted);
                sum = sum * 33 + searches("b".repeat(at) + "\u00e9", wanted);
            }
            System.out.println(sum);
        }
    }
}
