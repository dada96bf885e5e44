"""The base class of the tests that need a folder from `demi --make-jdk`."""

from collections.abc import Mapping
from pathlib import Path

from .launcher import LauncherTest
from .process import Result, demi_path, jdk_tool

BASE = Path(jdk_tool("java")).resolve().parent.parent
# A Java expression that tells which VM runs, and from where.
IDENTITY = 'System.getProperty("java.vm.name") + " in " + System.getProperty("java.home")'


class MadeJdkTest(LauncherTest):
    """`jdk` is the folder, and `identity` is what IDENTITY gives in a VM that has been started from it."""

    def setUp(self) -> None:
        super().setUp()
        self.jdk = self.folder.resolve() / "a jdk é"
        self.identity = f"Demi in {self.jdk}"
        self.output(self.demi(f"-XX:JavaHome={BASE}", "--make-jdk", self.jdk.name))

    def tool(self, name: str, *arguments: str, stdin: str = "", env: Mapping[str, str] | None = None) -> Result:
        return self.run_command(str(self.jdk / "bin" / name), *arguments, stdin=stdin, env=env)

    def output(self, result: Result) -> str:
        """Asserts a success with nothing on standard error."""
        self.assertEqual((result.status, result.stderr), (0, ""), result.stdout)
        return result.stdout

    def skip_if_sanitized(self, reason: str) -> None:
        if b"libasan" in (Path(demi_path()).parent / "libdemi.so").read_bytes():
            self.skipTest(reason)
