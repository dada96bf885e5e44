import sys

from harness.launcher import LauncherTest
from harness.process import ROOT


class TypeNameCheck(LauncherTest):
    def test_only_a_shared_linker_name_is_a_clash(self) -> None:
        self.write("core/a.h", "namespace demi {\nenum class Later : int;\nstruct Twin {\n};\n"
                   "struct Mine {};\n}  // namespace demi\n")
        self.write("gc/b.h", "namespace demi::gc {\nstruct Twin {};\n}  // namespace demi::gc\n")
        self.write("gc/b.cpp", "namespace demi {\nstruct Twin::Nested {};\n}  // namespace demi\n")
        self.write("runtime/c.cpp", "namespace demi {\nnamespace {\nstruct Mine {};\n}  // namespace\n"
                   "class Twin final : Base {};\nenum class Later : int {};\n}  // namespace demi\n")
        result = self.run_command(sys.executable, str(ROOT / "tools" / "check_type_names.py"), ".")
        self.assertEqual((result.status, result.stdout), (1, "demi::Twin is defined in core/a.h and runtime/c.cpp\n"))
