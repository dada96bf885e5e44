"""Compiles and runs many programs at a time, since starting javac or a VM costs more than a program does."""

import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from harness.process import jdk_tool, run
from harness.program import javac

DRIVER = """
public class Driver {
  public static void main(String[] names) throws Exception {
    for (String name : names) System.out.println(Class.forName(name).getMethod("run").invoke(null));
  }
}
"""
NEEDED_LINE = re.compile(r" *(static |return |\}|case |default:|if \(phase >= 0|throw new E|[\w\[\]]+ \w+ = )")
SECONDS = 60
SECONDS_PER_PROGRAM = 3


class Batch:
    """`sources` are by the names that their classes get."""

    def __init__(self, sources: Mapping[str, str], folder: Path) -> None:
        self.names = list(sources)
        self.folder = folder
        folder.mkdir(parents=True, exist_ok=True)
        files = {folder / f"{name}.java": text for name, text in {**sources, "Driver": DRIVER}.items()}
        for path, text in files.items():
            path.write_text(text.replace("PROGRAM", path.stem))
        javac(list(files), folder)
        self.expected = self.answers([jdk_tool("java"), "-Xint", "-XX:+UseSerialGC"])

    def answers(self, vm: Sequence[str]) -> list[str]:
        """One for each program: its checksum, or how the VM died in it."""
        answers: list[str] = []
        while rest := self.names[len(answers):]:
            command = [*vm, "-cp", str(self.folder), "Driver", *rest]
            result = run(command, SECONDS + SECONDS_PER_PROGRAM * len(rest))
            answers += re.findall(r"^-?\d+$", result.stdout, re.MULTILINE)
            if result.status != 0:
                said = " ".join(result.stderr.split())[:300]
                answers = [*answers[:len(self.names) - 1], f"status {result.status} {said}"]
        return answers

    def faults(self, vm: Sequence[str]) -> dict[str, str]:
        compared = zip(self.names, self.answers(vm), self.expected)
        return {name: got if " " in got else "wrong checksum" for name, got, right in compared if got != right}


def statements(lines: Sequence[str]) -> Iterator[range]:
    """The lines of each statement that can be deleted, outer ones first."""
    def depth(number: int) -> int:
        return len(lines[number]) - len(lines[number].lstrip())

    first = next(number for number, line in enumerate(lines) if re.match(r"  static .* m0\(", line))
    for start in range(first, len(lines) - 1):
        if not NEEDED_LINE.match(lines[start]):
            end = start + 1
            while lines[end - 1].endswith("{") or depth(end - 1) > depth(start) or lines[end - 1].endswith(":"):
                end += 1
            yield range(start, end)


def reduce_program(source: str, vm: Sequence[str], folder: Path) -> str:
    """Deletes statements for as long as the program still fails."""
    def failing(deletions: Sequence[set[int]]) -> list[set[int]]:
        texts = ["\n".join(line for at, line in enumerate(lines) if at not in gone) for gone in deletions]
        faults = Batch({f"R{number}": text for number, text in enumerate(texts)}, folder).faults(vm)
        return [deletions[int(name[1:])] for name in faults]

    lines = source.splitlines()
    for depth in [*range(4, 20, 2), 4]:
        here = [set(part) for part in statements(lines) if re.match(rf" {{{depth}}}\S", lines[part.start])]
        alone = failing(here) if here else []
        # Those that can each go may not all go together. Take the most that do, and then try the rest again.
        while alone and (together := failing([set().union(*alone[:n + 1]) for n in range(len(alone))])):
            gone = together[-1]
            lines = ["" if at in gone else line for at, line in enumerate(lines)]
            alone = [part for part in alone if not part <= gone][1:]
        lines = [line for line in lines if line]
    return "\n".join(lines) + "\n"
