"""Drives the example plugin host as its user would. Arguments: the host, and javac."""

import subprocess
import sys
import tempfile
from pathlib import Path

SOURCE = (Path(__file__).resolve().parents[2] / "examples/embedding/Filter.java").read_text()


def compile_plugin(folder: Path, source: str) -> None:
    (folder / "Filter.java").write_text(source)
    subprocess.run([sys.argv[2], "--release", "17", str(folder / "Filter.java")], check=True)


def main(folder: Path) -> None:
    compile_plugin(folder, SOURCE)
    with subprocess.Popen([sys.argv[1], folder], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as host:

        def expect(line: str, *answers: str) -> None:
            assert host.stdin and host.stdout
            print(line, file=host.stdin, flush=True)
            for answer in answers:
                got = host.stdout.readline().rstrip("\n")
                assert got == answer, f"{line!r} gave {got!r}, not {answer!r}"

        expect("One", "[plugin] loaded", "ONE")
        expect("", "[failed] java.lang.IllegalArgumentException: empty line")
        compile_plugin(folder, SOURCE.replace("toUpperCase", "toLowerCase"))
        expect("Two", "[plugin] loaded", "two")
        expect("hang", "[failed] The VM was terminated when a call missed its deadline")
        expect("exit", "[plugin] loaded", "[failed] The VM has exited with status 3")
        expect("Three", "[plugin] loaded", "three")
    assert host.returncode == 0


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
