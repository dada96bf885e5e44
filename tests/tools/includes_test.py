import sys

from harness.launcher import LauncherTest
from harness.process import ROOT, Result


class IncludeCheck(LauncherTest):
    def check(self) -> Result:
        return self.run_command(sys.executable, str(ROOT / "tools" / "check_includes.py"), ".")

    def test_downward_includes_pass(self) -> None:
        self.write("gc/a.cpp", '#include <vector>\n#include "gc/a.h"\n#include "core/base/b.h"\n')
        self.write("tests/gc/a_test.cpp", '#include "tests/core/helper.h"\n')
        self.write("runtime/launcher/a.cpp", '#include <demi/demi.hpp>\n#include "runtime/launcher/a.h"\n')
        self.assertEqual(self.check().status, 0)

    def test_each_way_up_is_named(self) -> None:
        self.write("core/base/a.h", '#include "gc/a.h"\n#include <runtime/b.h>\n#include "core/../gc/c.h"\n')
        self.write("gc/b.cpp", '#include "tests/gc/helper.h"\n')
        self.write("tests/gc/a_test.cpp", '#include "compiler/d.h"\n')
        self.write("runtime/launcher/a.h", '#include "core/base/a.h"\n#include "runtime/parts/vm.h"\n')
        result = self.check()
        self.assertEqual(result.status, 1)
        self.assertEqual(
            result.stdout.splitlines(),
            [
                "core/base/a.h:1: gc/a.h is above core/",
                "core/base/a.h:2: runtime/b.h is above core/",
                "core/base/a.h:3: core/../gc/c.h is not named from the project's root",
                "gc/b.cpp:1: tests/gc/helper.h belongs to the tests",
                "runtime/launcher/a.h:1: core/base/a.h is not public, and the launcher is an ordinary host",
                "runtime/launcher/a.h:2: runtime/parts/vm.h is not public, and the launcher is an ordinary host",
                "tests/gc/a_test.cpp:1: compiler/d.h is above gc/",
            ],
        )
