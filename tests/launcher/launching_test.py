import unittest
import zipfile
from pathlib import Path

from harness.jdks import current_jdk
from harness.launcher import RELEASE, LauncherTest
from harness.process import jdk_tool
from harness.program import javac

ECHO = """
public class Echo {
    public static void main(String[] args) {
        System.out.println(String.join("|", args));
        for (String name : new String[] {"java.class.path", "sun.java.command", "a", "b"}) {
            System.out.println(System.getProperty(name));
        }
        System.out.println(String.class.getModule().isOpen("java.lang", Echo.class.getModule()));
    }
}
"""

# A case that only that release has, as a preview.
PREVIEWED = {
    17: "case Circle c && c.radius() > 2 -> \"big \" + c.radius();",
    21: "case Circle(int radius) when radius > 2 -> STR.\"big \\{radius}\";",
    25: "case Circle(byte radius) when radius > 2 -> \"big \" + radius;",
}
SHAPES = """
public class Shapes {
    sealed interface Shape {}
    record Circle(int radius) implements Shape {}
    record Square(int side) implements Shape {}
    static String name(Shape shape) {
        return switch (shape) {
            case null -> "none";
            PREVIEWED
            case Circle c -> "small";
            case Square s -> "square " + s.side();
        };
    }
    public static void main(String[] args) {
        System.out.println(name(null) + " " + name(new Circle(3)) + " " + name(new Square(2)));
    }
}
""".replace("PREVIEWED", PREVIEWED[RELEASE])

MAINS = """
public class Mains {
    public static void main(String[] args) {
        System.out.println("main");
    }
}

class Inherits extends Mains {
    static { System.out.println("initialized"); }
}
class Instance { public void main(String[] args) {} }
class Hidden { static void main(String[] args) {} }
class Returns { public static int main(String[] args) { return 0; } }
class Throws { public static void main(String[] args) { throw new IllegalStateException("thrown"); } }
class FailsEarly extends Mains { static int zero = 0, value = 1 / zero; }
class Exits { public static void main(String[] args) { System.exit(259); } }
class Outlived {
    public static void main(String[] args) {
        Thread main = Thread.currentThread();
        Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println("hook")));
        new Thread(() -> {
            try { main.join(); } catch (InterruptedException e) {}
            System.out.println("after main");
        }).start();
    }
}
"""

ASSEMBLY = """
.class public Toy
.super Base
.method public static main([Ljava/lang/String;)V
    getstatic java/lang/System/out Ljava/io/PrintStream;
    aload_0
    iconst_0
    aaload
    invokevirtual java/io/PrintStream/println(Ljava/lang/String;)V
    return
.end method

.class public Base
.super java/lang/Object
"""


class MainClass(LauncherTest):
    def test_what_can_be_a_main_class(self) -> None:
        self.compile("Mains", MAINS)
        names = "Inherits Instance Hidden Returns Throws FailsEarly Exits Outlived Missing Mains.class [I"
        for name in names.split():
            with self.subTest(name):
                self.same_as_hotspot(name)
        self.assertEqual(self.same_as_hotspot("--dry-run", "Inherits").stdout, "")

    def test_damaged_and_misplaced_classes(self) -> None:
        self.compile("Mains", MAINS)
        original = (self.folder / "Mains.class").read_bytes()
        (self.folder / "Renamed.class").write_bytes(original)
        self.assertIn("Renamed (wrong name: Mains)", self.same_as_hotspot("Renamed").stderr)
        (self.folder / "Mains.class").write_bytes(original[:100])
        self.assertIn("Truncated", self.same_as_hotspot("Mains").stderr)
        (self.folder / "Mains.class").unlink()
        self.assertIn("NoClassDefFoundError", self.same_as_hotspot("Inherits").stderr)

    def test_source_file(self) -> None:
        self.write("a folder/Echo.java", ECHO)
        ours, theirs = (vm("a folder/Echo.java", "é", "two words") for vm in (self.demi, self.hotspot))
        self.assertEqual((ours.status, ours.stdout), (0, theirs.stdout))

    def test_assembly(self) -> None:
        self.write("Toy.j", ASSEMBLY)
        self.assertEqual(self.demi("Toy.j", "argument").stdout, "argument\n")
        self.write("Toy.j", ASSEMBLY.replace("iconst_0", "iconst_9"))
        result = self.demi("Toy.j")
        self.assertEqual(result.status, 1)
        self.assertRegex(result.stderr, r"^Toy.j:7:5: error: .*iconst_9")
        self.write("Toy.j", ASSEMBLY.replace("java/lang/Object", "Toy"))
        self.assertEqual(self.demi("Toy.j").status, 1)


