"""The rules of `java` that depend on its release. Each test runs on every JDK, since refusing is a rule too."""

from harness.launcher import RELEASE, LauncherTest

MAINS = """
class Mains {
    static void say(String text) { System.out.println(text); }
}
class Plain { void main() { Mains.say("plain " + getClass()); } }
class Static { static void main() { Mains.say("static"); } }
class Protected { protected void main(String[] args) { Mains.say(args[0]); } }
class Both { static void main() { Mains.say("without"); } void main(String[] args) { Mains.say("with"); } }
class Classic { public static void main(String[] args) { Mains.say("classic"); } }
class HidesClassic extends Classic { void main() { Mains.say("own"); } }
class Inherits extends Plain { static { Mains.say("initialized"); } Inherits() { Mains.say("constructed"); } }
class Overrides extends Plain { void main() { Mains.say("overridden"); } }
class InheritsStatic extends Static {}
class InheritsArguments extends Protected { void main() { Mains.say("own"); } }
interface Defaults { default void main() { Mains.say("default"); } }
class Implements implements Defaults {}
interface Interface { static void main() { Mains.say("interface"); } }
class ImplementsStatic implements Interface {}
class Private { private static void main(String[] args) {} }
class HalfPrivate { private void main(String[] args) {} void main() { Mains.say("not private"); } }
class Returns { int main() { return 0; } }
class Sealed { private Sealed() {} void main() {} }
class NeedsArguments { NeedsArguments(int n) {} void main() {} }
class Outer { class Inner { void main() {} } static class Nested { void main() { Mains.say("nested"); } } }
class Throws { void main() { throw new IllegalStateException("main"); } }
class ThrowsEarly { ThrowsEarly() { throw new IllegalStateException("constructor"); } void main() {} }
abstract class Abstract { void main() {} }
class HalfReturns { int main(String[] args) { return 0; } void main() { Mains.say("void"); } }
"""

FINALIZER = """
import java.lang.ref.*;

public class Finalizer {
    static volatile boolean hasRun;
    @SuppressWarnings({"deprecation", "removal"})
    protected void finalize() { hasRun = true; }

    public static void main(String[] args) throws Exception {
        // A phantom reference is cleared only after the finalizer, if that runs at all.
        var queue = new ReferenceQueue<Object>();
        var phantom = new PhantomReference<>(new Finalizer(), queue);
        do System.gc(); while (queue.remove(10) != phantom);
        boolean hasThread = Thread.getAllStackTraces().keySet().stream().anyMatch(t -> t.getName().equals("Finalizer"));
        System.out.println(hasRun + " " + hasThread);
    }
}
"""

UNSAFE = """
public class Peek {
    public static void main(String[] args) throws Exception {
        var field = sun.misc.Unsafe.class.getDeclaredField("theUnsafe");
        field.setAccessible(true);
        System.out.println(((sun.misc.Unsafe) field.get(null)).getByte(new byte[] {8}, 16L));
    }
}
"""


class MainMethods(LauncherTest):
    def test_which_method_runs(self) -> None:
        self.compile("Mains", MAINS)
        names = ("Plain Static Protected Both HidesClassic Inherits Overrides InheritsStatic InheritsArguments "
                 "Defaults Implements Interface ImplementsStatic Private HalfPrivate Returns Sealed NeedsArguments "
                 "Outer$Inner Outer$Nested Throws ThrowsEarly Abstract HalfReturns")
        for options in [(), ("--enable-preview",)] if RELEASE == 21 else [()]:
            for name in names.split():
                with self.subTest(name, options=options):
                    self.same_as_hotspot(*options, name, "argument")
        self.assertEqual(self.demi("--enable-preview", "Plain").stdout, "plain class Plain\n" if RELEASE >= 21 else "")

    def test_a_source_file_without_a_class(self) -> None:
        self.write("Compact.java", 'void main() { System.out.println(System.getProperty("sun.java.command") + " " +'
                   ' System.getProperty("sun.java.launcher.mode")); }')
        options = ("--enable-preview", "--source", "21") if RELEASE == 21 else ()
        self.assertEqual(self.same_as_hotspot(*options, "Compact.java", "x").status, 0 if RELEASE >= 21 else 1)

    def test_a_source_file_that_needs_another(self) -> None:
        self.write("First.java", "class First { public static void main(String[] a) { Second.run(); } }")
        self.write("Second.java", 'class Second { static void run() { System.out.println("second"); } }')
        self.assertEqual(self.same_as_hotspot("First.java").stdout, "second\n" if RELEASE >= 25 else "")


