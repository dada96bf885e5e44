// String concatenation and the methods of records, which the VM links without java.lang.invoke.
// run: -Xshare:off -Xlog:class+load
// expect: Concatenation\$\$Concat/0x
// forbid: java\.lang\.invoke\.(LambdaForm|MethodHandleNatives)|ObjectMethods
public class Concatenation {
    static final StringBuilder CALLS = new StringBuilder();

    static class Observed {
        final String text;
        Observed(String text) { this.text = text; }
        public String toString() { CALLS.append(" toString ").append(text); return text; }
        public int hashCode() { CALLS.append(" hashCode ").append(text); return 5; }
        public boolean equals(Object other) { CALLS.append(" equals ").append(text); return true; }
    }

    record Empty() {}
    record Every(boolean z, byte b, char c, short s, int i, long j, float f, double d, String text, Object \u03a9) {}
    record Pair<A>(A first, A second) {}

    static void print(String text) {
        StringBuilder escaped = new StringBuilder();
        for (char c : text.toCharArray()) {
            if (c >= ' ' && c <= '~') escaped.append(c); else escaped.append('<').append((int) c).append('>');
        }
        // Equality also compares the coders.
        System.out.println(escaped.append(text.equals(new String(text.toCharArray())) ? "" : " in the wrong coder"));
    }

    static String all(boolean z, byte b, char c, short s, int i, long j, float f, double d, String text, Object o) {
        return z + "," + b + c + "" + s + " and " + i + j + "\u00e9" + f + d + text + o;
    }

    static Every every(int which) {
        return new Every(which == 0, (byte) (which == 1 ? -1 : 0), which == 2 ? '\u20ac' : 'c', (short) (which == 3 ? -9 : 0),
            which == 4 ? 1 : 0, which == 5 ? 1L << 40 : 0, which == 6 ? -0f : 0f, which == 7 ? 1 : Double.NaN,
            which == 8 ? null : "text", which == 9 ? new Empty() : null);
    }

    public static void main(String[] args) {
        print(all(true, Byte.MIN_VALUE, 'c', Short.MIN_VALUE, Integer.MIN_VALUE, Long.MIN_VALUE, -0f, 1e100, null, null));
        print(all(false, (byte) 1, '\u20ac', (short) 2, 3, 4, Float.NaN, 0.1, "", new Observed(null)));
        print(all(false, (byte) 1, '\u00ff', (short) 2, 3, 4, 5, 6, "\ud83d\ude00", 'x'));
        String empty = "", word = "word";
        print("\u0001" + word + "\u0002\u0001" + word + "\0" + word + "\ud83d" + args.length + "\ude00");
        print(empty + empty);
        print("a new object each time: " + (word + empty != word) + " " + (empty + word != word));

        for (int which = 0; which <= 10; which++) {
            Every record = every(which);
            print(record + " " + record.hashCode() + " " + record.equals(every(which)) + " " + record.equals(every(10))
                + " " + every(10).equals(record));
        }
        print(new Empty().equals(new Empty()) + " " + new Empty().equals(null) + " " + new Empty().equals(word));

        CALLS.setLength(0);
        Observed a = new Observed("a");
        Pair<Observed> pair = new Pair<>(a, new Observed("b"));
        print(pair.toString() + pair.hashCode() + pair.equals(pair) + pair.equals(new Pair<>(null, null))
            + pair.equals(new Pair<>(a, a)) + new Pair<>(new Observed(null), null).toString() + CALLS);

        int length = 0;
        for (int i = 0; i < 20_000; i++) length += (i + ":" + (i % 5_000 == 4_999 ? null : word) + (char) i).length();
        print("hot: " + length);
    }
}