class ClassPaths(LauncherTest):
    def jar(self, name: str, manifest: str | None, *classes: str) -> None:
        (self.folder / name).parent.mkdir(exist_ok=True)
        with zipfile.ZipFile(self.folder / name, "w", zipfile.ZIP_DEFLATED) as jar:
            if manifest is not None:
                jar.writestr("META-INF/MANIFEST.MF", f"Manifest-Version: 1.0\n{manifest}\n")
            for each in classes:
                jar.write(self.folder / "classes" / f"{each}.class", f"{each}.class")

    def setUp(self) -> None:
        super().setUp()
        self.compile("Echo", ECHO, into="classes")
        self.jar("bibliothèque 1/echo.jar", None, "Echo")

    def test_manifests(self) -> None:
        path = "Class-Path: biblioth%C3%A8que%201/ec\n ho.jar"
        self.jar("app.jar", f"Main-Class: Echo\n{path}\nAdd-Opens: java.base/java.lang")
        opened = self.same_as_hotspot("-cp", "unused", "-jar", "app.jar", "x")
        self.assertEqual(opened.stdout.split()[-1], "true")
        for manifest in ["Created-By: hand", "Main-Class: Missing"]:
            self.jar("app.jar", manifest)
            self.assertEqual(self.same_as_hotspot("-jar", "app.jar").status, 1)
        self.write("text.jar", "not a jar")
        result = self.demi("-jar", "text.jar")
        self.assertEqual(result.status, 1)
        self.assertRegex(result.stderr, "^Error: Invalid or corrupt jarfile text.jar\n")

    def test_wildcards_variables_and_argument_files(self) -> None:
        variables = {"CLASSPATH": "bibliothèque 1/*"}
        self.assertEqual(self.same_as_hotspot("Echo", "ü", "", env=variables).status, 0)
        lines = ["# comment", '-cp "bibliothèque \\', '  1/*"', "-Da='x\\ty' Echo 'two words'"]
        self.write("options", "\r\n".join(lines))
        self.assertEqual(self.same_as_hotspot("@options", "@options").status, 0)
        variables = {
            "JDK_JAVA_OPTIONS": "-cp classes --add-opens java.base/java.lang=ALL-UNNAMED",
            "JAVA_TOOL_OPTIONS": "-Db='1 2'",
        }
        self.assertEqual(self.same_as_hotspot("Echo", env=variables).stdout.splitlines()[-2:], ["1 2", "true"])

    def test_names_are_utf8_in_any_locale(self) -> None:
        options = ["-Dfile.encoding=UTF-8", "-Dstdout.encoding=UTF-8", "-cp", "bibliothèque 1/echo.jar"]
        result = self.demi(*options, "Echo", "€", env={"LC_ALL": "C"})
        self.assertEqual(result.stdout.splitlines()[:2], ["€", "bibliothèque 1/echo.jar"])

    def test_modules(self) -> None:
        self.write("src/module-info.java", "module app {}")
        self.write("src/app/Echo.java", f"package app;{ECHO}")
        self.run_command(jdk_tool("javac"), "-d", "mods/app", "src/module-info.java", "src/app/Echo.java")
        opened = self.same_as_hotspot(*"-p mods --add-opens=java.base/java.lang=app -m app/app.Echo x".split())
        self.assertEqual(opened.stdout.split()[-1], "true")
        for options in ["-m app", "-m app/app.Missing", "-m missing", "--describe-module app"]:
            with self.subTest(options):
                self.same_as_hotspot("-p", "mods", *options.split())

    def test_validating_and_resolving_modules(self) -> None:
        self.write("src/module-info.java", "module java.compiler {}")
        self.run_command(jdk_tool("javac"), "-d", "upgrades/compiler", "src/module-info.java")
        self.write("damaged/text.jar", "not a jar")
        for options, status in [("--validate-modules", 0), ("-p upgrades --validate-modules Echo", 0),
                                ("-p damaged --validate-modules", 1), ("--validate-modules -d jdk.nio.mapmode", 0),
                                ("--upgrade-module-path upgrades --limit-modules java.compiler --list-modules", 0)]:
            with self.subTest(options):
                self.assertEqual(self.same_as_hotspot(*options.split()).status, status)
        options = "--show-module-resolution --limit-modules java.sql --list-modules"
        ours, theirs = (sorted(vm(*options.split()).stdout.splitlines()) for vm in (self.demi, self.hotspot))
        self.assertIn("java.sql requires java.xml jrt:/java.xml", ours)
        self.assertEqual(ours, theirs)


class Preview(LauncherTest):
    def test_class_files(self) -> None:
        javac([self.write("Shapes.java", SHAPES)], self.folder, ["--enable-preview", f"--release={RELEASE}"])
        self.assertEqual(self.same_as_hotspot("--enable-preview", "Shapes").stdout, "none big 3 square 2\n")
        self.assertIn("Try running with '--enable-preview'", self.same_as_hotspot("Shapes").stderr)
        file = self.folder / "Shapes.class"
        content = bytearray(file.read_bytes())
        content[7] = 60
        file.write_bytes(content)
        self.assertIn("version 60.65535", self.same_as_hotspot("--enable-preview", "Shapes").stderr)

    def test_source_files(self) -> None:
        self.write("Shapes.java", SHAPES)
        self.assertEqual(self.same_as_hotspot("--enable-preview", "--source", str(RELEASE), "Shapes.java").status, 0)
        without_source = self.same_as_hotspot("--enable-preview", "Shapes.java")
        self.assertEqual("must be used with --source" in without_source.stderr, RELEASE < 25)


class JavaHome(LauncherTest):
    @unittest.skipUnless((current_jdk().home / "jmods").exists(), "jlink needs the modules that some builds leave out")
    def test_jlink_images(self) -> None:
        self.compile("Echo", ECHO)
        for level in "012":
            with self.subTest(compression=level):
                image = Path(self.folder, f"my image {level}")
                options = ["--add-modules=java.base", f"--compress={level}", f"--output={image}"]
                linked = self.run_command(jdk_tool("jlink"), *options)
                self.assertEqual(linked.status, 0, linked.stdout)
                self.assertEqual(self.demi(f"-XX:JavaHome={image}", "Echo", "x").stdout.split()[0], "x")
                listed = self.demi("--list-modules", env={"JAVA_HOME": str(image)})
                self.assertRegex(listed.stdout, rf"^java.base@{RELEASE}\S*\n$")
        (image / "release").unlink()
        self.assertEqual(self.demi(f"-XX:JavaHome={image}", "Echo", "x").stdout.split()[0], "x")
        self.write("Echo.java", ECHO)
        self.assertIn("jdk.compiler", self.demi(f"-XX:JavaHome={image}", "Echo.java").stderr)
