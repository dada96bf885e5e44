import sys

from harness.launcher import LauncherTest
from harness.process import ROOT, Result

# With the project's own assertions, which are where line numbers would get in.
PROJECT = f"""
cmake_minimum_required(VERSION 3.25)
set(CMAKE_CXX_COMPILER_WORKS ON)
project(toy CXX)
add_library(toy STATIC toy.cpp)
target_include_directories(toy PRIVATE "{ROOT}")
target_compile_options(toy PRIVATE -std=c++20 -O2 -g -DDEMI_ASSERTIONS=1)
"""
SOURCE = """
#include "core/base/check.h"
int first();
int second();
int table[] = {1, 2, 3};
int scale(int x) { DEMI_ASSERT(x > 0); return x * 1000; }
int call() { return first(); }
int untouched(int x) { DEMI_CHECK(x != 0); return 10 / x; }
"""


class SameBuild(LauncherTest):
    def compare(self, changed: str) -> Result:
        for tree, source in [("a", SOURCE), ("b", changed)]:
            self.write(f"{tree}/CMakeLists.txt", PROJECT)
            self.write(f"{tree}/toy.cpp", source)
        return self.run_command(sys.executable, str(ROOT / "tools" / "same-build"), "a", "b")

    def test_comment_lines_make_no_difference(self) -> None:
        result = self.compare(SOURCE.replace("\nint", "\n// A comment.\nint"))
        self.assertRegex(result.stdout, r"^0 of [1-9]")
        self.assertEqual(result.status, 0)

    def test_each_change_is_named(self) -> None:
        changed = SOURCE.replace("1000", "1001").replace("2, 3", "2, 4").replace("return first", "return second")
        result = self.compare(changed + "int added;\n")
        self.assertCountEqual(
            result.stdout.splitlines()[:-1],
            [
                "differs: scale(int) in toy.cpp.o",
                "differs: call() in toy.cpp.o",
                "differs: table in toy.cpp.o",
                "only in B: added in toy.cpp.o",
            ],
        )
        self.assertEqual(result.status, 1)
