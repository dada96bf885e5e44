"""A JDK that lacks something that the VM names. tests/runtime/jdk/ has the other kinds of misfit."""

import mmap
import shutil
from pathlib import Path

from harness.launcher import LauncherTest
from harness.process import jdk_tool

JDK = Path(jdk_tool("java")).resolve().parent.parent
LIBRARY = "jdk.internal.loader.NativeLibraries$NativeLibraryImpl"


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

    def test_a_jdk_is_checked_before_anything_runs(self) -> None:
        self.jdk_without("jniVersion")
        for options in ["", "-Xshare:off", "--limit-modules=java.base"]:
            result = self.demi("-XX:JavaHome=jdk", "-verbose:class", *options.split(), "-version")
            self.assertEqual(result.status, 1)
            self.assertIn(f"jdk: {LIBRARY} has no field 'int jniVersion'", result.stderr)
            self.assertNotIn("java.lang.Object", result.stdout)

    def test_what_would_stop_the_boot_is_named(self) -> None:
        for name, cause in [
            ("eetop", "java.lang.Thread has no field 'long eetop'"),
            ("UNALIGNED_ACCESS", "UnsafeConstants has no field 'static boolean UNALIGNED_ACCESS'"),
            ("initPhase3", "java.lang.System has no method '.*initPhase3"),
        ]:
            with self.subTest(name):
                self.jdk_without(name)
                result = self.demi("-XX:JavaHome=jdk", "-version")
                self.assertEqual(result.status, 1)
                self.assertRegex(result.stderr, cause)

    # NoClassDefFoundError, which would report it, extends the class that is missing.
    def test_a_missing_error_class_does_not_crash(self) -> None:
        self.jdk_with_replaced(b"\0LinkageError\0", b"\0LinkageErro_\0")
        result = self.demi("-XX:JavaHome=jdk", "-version")
        self.assertEqual(result.status, 1)
        self.assertRegex(result.stderr, "Demi cannot run on the JDK in .*LinkageError")
