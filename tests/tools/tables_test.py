"""What the build makes of the tables of the JDK's rows and of natives."""

from harness.launcher import LauncherTest
from harness.process import ROOT, Result


class Tables(LauncherTest):
    def parse(self, source: str) -> Result:
        """A file in the test's folder hides the project's own of that name."""
        return self.run_command("c++", "-std=c++23", "-fsyntax-only", "-DDEMI_ASSERTIONS=0", "-I.", f"-I{ROOT}", source)

    def test_a_row_with_dots_does_not_compile(self) -> None:
        table = "runtime/jdk/tables/io.def"
        self.write(table, (ROOT / table).read_text(encoding="utf-8") + 'CLASS(kDotted, "java.util.UUID", kAll)\n')
        self.assertIn("with slashes, not dots", self.parse(str(ROOT / "runtime/jdk/table.cpp")).stderr)

    def test_natives_of_a_class_with_dots_do_not_compile(self) -> None:
        self.write("a.cpp", '#include "runtime/natives/native.h"\n'
                            'namespace demi { DEMI_NATIVES(Dotted, "java.util.UUID") = {}; }\n')
        self.assertIn("with slashes, not dots", self.parse("a.cpp").stderr)

    def test_a_table_of_natives_may_be_indented(self) -> None:
        self.write("a.cpp", '// DEMI_NATIVES(Comment, "a/A")\nDEMI_NATIVES(Flush, "a/B") = {};\n'
                            '  DEMI_NATIVES(Spaces, "a/C") = {};\n\tDEMI_REPLACEMENTS(Tab, "a/D") = {};\n')
        script = ROOT / "cmake/NativeTables.cmake"
        result = self.run_command("cmake", "-DSOURCES=a.cpp", "-DLIST=list.cpp", "-P", str(script))
        self.assertEqual(result.status, 0, result.stderr)
        listed = [word for word in (self.folder / "list.cpp").read_text(encoding="utf-8").split() if word[0] == "&"]
        self.assertEqual(listed, ["&kFlushNatives,", "&kSpacesNatives,", "&kTabReplacements,"])
