public class Subject {
    static int add(int a, int b) { return a + b; }

    static native int hostAdd(int a, int b);

    static int callHost(int count) {
        int sum = 0;
        for (int i = 0; i < count; i++) sum = hostAdd(sum, 1);
        return sum;
    }

    static final class Player { int score; }

    static Player newPlayer() { return new Player(); }

    static int award(String reason, Player player) { player.score++; return reason.length() == 11 ? 1 : 0; }

    static native int hostAward(String reason, Player player);

    static int awardInHost(int count) {
        Player player = new Player();
        int sum = 0;
        for (int i = 0; i < count; i++) sum += hostAward("first blood", player);
        return sum;
    }

    static int work(int count) {
        StringBuilder text = new StringBuilder();
        for (int i = 0; i < count; i++) text = new StringBuilder().append(i);
        return text.length();
    }

    // The library that is warmed is the JDK's: regular expressions, streams and formatting.
    static int search(int count) {
        StringBuilder text = new StringBuilder();
        for (int i = 0; i < count; i++) text.append(String.format("user%d@host%d.org ", i, i % 37));
        return java.util.regex.Pattern.compile("(\\w+)@(\\w+)\\.org").matcher(text).results()
            .collect(java.util.stream.Collectors.groupingBy(match -> match.group(2))).size();
    }

    static void spin() { while (true) { } }
}
