// Which -ea or -da option decides for a class, both in the VM and once a loader has taken the rules over.
// flags: -ea -da:... -ea:Assertions$On -ea:java.util... -da:java.util.concurrent... -ea:java.util.concurrent.Future
// flags: -ea:java.lang.String -da:java.lang.String
import java.util.List;

public class Assertions {
    static class On {}

    static void report() {
        for (Class<?> type : List.of(Assertions.class, On.class, String.class, List.class, java.util.zip.CRC32.class,
                 java.util.concurrent.Executor.class, java.util.concurrent.Future.class,
                 java.util.concurrent.locks.Lock.class, java.sql.Date.class, int.class, On[].class)) {
            System.out.println(type.getName() + " " + type.desiredAssertionStatus());
        }
    }

    public static void main(String[] args) {
        report();
        ClassLoader.getSystemClassLoader().setClassAssertionStatus("Unrelated", true);
        ClassLoader.getPlatformClassLoader().setClassAssertionStatus("Unrelated", false);
        report();
    }
}
