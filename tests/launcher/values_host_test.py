"""A host in C that converts values, chooses among overloads and implements an interface."""

from pathlib import Path

from harness.launcher import LauncherTest
from harness.process import ROOT, demi_path

SOURCES = ROOT / "tests" / "api"


class ValuesHost(LauncherTest):
    def test_in_c(self) -> None:
        library = Path(demi_path()).parent / "libdemi.so"
        if b"libasan" in library.read_bytes() or b"libtsan" in library.read_bytes():
            self.skipTest("a sanitized library needs a sanitized host")
        self.compile("Valued", (SOURCES / "java" / "Valued.java").read_text(encoding="utf-8"))
        built = self.run_command("gcc", "-std=c11", "-Wall", "-Wextra", "-Wpedantic", "-Werror", f"-I{ROOT}/include",
                                 str(SOURCES / "values_host.c"), str(library), f"-Wl,-rpath,{library.parent}",
                                 "-o", "host")
        self.assertEqual((built.status, built.stderr), (0, ""))
        result = self.run_command(str(self.folder / "host"))
        self.assertEqual((result.status, result.stdout, result.stderr), (0, "", ""))
