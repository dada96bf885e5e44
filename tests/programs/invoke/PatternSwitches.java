// Switches with patterns as javac emits them, which the VM links without java.lang.invoke.
// jdk: 21
// run: -Xshare:off -Xlog:class+load
// expect: PatternSwitches\$\$TypeSwitch/0x
// forbid: java\.lang\.(runtime\.SwitchBootstraps|invoke\.MethodHandleNatives|Enum\$EnumDesc)
import java.util.List;

public class PatternSwitches {
    sealed interface Token permits Early, Late, Pair, Count {}
    enum Early implements Token { ONE, TWO { public String toString() { return "two"; } }, THREE }
    enum Late implements Token {
        FIRST, SECOND { };
        static { System.out.println("Late is initialized"); }
    }
    record Pair(Object left, Object right) implements Token {}
    record Count(int small, long large, boolean flag, double share) implements Token {}

    static String byType(Object value) {
        return switch (value) {
            case null -> "null";
            case Integer i when i > 10 -> "large";
            case Integer i when i > 5 -> "medium";
            case String s when s.isEmpty() -> "empty";
            case Integer i -> "small";
            case int[] ints -> "ints";
            case CharSequence[] texts -> "texts";
            case CharSequence text -> "text";
            case Pair(Pair(String a, var b), Integer c) -> "nested " + a + b + c;
            case Pair(Integer a, Integer b) when a.equals(b) -> "twins";
            case Pair(var a, String b) -> "named " + b;
            default -> "other";
        };
    }

    static String byConstant(Token token) {
        return switch (token) {
            case Early.ONE -> "one";
            case Late.SECOND -> "second";
            case Early.TWO -> "two";
            case Early early -> "early";
            case Late.FIRST -> "first";
            case Count(int small, long large, boolean flag, double share) when flag -> "flagged " + large;
            case Count(int small, long large, boolean flag, double share) when small > share -> "above";
            case Count count -> "count";
            case Pair pair -> "pair";
        };
    }

    static String byEnum(Early early) {
        return switch (early) {
            case null -> "null";
            case THREE -> "three";
            case Early e when e.ordinal() == 0 -> "lowest";
            case TWO -> "two";
            case Early e -> "rest";
        };
    }

    static int byValue(String text, Integer number, Character letter, Byte small) {
        int code = switch (text) { case "a" -> 1; case String s when s.length() > 1 -> 2; case "\u0100" -> 3; default -> 4; };
        code = code * 10 + switch (number) { case -1, 70000 -> 1; case Integer i when i > 2 -> 2; case 2 -> 3; default -> 4; };
        code = code * 10 + switch (letter) { case 'a' -> 1; case '\uffff' -> 2; case Character c -> 3; };
        return code * 10 + switch (small) { case -128 -> 1; case Byte b when b > 0 -> 2; default -> 3; };
    }

    public static void main(String[] args) {
        Object[] values = {null, 11, 6, 1, "", "x", new StringBuilder(), new int[0], new String[0], new long[0], 1L,
            new Pair(new Pair("a", null), 3), new Pair(new Pair(1, 2), "b"), new Pair(4, 4), new Pair(4, 5), new Pair(null, null)};
        // The site is linked when one of its enums has been initialized, and the other has not.
        System.out.println(byConstant(Early.TWO) + " " + byConstant(new Pair(1, 2)));
        List<Token> tokens = List.of(Early.ONE, Early.TWO, Early.THREE, Late.FIRST, Late.SECOND, new Pair(1, 2),
            new Count(1, 1L << 40, true, 0), new Count(1, 2, false, 0.5), new Count(0, 2, false, 0.5));
        for (int round = 0; round < 3000; round++) {
            // Compiled code has seen only the first few of each kind when the last round shows it the rest.
            boolean isLast = round == 2999;
            StringBuilder line = new StringBuilder();
            for (int i = 0; i < (isLast ? values.length : 5); i++) line.append(byType(values[i])).append(',');
            for (Token token : isLast ? tokens : tokens.subList(0, 4)) line.append(byConstant(token)).append(',');
            for (Early early : Early.values()) line.append(byEnum(early)).append(',');
            line.append(byValue("a", 70000, 'a', (byte) -128)).append(byValue("ab", 3, '\uffff', (byte) 1));
            if (isLast) line.append(byEnum(null)).append(byValue("\u0100", 2, 'b', (byte) 0)).append(byValue("b", 0, 'b', (byte) -1));
            if (round == 0 || isLast) System.out.println(line);
        }
        try {
            byConstant(null);
        } catch (NullPointerException e) {
            System.out.println(e.getClass());
        }
    }
}
