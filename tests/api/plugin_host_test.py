"""Drives the example plugin host as its user would. Arguments: the host, and javac."""

import subprocess
import sys
import tempfile
from pathlib import Path

SOURCE = (Path(__file__).resolve().parents[2] / "examples/embedding/Filter.java").read_text()


def compile_plugin(folder: Path, source: str) -> None:
    folder.mkdir(exist_ok=True)
    (folder / "Filter.java").write_text(source)
    subprocess.run([sys.argv[2], "--release", "17", str(folder / "Filter.java")], check=True)


def main(folder: Path) -> None:
    first, second = folder / "first", folder / "second"
    compile_plugin(first, SOURCE)
    compile_plugin(second, SOURCE.replace('"hang"', '"other"').replace('"exit"', '"other"'))
    command = [sys.argv[1], str(folder / "snapshot"), str(first), str(second)]

    def answers_to(lines: str) -> str:
        return subprocess.run(command, input=lines, capture_output=True, text=True, check=True).stdout

    assert answers_to("One\n") == "[plugin] loaded\n[plugin] loaded\nONE\nONE\n"
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as host:

        def expect(line: str, *answers: str) -> None:
            assert host.stdin and host.stdout
            print(line, file=host.stdin, flush=True)
            for answer in answers:
                got = host.stdout.readline().rstrip("\n")
                assert got == answer, f"{line!r} gave {got!r}, not {answer!r}"

        expect("One", "ONE", "ONE")
        expect("", *["[failed] java.lang.IllegalArgumentException: empty line"] * 2)
        expect("hang", "[failed] The call has overrun its budget", "HANG")
        expect("exit", "[failed] The call has exited with status 3", "EXIT")
        compile_plugin(first, SOURCE.replace("toUpperCase", "toLowerCase"))
        expect("Two", "[plugin] loaded", "two", "TWO")
    assert host.returncode == 0
    assert answers_to("Three\n") == "[plugin] loaded\n[plugin] loaded\nthree\nTHREE\n"


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
