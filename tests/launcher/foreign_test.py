"""java.lang.foreign with a C library at the other end: tests/foreign/library.c."""

import unittest
from pathlib import Path

from harness.launcher import RELEASE, LauncherTest
from harness.process import jdk_tool

SOURCES = Path(__file__).resolve().parent.parent / "foreign"


@unittest.skipIf(RELEASE < 25, "java.lang.foreign is a preview before 22")
class Foreign(LauncherTest):
    def setUp(self) -> None:
        super().setUp()
        headers = Path(jdk_tool("java")).resolve().parent.parent / "include"
        built = self.run_command("gcc", "-Wall", "-Werror", "-O1", "-shared", "-fPIC", f"-I{headers}",
                                 f"-I{headers}/linux", str(SOURCES / "library.c"), "-o", "liblibrary.so")
        self.assertEqual((built.status, built.stderr), (0, ""))
        self.compile("Library", (SOURCES / "Library.java").read_text(encoding="utf-8"))

    def arguments(self, action: str) -> list[str]:
        return ["--enable-native-access=ALL-UNNAMED", "Library", action, str(self.folder / "liblibrary.so")]

    def test_c_and_java_agree_on_where_values_go(self) -> None:
        for options in ((), ("-Xint",)):
            direct, through_java, _ = self.same_as_hotspot(*options, *self.arguments("signatures")).stdout.splitlines()
            self.assertEqual(through_java, direct)

    def test_the_loader_lookup_finds_what_system_load_has_opened(self) -> None:
        self.assertEqual(self.same_as_hotspot(*self.arguments("loader")).status, 0)

    def test_an_upcall_works_in_an_atexit_handler(self) -> None:
        for action, status in (("return", 0), ("exit", 3)):
            result = self.demi(*self.arguments(action))
            self.assertEqual((result.status, result.stdout), (status, "at exit 40\n"), result.stderr)

    def test_upcalls_without_end_make_the_vm_exit(self) -> None:
        result = self.demi(*self.arguments("recurse"))
        self.assertEqual(result.status, 1, result.stderr[:2000])
        self.assertRegex(result.stdout + result.stderr, "StackOverflowError|An exception cannot leave an upcall")

    def test_upcalls_work_where_no_mapping_may_become_executable(self) -> None:
        result = self.demi(*self.arguments("sandboxed"))
        self.assertEqual((result.status, result.stdout), (0, "0\n42\n"), result.stderr)

    def test_an_array_stays_in_place_under_an_upcall_from_a_critical_call(self) -> None:
        result = self.demi(*self.arguments("critical"))
        self.assertEqual((result.status, result.stdout), (0, "[-1, -2, -3]\n"), result.stderr)

    def test_an_array_stays_in_place_under_an_upcall_from_a_critical_region(self) -> None:
        result = self.demi(*self.arguments("region"))
        self.assertEqual((result.status, result.stdout), (0, "[-1, 2]\n"), result.stderr)
