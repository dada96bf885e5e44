import json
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
        self.write("core/base/a.h", '#include "gc/a.h"\n#include <runtime/os/b.h>\n#include "core/../gc/c.h"\n')
        self.write("gc/b.cpp", '#include "tests/gc/helper.h"\n')
        self.write("tests/gc/a_test.cpp", '#include "compiler/d.h"\n')
        self.write("runtime/launcher/a.h", '#include "core/base/a.h"\n#include "runtime/parts/vm.h"\n')
        result = self.check()
        self.assertEqual(result.status, 1)
        self.assertEqual(
            result.stdout.splitlines(),
            [
                "core/base/a.h:1: gc/a.h is above core/",
                "core/base/a.h:2: runtime/os/b.h is above core/",
                "core/base/a.h:3: core/../gc/c.h is not named from the project's root",
                "gc/b.cpp:1: tests/gc/helper.h belongs to the tests",
                "runtime/launcher/a.h:1: core/base/a.h is not public, and the launcher is an ordinary host",
                "runtime/launcher/a.h:2: runtime/parts/vm.h is not public, and the launcher is an ordinary host",
                "tests/gc/a_test.cpp:1: compiler/d.h is above gc/",
            ],
        )

    def test_the_folders_of_runtime_have_an_order(self) -> None:
        self.write("runtime/loader/a.cpp", '#include "runtime/threads/a.h"\n#include "runtime/interpreter/a.h"\n')
        self.write("runtime/natives/a.h", '#include "runtime/natives/lang/a.h"\n')
        self.write("runtime/support/a.h", "")
        self.write("tests/runtime/threads/a_test.cpp", '#include "runtime/vm/a.h"\n')
        result = self.check()
        self.assertEqual(result.status, 1)
        self.assertEqual(
            result.stdout.splitlines(),
            [
                "runtime/loader/a.cpp:2: runtime/interpreter/a.h is above runtime/loader/",
                "runtime/natives/a.h:1: runtime/natives/lang/a.h is above runtime/natives/",
                "runtime/support/a.h is on no floor: give its folder a place in tools/floors.py",
                "tests/runtime/threads/a_test.cpp:1: runtime/vm/a.h is above runtime/threads/",
            ],
        )

    def test_no_folder_or_suffix_escapes(self) -> None:
        for name in ["agents/a.cpp", "gc/a.cc", "gc/a.inc", "bench/a.cpp", "examples/a.cpp", "build-arm/a.cpp"]:
            self.write(name, '#include "runtime/vm/a.h"\n')
        self.assertEqual(
            self.check().stdout.splitlines(),
            [
                "agents/a.cpp is on no floor: give its folder a place in tools/floors.py",
                "gc/a.cc:1: runtime/vm/a.h is above gc/",
                "gc/a.inc:1: runtime/vm/a.h is above gc/",
            ],
        )


class LinkCheck(LauncherTest):
    def check(self) -> Result:
        return self.run_command(sys.executable, str(ROOT / "tools" / "check_links.py"), ".")

    def build(self, name: str, source: str) -> None:
        path = f"CMakeFiles/demi_runtime.dir/{name}"
        self.write(path, source)
        command = ["c++", "-c", path, "-o", f"{path}.o"]
        self.assertEqual(self.run_command(*command).status, 0)
        self.steps.append({"directory": str(self.folder), "command": " ".join(command)})
        self.write("compile_commands.json", json.dumps(self.steps))

    def test_a_use_of_a_higher_floor_is_named(self) -> None:
        self.steps: list[dict[str, str]] = []
        self.build("Unity/unity_runtime_threads_cxx.cxx", "void low() {}")
        self.build("Unity/unity_runtime_vm_cxx.cxx", "void low(); void high(int) { low(); }")
        self.assertEqual(self.check().status, 0)
        self.build("runtime/loader/a.cpp", "void high(int); void middle() { high(1); }")
        result = self.check()
        self.assertEqual(result.status, 1)
        self.assertEqual(result.stdout, "runtime/loader/ uses high(int), which is in runtime/vm/ above it\n")
