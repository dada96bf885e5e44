"""Single-file programs: finding them, compiling them, and what they should print."""

import hashlib
import json
import os
import re
import tempfile
import threading
from collections.abc import Iterable, Sequence
from itertools import zip_longest
from pathlib import Path

from .directives import BadProgram, Directives
from .jdks import current_jdk
from .process import ROOT, Result, demi_path, jdk_tool, oracle, run

FOLDERS = [ROOT / "tests" / "programs", ROOT / "bench" / "programs"]
CACHE = ROOT / "build" / "programs"
HOTSPOT_SECONDS = 600


class Program:
    def __init__(self, source: Path) -> None:
        self.source = source.resolve()
        self.name = f"{self.source.parent.name}/{source.stem}"
        self.directives = Directives(source)
        self.is_java = source.suffix == ".java"
        # An update of the JDK may change HotSpot's answer, and so may its options.
        jdk = Path(jdk_tool("java")).stat().st_mtime
        digest = hashlib.sha256(source.read_bytes() + str((jdk, oracle())).encode()).hexdigest()
        self.classes = CACHE / f"{source.stem}-{digest[:12]}"
        self._lock = threading.Lock()

    def command(self, vm: Sequence[str], flags: Sequence[str] = ()) -> list[str]:
        """The program's own flags override those in `vm`, and `flags` override both."""
        words = self.directives.words
        classpath = ":".join([str(self.classes), *self.directives.jars])
        target = ["-cp", classpath, self.source.stem] if self.is_java else [str(self.source)]
        return [*vm, *words["flags"], *flags, *target, *words["args"]]

    def _hotspot_command(self) -> list[str]:
        if self.is_java:
            return self.command(oracle())
        places = [folder / "tests" / "assemble" for folder in (ROOT / "build", Path(demi_path()).parent)]
        if (assembler := next(filter(Path.exists, places), None)) is None:
            raise BadProgram(f"{places[0]} is not built")
        self.classes.mkdir(parents=True, exist_ok=True)
        assembled = run([str(assembler), str(self.source), str(self.classes)], HOTSPOT_SECONDS)
        if assembled.status != 0:
            raise BadProgram(assembled.stderr)
        words, main = self.directives.words, assembled.stdout.strip()
        return [*oracle(), *words["flags"], "-cp", str(self.classes), main, *words["args"]]

    def expected(self) -> Result:
        """What its directives state, or else HotSpot's answer."""
        directives = self.directives
        if directives.output is not None:
            return Result(directives.status, "".join(f"{line}\n" for line in directives.output), "")
        saved = self.classes.with_suffix(".json")
        with self._lock:
            if not saved.exists():
                answer = run_apart(self._hotspot_command(), HOTSPOT_SECONDS)
                if answer.status is None or not (answer.stdout or directives.compares_stderr):
                    raise BadProgram(f"{self.name} prints nothing on HotSpot\n{answer.stderr}")
                saved.write_text(json.dumps([answer.status, answer.stdout, answer.stderr]))
            return Result(*json.loads(saved.read_text()))

    def fault(self, result: Result, *, has_logs: bool = False) -> str | None:
        """How a run differs from the expected one, if it does. With `has_logs` it may have more lines."""
        expected = self.expected()
        if result.status is None:
            return f"no answer in {result.seconds:.0f} s"
        if result.status != expected.status:
            said = [line[:200] for line in result.stderr.splitlines() if not line.startswith("round ")]
            return "\n    ".join([f"exit status {result.status}, not {expected.status}", *said[:8]])
        if self.directives.compares_stderr and (fault := first_difference(result.stderr, expected.stderr)):
            return f"standard error: {fault}"
        return (first_missing if has_logs else first_difference)(result.stdout, expected.stdout)


def run_apart(command: Sequence[str], timeout: float) -> Result:
    """Runs it in an empty folder of its own."""
    with tempfile.TemporaryDirectory() as folder:
        return run(command, timeout, folder=Path(folder))


def first_difference(got: str, wanted: str) -> str | None:
    for number, (ours, theirs) in enumerate(zip_longest(got.split("\n"), wanted.split("\n")), 1):
        if ours != theirs:
            return f"line {number} is {ours!r:.200}, not {theirs!r:.200}"
    return None


def first_missing(got: str, wanted: str) -> str | None:
    # A log message may fall in the middle of one of the program's lines.
    lines = iter(re.sub(r"\[\d+\.\d+s\]\[.*\n", "", got).splitlines())
    return next((f"{line!r:.200} is missing" for line in wanted.splitlines() if line not in lines), None)


def find_programs(name: str) -> list[Program]:
    """`name` is a file or a folder, or a group or GROUP/NAME in one of FOLDERS. Leaves out those for other JDKs."""
    places = [folder / f"{name}{suffix}" for folder in FOLDERS for suffix in ("", ".java", ".j")]
    for place in [*places, Path(name)]:
        candidates = sorted(place.rglob("*")) if place.is_dir() else [place] if place.exists() else []
        if sources := [path for path in candidates if path.suffix in (".java", ".j")]:
            release = current_jdk().release
            return [program for program in map(Program, sources) if release in program.directives.releases]
    raise BadProgram(f"no program at {name}")


def compile_programs(programs: Iterable[Program]) -> None:
    """Compiles those that have changed, with one javac for all of a folder that need the same options."""
    batches: dict[tuple[Path, tuple[str, ...]], list[Program]] = {}
    for program in programs:
        directives = program.directives
        # A package may have fewer jars in one release of Debian than in the next.
        if directives.jars and not os.path.exists(directives.jars[0]):
            raise BadProgram(f"{program.name} needs: apt-get install {' '.join(directives.words['packages'])}")
        if program.is_java and not program.classes.exists():
            options = ("-cp", ":".join([str(CACHE), *directives.jars]), *directives.words["javac"])
            batches.setdefault((program.source.parent, options), []).append(program)
    for (_, options), batch in batches.items():
        CACHE.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=CACHE) as scratch:
            javac([program.source for program in batch], Path(scratch), options)
            _share_out(Path(scratch), batch)


def javac(sources: Sequence[Path], destination: Path, options: Sequence[str] = ()) -> None:
    quick = ["-J-XX:TieredStopAtLevel=1", "-J-XX:+UseSerialGC", "-proc:none", "-nowarn", "-encoding", "UTF-8"]
    command = [jdk_tool("javac"), *quick, *options, "-d", str(destination), *map(str, sources)]
    if (result := run(command, HOTSPOT_SECONDS)).status != 0:
        raise BadProgram(result.stderr)


def _share_out(scratch: Path, batch: Sequence[Program]) -> None:
    """Gives each program the classes that are named after it, or name it as their source file."""
    classes = {path.name: path.read_bytes() for path in scratch.glob("*.class")}
    for program in batch:
        name = program.source.name.encode()
        constant = len(name).to_bytes(2, "big") + name
        folder = scratch / program.classes.name
        folder.mkdir()
        for file, content in classes.items():
            if constant in content or re.split(r"[$.]", file)[0] == program.source.stem:
                (folder / file).write_bytes(content)
        # Another run of the tests may have compiled the same program meanwhile.
        if not program.classes.exists():
            folder.rename(program.classes)
