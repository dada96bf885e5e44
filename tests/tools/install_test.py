"""Hosts that are built outside the checkout, from the build that is under test."""

import re
import shutil
from pathlib import Path

from harness.launcher import LauncherTest
from harness.process import ROOT, demi_path

EXAMPLES = ROOT / "examples" / "embedding"

PROJECT = """
cmake_minimum_required(VERSION 3.25)
project(host C)
{}
add_executable(host minimal.c)
target_link_libraries(host PRIVATE demi::demi)
install(TARGETS host)
"""

FETCH = f"""
include(FetchContent)
FetchContent_Declare(demi GIT_REPOSITORY "{ROOT.as_uri()}" GIT_TAG HEAD)
FetchContent_MakeAvailable(demi)
"""

MANUAL = (ROOT / "docs" / "install.md").read_text()


def line_in_manual(start: str) -> str:
    """The tests use the very lines that the manual gives, so that those are known to work."""
    (line,) = re.findall(rf"(?m)(?:^|(?<=`)){start}[^`\n]*", MANUAL)
    return str(line)


# Prints the libraries that the process takes malloc and operator new from.
ALLOCATORS = """
#define _GNU_SOURCE
#include <demi/demi.h>
#include <dlfcn.h>
#include <stdio.h>

int main(void) {
  const char* names[] = {"malloc", "_Znwm"};
  for (int i = 0; i < 2; i++) {
    Dl_info info;
    dladdr(dlsym(RTLD_DEFAULT, names[i]), &info);
    puts(info.dli_fname);
  }
  return demi_version() == NULL;
}
"""