class NewerOptions(LauncherTest):
    def output(self, release: int, option: str, *arguments: str) -> str | None:
        """Standard output, which with the rest must be HotSpot's. None if the JDK is older than the option."""
        if RELEASE >= release:
            return self.same_as_hotspot(option, *arguments).stdout
        result = self.demi(option, *arguments)
        self.assertEqual((result.status, self.hotspot(option, *arguments).status), (1, 1))
        self.assertIn(f"Unrecognized option: {option}\nIt needs JDK {release}", result.stderr)
        self.same_as_hotspot("-XX:+IgnoreUnrecognizedVMOptions", option, *arguments)
        return None

    def test_finalization(self) -> None:
        self.compile("Finalizer", FINALIZER)
        for value, expected in [("enabled", "true true\n"), ("disabled", "false false\n")]:
            self.assertIn(self.output(21, f"--finalization={value}", "Finalizer"), (expected, None))

    def test_memory_access_through_unsafe(self) -> None:
        self.compile("Peek", UNSAFE)
        self.assertEqual(self.same_as_hotspot("Peek").stdout, "8\n")
        for value, expected in [("allow", "8\n"), ("warn", "8\n"), ("debug", "8\n"), ("deny", "")]:
            self.assertIn(self.output(25, f"--sun-misc-unsafe-memory-access={value}", "Peek"), (expected, None))

    def test_native_access(self) -> None:
        self.write("answer.c", "int Java_Load_answer(void) { return 42; }")
        self.assertEqual(self.run_command("gcc", "-shared", "-fPIC", "answer.c", "-o", "libanswer.so").status, 0)
        self.compile("Load", """class Load {
            static native int answer();
            public static void main(String[] a) { System.loadLibrary("answer"); System.out.println(answer()); }
        }""")
        command = ("-Djava.library.path=.", "Load")
        self.assertEqual("restricted method" in self.same_as_hotspot(*command).stderr, RELEASE >= 25)
        self.assertEqual(self.same_as_hotspot("--enable-native-access", "ALL-UNNAMED", *command).stderr, "")
        self.assertIn("Unknown module", self.same_as_hotspot("--enable-native-access=absent", *command).stderr)
        for value, expected in [("allow", "42\n"), ("warn", "42\n"), ("deny", "")]:
            self.assertIn(self.output(25, f"--illegal-native-access={value}", *command), (expected, None))

    def test_wrong_values(self) -> None:
        for release, option in [(21, "--finalization=never"), (25, "--sun-misc-unsafe-memory-access=never"),
                                (25, "--illegal-native-access=never"), (17, "--finalization")]:
            with self.subTest(option):
                check = self.same_as_hotspot if RELEASE >= release else self.demi
                self.assertEqual(check(option, "-version").status, 1)

    def test_flags_of_newer_hotspots_are_ignored_with_a_warning(self) -> None:
        for option in ["-XX:+UseCompactObjectHeaders", "-XX:+ZGenerational", "-XX:AOTCache=app.aot",
                       "-XX:LockingMode=2", "-XX:+AutoCreateSharedArchive"]:
            result = self.demi(option, "--version")
            self.assertEqual((result.status, result.stderr),
                             (0, f"Demi warning: Ignoring option {option}; it has no effect on this VM\n"))
