"""The base class of the tests in tests/launcher/, which need more than one program and its flags."""

import hashlib
import re
import shutil
import tempfile
import unittest
from collections.abc import Mapping
from pathlib import Path

from .jdks import current_jdk
from .process import Result, demi_path, oracle, run
from .program import CACHE, javac

SECONDS = 120
# Without it, JDK 25 warns of each program that loads a library.
NATIVE_ACCESS = "--enable-native-access=ALL-UNNAMED"
RELEASE = current_jdk().release


def in_any_update(text: str) -> str:
    """Early updates of 17 have the two names of this message the other way round."""
    return re.sub(r"(\S+) \(wrong name: (\S+)\)", lambda names: f"wrong name: {sorted(names.groups())}", text)


class LauncherTest(unittest.TestCase):
    """Each test has an empty `folder`, in which its commands run."""

    maxDiff = None

    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def write(self, name: str, text: str) -> Path:
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
        return path

    def compile(self, name: str, source: str, into: str = ".") -> None:
        """Puts the classes of NAME.java in the folder. Each source is compiled only once."""
        classes = CACHE / f"launcher-{RELEASE}-{hashlib.sha256((name + source).encode()).hexdigest()[:12]}"
        if not classes.exists():
            CACHE.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=CACHE) as scratch:
                path = Path(scratch, f"{name}.java")
                path.write_text(source, encoding="utf-8")
                javac([path], Path(scratch, "classes"))
                if not classes.exists():
                    Path(scratch, "classes").rename(classes)
        shutil.copytree(classes, self.folder / into, dirs_exist_ok=True)

    def run_command(self, *command: str, stdin: str = "", env: Mapping[str, str] | None = None) -> Result:
        return run(command, SECONDS, folder=self.folder, stdin=stdin, environment=env)

    def demi(self, *arguments: str, stdin: str = "", env: Mapping[str, str] | None = None) -> Result:
        return self.run_command(demi_path(), *arguments, stdin=stdin, env=env)

    def hotspot(self, *arguments: str, stdin: str = "", env: Mapping[str, str] | None = None) -> Result:
        return self.run_command(*oracle(), *arguments, stdin=stdin, env=env)

    def same_as_hotspot(self, *arguments: str, stdin: str = "", env: Mapping[str, str] | None = None) -> Result:
        """Asserts the same status, output and errors, and returns Demi's."""
        ours, theirs = (vm(*arguments, stdin=stdin, env=env) for vm in (self.demi, self.hotspot))
        self.assertEqual(in_any_update(ours.stderr), in_any_update(theirs.stderr))
        self.assertEqual(in_any_update(ours.stdout), in_any_update(theirs.stdout))
        self.assertEqual(ours.status, theirs.status)
        return ours
