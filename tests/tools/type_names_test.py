import sys

from harness.launcher import LauncherTest
from harness.process import ROOT


class TypeNameCheck(LauncherTest):
    def clashes(self, files: dict[str, str]) -> list[str]:
        for path, text in files.items():
            self.write(path, text)
        result = self.run_command(sys.executable, str(ROOT / "tools" / "check_type_names.py"), ".")
        found = [line for line in result.stdout.splitlines() if " is defined in " in line]
        self.assertEqual(result.status, 1 if found else 0, result.stderr)
        return found

    def test_a_namespace_does_not_make_a_name_new(self) -> None:
        self.assertEqual(self.clashes({"core/a.h": "namespace demi {\nstruct Twin {\n};\n}\n",
                                       "gc/b.h": "namespace demi::gc {\nusing Twin = int;\n}\n",
                                       "runtime/c.cpp": "namespace {\nclass Twin final : Base {};\n}\n"}),
                         ["Twin is defined in core/a.h and gc/b.h and runtime/c.cpp"])

    def test_a_nested_type_may_not_reuse_a_name_that_stands_alone(self) -> None:
        self.assertEqual(self.clashes({"core/a.h": "class Outer {\n  enum class Label : int {};\n};\n",
                                       "gc/b.h": "struct Label {};\n"}),
                         ["Label is defined in core/a.h and gc/b.h"])

    def test_each_way_to_define_a_type_is_seen(self) -> None:
        for text in ["struct [[nodiscard]] Twin {};", "class Twin final\n    : public Base {};", "typedef int Twin;",
                     "typedef void (*Twin)(int size);", "typedef char Twin[4];",
                     "typedef struct {\n  int size;\n} Twin;"]:
            with self.subTest(text):
                self.assertEqual(self.clashes({"core/a.h": "struct Twin {};\n", "gc/b.inc": text + "\n"}),
                                 ["Twin is defined in core/a.h and gc/b.inc"])

    def test_macros_and_headers_have_names_too(self) -> None:
        self.assertEqual(self.clashes({"core/a.h": "#define ROWS(ROW) ROW(1)\n", "gc/a.h": "#define ROWS 2\n"}),
                         ["ROWS is defined in core/a.h and gc/a.h", "a.h is defined in core/a.h and gc/a.h"])

    def test_what_names_no_second_thing_is_no_clash(self) -> None:
        self.assertEqual(self.clashes({
            "core/a.h": "struct A {\n  enum class Kind {};\n};\nenum class Later : int;\nstruct Vm {};\n",
            "gc/b.h": "struct B {\n  enum class Kind {};\n};\nenum class Later : int {};\nstruct Vm;\n",
            "gc/b.cpp": "struct A::Inner {};\nusing Later = gc::Later;\n",
            "gc/rows.def": "ROW(1)\n#undef ROW\n", "gc/c.cpp": "#define ROW(x) x\n", "gc/d.cpp": "#define ROW(x)\n",
            "include/demi/demi.hpp": "class Vm {};\n"}), [])
