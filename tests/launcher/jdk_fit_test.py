"""A JDK that lacks something that the VM names. tests/runtime/jdk/ has the other kinds of misfit."""

import mmap
import shutil
import unittest
from pathlib import Path

from harness.jdks import build_jdk, current_jdk
from harness.launcher import LauncherTest
from harness.process import demi_path, jdk_tool

JDK = Path(jdk_tool("java")).resolve().parent.parent
LIBRARY = "jdk.internal.loader.NativeLibraries$NativeLibraryImpl"
ON_THE_BUILDS_JDK = unittest.skipUnless(current_jdk() == build_jdk(), "any other may be checked at each start")
LOAD = """
public class Load {
  public static void main(String[] args) {
    try {
      Class.forName(args[0]);
    } catch (ClassNotFoundException | NoSuchFieldError e) {
      System.out.println(e);
    }
  }
}
"""


class JdkFit(LauncherTest):
    def jdk_without(self, name: str) -> Path:
        """Copies the JDK, changes the last letter of each constant with that text, and returns the image."""
        constant = bytes([1, 0, len(name)]) + name.encode()
        return self.jdk_with_replaced(constant, constant[:-1] + b"_")

    def jdk_with_replaced(self, old: bytes, new: bytes) -> Path:
        image = self.write("jdk/lib/modules", "")
        shutil.copy(JDK / "release", self.folder / "jdk")
        shutil.copy(JDK / "lib/modules", image)
        with image.open("r+b") as file, mmap.mmap(file.fileno(), 0) as data:
            while (start := data.find(old)) >= 0:
                data[start:start + len(old)] = new
        return image

    def test_another_jdk_is_checked_before_anything_runs(self) -> None:
        with self.jdk_without("jniVersion").open("ab") as file:
            file.write(b"\0")
        for options in ["", "-Xshare:off", "--limit-modules=java.base"]:
            result = self.demi("-XX:JavaHome=jdk", "-verbose:class", *options.split(), "-version")
            self.assertEqual(result.status, 1)
            self.assertIn(f"jdk: {LIBRARY} has no field 'int jniVersion'", result.stderr)
            self.assertNotIn("java.lang.Object", result.stdout)

    def test_a_misfit_with_its_own_jdk_fails_the_build(self) -> None:
        self.jdk_without("jniVersion")
        result = self.run_command(str(Path(demi_path()).resolve().parent / "module_saver"), "saved.cpp", "jdk")
        self.assertEqual(result.status, 1)
        self.assertRegex(result.stderr, "^error: Demi cannot run on the JDK in .* has no field 'int jniVersion'")

    # With its size unchanged, the image passes for the one that the build has checked.
    @ON_THE_BUILDS_JDK
    def test_a_field_that_slips_past_is_a_java_error(self) -> None:
        self.jdk_without("jniVersion")
        self.compile("Load", LOAD)
        result = self.demi("-XX:JavaHome=jdk", "Load", LIBRARY)
        self.assertEqual(result.stdout, f"java.lang.NoSuchFieldError: {LIBRARY} has no field 'int jniVersion'\n")

    @ON_THE_BUILDS_JDK
    def test_what_slips_past_and_stops_the_boot_is_named(self) -> None:
        for name, cause in [
            ("eetop", "java.lang.Thread has no field 'long eetop'"),
            ("UNALIGNED_ACCESS", "UnsafeConstants has no field 'static boolean UNALIGNED_ACCESS'"),
            ("initPhase3", "NoSuchMethodError: 'void java.lang.System.initPhase3()'"),
        ]:
            with self.subTest(name):
                self.jdk_without(name)
                result = self.demi("-XX:JavaHome=jdk", "-version")
                self.assertEqual(result.status, 1)
                self.assertIn(cause, result.stderr)

    # NoClassDefFoundError, which would report it, extends the class that is missing.
    @ON_THE_BUILDS_JDK
    def test_a_missing_error_class_does_not_crash(self) -> None:
        self.jdk_with_replaced(b"\0LinkageError\0", b"\0LinkageErro_\0")
        self.compile("Load", LOAD)
        result = self.demi("-XX:JavaHome=jdk", "Load", "java.lang.VerifyError")
        self.assertEqual(result.status, 1)
        self.assertIn("StackOverflowError", result.stderr)
