// The intrinsics for strings and arrays, at every short length, with the difference or the match at every place.
// demi-flags: -Xbatch -XX:CompileThresholdScaling=0.01 -XX:+VerifyIR
// modes: default collect
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.function.Supplier;

public class StringRoutines {
    static final Charset[] CHARSETS = {StandardCharsets.US_ASCII, StandardCharsets.ISO_8859_1, StandardCharsets.UTF_8};
    static final ByteBuffer[] DIRECT = {ByteBuffer.allocateDirect(999), ByteBuffer.allocateDirect(999)};
    static long sum;

    enum Colour { RED, GREEN, BLUE }

    static void note(long value) {
        sum = sum * 33 + value;
    }

    static char[] text(char first, int length) {
        char[] chars = new char[length];
        for (int i = 0; i < length; i++) chars[i] = (char) (first + i * i % 5);
        return chars;
    }

    static void compare(String a, String b) {
        note(a.equals(b) ? 1 : 0);
        note(a.compareTo(b));
        note(b.compareTo(a));
        note(b.hashCode());
        char[] part = new char[a.length() + 2];
        a.getChars(a.length() / 3, a.length(), part, 1);
        note(Arrays.hashCode(part));
        note(Arrays.mismatch(a.toCharArray(), b.toCharArray()));
    }

    static void search(String text, int at) {
        for (int from : new int[] {-1, at / 2, at + 1}) {
            note(text.indexOf(text.charAt(at), from));
            for (int length : new int[] {0, 1, 2, 9, 20}) {
                String pattern = text.substring(Math.max(0, at + 1 - length), at + 1);
                note(text.indexOf(pattern, from));
                note(text.indexOf(pattern + 'b', from));
            }
        }
        note(new StringBuilder(text).deleteCharAt(text.length() - 1).indexOf(text.substring(at)));
    }

    static void encode(String plain, String text) {
        for (Charset charset : CHARSETS) {
            byte[] bytes = text.getBytes(charset), others = plain.getBytes(charset);
            note(new String(bytes, charset).hashCode());
            note(Arrays.mismatch(bytes, others));
            note(DIRECT[0].clear().put(bytes).flip().mismatch(DIRECT[1].clear().put(others).flip()));
            ByteBuffer out = ByteBuffer.allocate(bytes.length + 3).position(1);
            charset.newEncoder().encode(CharBuffer.wrap(text.toCharArray()), out, true);
            note(out.position() + Arrays.hashCode(out.array()));
        }
    }

    static void copyFew(long[] longs, Object[] objects, int from, int to) {
        System.arraycopy(longs, from, longs, to, 3);
        System.arraycopy(objects, from, objects, to, 8);
        Colour[] colours = Colour.values();
        colours[to % 3] = colours[from % 3];
        Object[] wider = new Object[5];
        System.arraycopy(colours, 0, wider, from % 3, 3);
        note(Arrays.hashCode(longs.clone()) + (Arrays.toString(objects.clone()) + Arrays.toString(wider)).hashCode());
    }

    static void copyInto(Object[] from, Object[] to, int count) {
        System.arraycopy(from, 0, to, 1, count);
    }

    static void report(String name, Supplier<Object> action) {
        try {
            System.out.println(name + " " + action.get() + " " + sum);
        } catch (RuntimeException e) {
            System.out.println(name + " " + e.getClass().getName() + " " + sum);
        }
    }

    public static void main(String[] args) {
        for (char[] pair : new char[][] {{'a', 'z'}, {'a', '\u0080'}, {'\u00f0', '\u0100'}, {'\u0161', '\uff61'}}) {
            for (int length = 1; length < 150; length += length < 36 ? 1 : 28) {
                String plain = new String(text(pair[0], length));
                for (int at = 0; at < length; at++) {
                    char[] chars = text(pair[0], length);
                    chars[at] = pair[1];
                    String changed = new String(chars);
                    compare(plain, changed);
                    compare(changed, new String(chars, 0, at + at % 2));
                    search(changed, at);
                    note(changed.indexOf(plain.substring(at / 2, at), at / 3));
                    encode(plain, changed);
                }
            }
            report("strings", () -> (int) pair[1]);
        }
        String many = "a".repeat(12_000), nearMiss = "a".repeat(1000) + "ba";
        for (int i = 0; i < 200; i++) search(i < 199 ? nearMiss.substring(990) : nearMiss, 10);
        report("near misses", () -> (many + nearMiss).indexOf(nearMiss));

        long[] longs = new long[20];
        Object[] objects = new Object[20];
        for (int i = 0; i < 400; i++) {
            objects[i % 20] = longs[i % 20] = i;
            copyFew(longs, objects, i % 13, i % 11);
            copyInto(objects, new Number[20], 0);
            copyInto(new String[9], objects.clone(), i % 9);
        }
        for (int from : new int[] {13, 18, -1, Integer.MAX_VALUE}) {
            report("out of range", () -> { copyFew(longs, objects, from, 0); return 0; });
        }
        Object[] numbers = new Long[4];
        report("wrong element", () -> { copyInto(new Object[] {1L, "two", 3L}, numbers, 3); return 0; });
        report("copied", () -> Arrays.toString(numbers) + Arrays.toString(longs) + Arrays.toString(Colour.values()));
    }
}
