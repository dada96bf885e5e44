"""The `// key: value` lines at the top of a test program, which are `; key: value` in Jasmin."""

import re
import shlex
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from .jdks import RELEASES

EAGER = ["-Xbatch", "-XX:CompileThresholdScaling=0.01"]
COLLECTING = ["-Xmn1m", "-XX:CollectEvery=1000"]
VERIFIED = [*COLLECTING, "-XX:+VerifyAfterGC"]
EARLY = "-XX:CompileThresholdScaling=0.05"
UNLOCK = "-XX:+UnlockDiagnosticVMOptions"
MODES: dict[str, list[str]] = {
    "default": [],
    "interpreter": ["-Xint"],
    "eager": EAGER,
    "collect": [*VERIFIED, EARLY, "-XX:+RelocateSnapshot"],
    "deoptimize": [*EAGER, "-XX:DeoptimizeEvery=100", "-Xshare:off"],
    "relocated": ["-XX:+RelocateSnapshot"],
    "one-worker": [*VERIFIED, "-XX:ParallelGCThreads=1"],
    "two-workers": [*VERIFIED, "-XX:ParallelGCThreads=2", EARLY],
    "workers": [*VERIFIED, "-XX:ParallelGCThreads=8"],
    "concurrent": [*COLLECTING, "-XX:+UseConcurrentGC", EARLY, "-XX:+RelocateSnapshot"],
    "concurrent-workers": [*VERIFIED, "-XX:+UseConcurrentGC", "-XX:ParallelGCThreads=8", EARLY],
    "tier1": ["-XX:TieredStopAtLevel=1"],
    "tier3": ["-XX:TieredStopAtLevel=3"],
    "small-young": ["-Xmn2m"],
    "small-cache": ["-XX:ReservedCodeCacheSize=3m", "-XX:CompileThresholdScaling=0.1"],
    "moving-code": ["-XX:+StressCodeCache", "-XX:ReservedCodeCacheSize=256k", "-XX:CompileThresholdScaling=0.2"],
}
# What a program says of the mode `collect` holds for these too.
LIKE_COLLECT = ["one-worker", "two-workers", "workers", "concurrent", "concurrent-workers"]
USUAL_MODES = ["default", "interpreter", "eager", "collect", "deoptimize"]


class BadProgram(Exception):
    """A test program that cannot be run, whatever the VM does."""


@dataclass(frozen=True)
class Pattern:
    kind: str  # expect, then or forbid
    regex: re.Pattern[str]
    count: int


@dataclass
class LoggedRun:
    """One more run of a program, whose output has to match patterns."""

    flags: list[str]
    patterns: list[Pattern] = field(default_factory=list)

    def fault(self, output: str) -> str | None:
        position = 0
        for pattern in self.patterns:
            found = list(pattern.regex.finditer(output, position if pattern.kind == "then" else 0))
            if pattern.kind == "forbid":
                if found:
                    return f"forbidden /{pattern.regex.pattern}/ matches {found[0].group()!r}"
            elif len(found) < pattern.count:
                return f"{pattern.kind} /{pattern.regex.pattern}/: {len(found)} matches, not {pattern.count}"
            else:
                position = found[pattern.count - 1].end()
        return None


class Directives:
    def __init__(self, source: Path) -> None:
        # The directives that are lists of words.
        self.words: dict[str, list[str]] = {
            key: [] for key in ("flags", "demi-flags", "args", "javac", "packages", "modes", "skip")
        }
        self.words |= {f"{mode}-flags": [] for mode in MODES}
        self.jars: list[str] = []
        self.output: list[str] | None = None
        self.status = 0
        self.releases: Sequence[int] = RELEASES
        self.compares_stderr = False
        self.runs: list[LoggedRun] = []

        header = re.match(r"(?:(?://|;).*\n|\n)*", source.read_text(encoding="utf-8"))
        assert header is not None
        for key, count, value in re.findall(r"^(?://|;) ([a-z][a-z0-9-]*)(?: (\d+))?: ?(.*)$", header[0], re.M):
            try:
                self._read(key, int(count or 1), value)
            except (ValueError, re.error) as error:
                raise BadProgram(f"{source}: '{key}: {value}': {error}") from error
        if any(not run.patterns for run in self.runs):
            raise BadProgram(f"{source}: a 'run:' has no patterns")

    def _read(self, key: str, count: int, value: str) -> None:
        if key in ("modes", "skip") and not set(value.split()) <= {*MODES, "none"}:
            raise ValueError(f"the modes are {', '.join(MODES)}")
        if key in self.words:
            self.words[key] += shlex.split(value)
        elif key == "classpath":
            self.jars += value.split(":")
        elif key == "output":
            self.output = [*(self.output or []), value]
        elif key == "status":
            self.status = int(value)
        elif key == "jdk":
            oldest, dash, newest = value.partition("-")
            self.releases = RELEASES[RELEASES.index(int(oldest)):RELEASES.index(int(newest)) + 1 if dash else None]
            if not self.releases:
                raise ValueError("the oldest JDK comes first")
        elif key == "stderr" and value == "same":
            self.compares_stderr = True
        elif key == "run":
            self.runs.append(LoggedRun(shlex.split(value)))
        elif key in ("expect", "then", "forbid"):
            if not self.runs:
                raise ValueError("no 'run:' comes before it")
            self.runs[-1].patterns.append(Pattern(key, re.compile(value, re.M), count))
        else:
            raise ValueError("no such directive")

    def flags_for(self, mode: str) -> list[str]:
        inherited = self.words["collect-flags"] if mode in LIKE_COLLECT else []
        return self.words["demi-flags"] + inherited + self.words[f"{mode}-flags"]

    def allows(self, mode: str) -> bool:
        names = {mode, "collect"} if mode in LIKE_COLLECT else {mode}
        return bool(names & set(self.words["modes"] or MODES)) and not names & set(self.words["skip"])
