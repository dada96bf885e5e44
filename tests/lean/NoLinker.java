// jdk: 25
// output: 7
// output: UnsupportedOperationException
import java.lang.foreign.*;

/** In a build without the optional parts, segments work, but there is no linker. */
public class NoLinker {
    public static void main(String[] args) {
        try (Arena arena = Arena.ofShared()) {
            System.out.println(arena.allocateFrom(ValueLayout.JAVA_INT, 7).get(ValueLayout.JAVA_INT, 0));
            Linker.nativeLinker();
        } catch (UnsupportedOperationException e) {
            System.out.println(e.getClass().getSimpleName());
        }
    }
}