class Install(LauncherTest):
    def setUp(self) -> None:
        super().setUp()
        self.build = Path(demi_path()).resolve().parent
        self.settings = (self.build / "CMakeCache.txt").read_text()
        if not re.search(r"(?m)^DEMI_SANITIZE:STRING=$", self.settings):
            self.skipTest("a sanitized library needs a sanitized host")
        shutil.copy(EXAMPLES / "minimal.c", self.folder)

    def output_of(self, *command: str | Path, **variables: str) -> str:
        result = self.run_command(*map(str, command), env=variables)
        self.assertEqual(result.status, 0, result.stdout + result.stderr)
        return result.stdout

    def install(self) -> Path:
        """Returns the library, in a tree that has been moved since it was installed."""
        self.compile("Greeter", (EXAMPLES / "Greeter.java").read_text(), into="classes")
        self.output_of("cmake", "--install", self.build, "--strip", "--prefix", self.folder / "first")
        return next((self.folder / "first").rename(self.folder / "moved").glob("**/libdemi.so"))

    def test_find_package(self) -> None:
        self.install()
        rpath = line_in_manual(r"set\(CMAKE_INSTALL_RPATH \$<")
        self.write("CMakeLists.txt", PROJECT.format("find_package(demi 0.1 REQUIRED)\n" + rpath))
        self.output_of("cmake", "-GNinja", "-S.", "-Bout", f"-DCMAKE_PREFIX_PATH={self.folder / 'moved'}")
        self.output_of("cmake", "--build", "out")
        self.assertRegex(self.output_of("out/host"), r"Hello.*\bC\b")
        self.output_of("cmake", "--install", "out", "--prefix", self.folder / "game")
        self.assertRegex(self.output_of("game/bin/host"), r"Hello.*\bC\b")
        self.assertIn("Demi", self.output_of("moved/bin/demi", "--version"))

    def test_the_installed_pages_link_only_to_what_is_installed(self) -> None:
        self.install()
        pages = self.folder / "moved/share/doc/demi/docs"
        targets = {page.parent / link for page in pages.rglob("*.md")
                   for link in re.findall(r"\]\(([\w./-]+)[#)]", page.read_text())}
        self.assertIn(pages / "../examples/embedding/plugin_host.cpp", targets)
        self.assertEqual([target for target in targets if not target.exists()], [])

    def test_each_header_stands_alone_in_cpp17(self) -> None:
        self.install()
        headers = sorted((self.folder / "moved/include/demi").iterdir())
        self.assertIn("user_converters.hpp", [header.name for header in headers])
        self.output_of("c++", "-std=c++17", "-Wall", "-Wextra", "-Wpedantic", "-Werror", "-fsyntax-only",
                       "-Imoved/include", *[self.write(f"{header.name}.cpp", f"#include <demi/{header.name}>\n")
                                            for header in headers])

    def test_pkg_config(self) -> None:
        libraries = self.install().parent
        packages = f"{libraries}/pkgconfig"
        command = line_in_manual(r"cc host\.c .*-rpath")
        self.write("allocators.c", ALLOCATORS)
        for name in ["minimal", "allocators"]:
            self.output_of("sh", "-c", command.replace("host.c", f"{name}.c -o {name}"), PKG_CONFIG_PATH=packages)
        self.assertRegex(self.output_of("./minimal"), r"Hello.*\bC\b")
        self.assertRegex(self.output_of("./allocators"), r"/libc\.so.*\n.*/libstdc\+\+\.so")

    def test_make_jdk(self) -> None:
        library = self.install()
        self.output_of("moved/bin/demi", "--make-jdk", "jdk")
        self.assertEqual((self.folder / "jdk/lib/server/libdemi.so.0").read_bytes(), library.read_bytes())
        shutil.rmtree(self.folder / "moved")
        self.assertIn("Demi", self.output_of("jdk/bin/jar", "-J--version"))

    def test_the_library_is_small_and_exports_only_its_api(self) -> None:
        library = self.install()
        exported = set(self.output_of("nm", "-D", "--defined-only", "-j", library).split())
        declared = re.findall(r"DEMI_API [^(]*\b(demi_\w+)\(", (ROOT / "include/demi/demi.h").read_text())
        self.assertEqual({name for name in exported if not name.startswith("JNI_")}, set(declared))
        if "CMAKE_BUILD_TYPE:STRING=Checked" not in self.settings:
            self.assertLessEqual(library.stat().st_size, 3_500_000)

    def test_debian_package(self) -> None:
        self.output_of("cpack", "--config", self.build / "CPackConfig.cmake", "-B", self.folder)
        (package,) = self.folder.glob("demi_*.deb")
        for dependency in ["openjdk-17-jre-headless", "libmimalloc", "zlib1g"]:
            self.assertIn(dependency, self.output_of("dpkg-deb", "--field", package, "Depends"))
        self.assertIn("fonts-dejavu-core", self.output_of("dpkg-deb", "--field", package, "Recommends"))
        self.output_of("dpkg-deb", "--extract", package, "root")
        self.assertIn("Demi", self.output_of("root/usr/bin/demi", "--version"))
        self.assertTrue((self.folder / "root/usr/include/demi/demi.hpp").exists())
        self.assertTrue((next(self.folder.glob("root/**/libdemi.so")).parent / "demi-jni/libjvm.so").exists())

    def test_fetch_content(self) -> None:
        """Compiling Demi a second time would take minutes, so this stops at the plan."""
        if not (ROOT / ".git").exists():
            self.skipTest("this is no git checkout")
        self.write("CMakeLists.txt", PROJECT.format(FETCH + line_in_manual(r'set\(CMAKE_INSTALL_RPATH "')))
        self.output_of("cmake", "-GNinja", "-S.", "-Bout")
        commands = self.output_of("ninja", "-C", "out", "-t", "commands").splitlines()
        self.assertIn("libdemi.so", next(line for line in commands if " -o host " in line))
        (host,) = (line for line in commands if line.endswith("minimal.c"))
        self.assertRegex(host, r"^\S+ +-I\S+/demi-src/include +-MD ", "none of Demi's own flags")
        self.assertFalse([line for line in commands if "-Werror" in line or "doctest" in line])
        self.assertIn(r'NEW_RPATH "\$ORIGIN/../lib"', (self.folder / "out/cmake_install.cmake").read_text())
        installed = (self.folder / "out/_deps/demi-build/cmake_install.cmake").read_text()
        self.assertIn("/lib/libdemi.so.0", installed)
        self.assertIn("/lib/demi-jni/libjvm.so", installed)
        self.assertNotIn("share/doc", installed)
