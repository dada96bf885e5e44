#!/usr/bin/env python3
"""Measures the collectors' pauses beside HotSpot's, from the -Xlog:gc lines of both, and checks the goals.

Example:  bench/pauses.py goal tenuring
"""

import argparse
import math
import re
import statistics
import sys
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "tests"))
from harness.process import Result, demi_path, jdk_tool, run  # noqa: E402
from harness.program import compile_programs, find_programs  # noqa: E402

SECONDS = 600
COPY_LINE = r"copied=(\d+) promoted=(\d+) waste=\d+ used=(\d+) workers=(\d+) predicted=(\S+)ms actual=(\S+)ms"


class Copying(NamedTuple):
    copied: float
    promoted: float
    used: float
    workers: float
    predicted: float
    actual: float


class Series:
    """The collector's decaying series, as gc/predictor.cpp has it."""

    def __init__(self) -> None:
        self.count, self.mean, self.variance = 0, 0.0, 0.0

    def add(self, sample: float) -> None:
        difference = sample - self.mean if self.count else 0
        self.mean = self.mean + 0.3 * difference if self.count else sample
        self.variance = 0.7 * (self.variance + 0.3 * difference**2)
        self.count += 1

    def predict(self) -> float:
        return self.mean + 0.5 * max(math.sqrt(self.variance), self.mean * (5 - self.count) / 2)


def logged(name: str, vm: str, flags: str, *arguments: str) -> Result:
    (program,) = find_programs(name)
    compile_programs([program])
    result = run([*program.command([vm], flags.split()), *arguments], SECONDS)
    if fault := program.fault(result, has_logs=True):
        sys.exit(f"{name} on {vm} {flags}: {fault}")
    return result


def pauses(result: Result) -> list[float]:
    return sorted(float(millis) for millis in re.findall(r"\) Pause .* (\S+)ms$", result.stdout, re.M))


def copy_lines(log: str) -> list[Copying]:
    return [Copying(*map(float, figures)) for figures in re.findall(COPY_LINE, log)]


def verdict(is_met: bool, text: str) -> bool:
    print(f"{'met   ' if is_met else 'MISSED'}  {text}", flush=True)
    return is_met


def median_errors(rows: list[Copying]) -> tuple[float, float]:
    """Of the logged predictions, and of the same with the cost of a byte taken from the bytes used."""
    costs: dict[float, tuple[Series, Series]] = defaultdict(lambda: (Series(), Series()))
    logged_errors, used_errors = [], []
    for row in rows:
        per_copied, per_used = costs[row.workers]
        scale = per_used.predict() / per_copied.predict() if per_copied.count else 1
        logged_errors.append(abs(row.predicted / row.actual - 1))
        used_errors.append(abs(scale * row.predicted / row.actual - 1))
        per_copied.add(row.actual / row.copied)
        per_used.add(row.actual / row.used)
    return statistics.median(logged_errors), statistics.median(used_errors)


def goal(vm: str) -> list[bool]:
    flags = "-XX:+UseG1GC -XX:MaxGCPauseMillis=10 -Xlog:gc -Xlog:gc+copy"
    ours = logged("pressure/LargeLiveSet", vm, flags)
    theirs = logged("pressure/LargeLiveSet", jdk_tool("java"), flags.removesuffix(" -Xlog:gc+copy"))
    our_99th, their_99th = (times[len(times) * 99 // 100] for times in map(pauses, (ours, theirs)))
    fulls = ours.stdout.count("Pause Full")
    rows = [row for row in copy_lines(ours.stdout) if row.copied > 0 and row.actual > 0]
    error, used_error = median_errors(rows)
    waste = sum(row.used for row in rows) / sum(row.copied for row in rows) - 1
    return [
        verdict(fulls == 0, f"LargeLiveSet: {fulls} full collections in {len(pauses(ours))} pauses"),
        verdict(our_99th <= their_99th, f"LargeLiveSet: 99th percentile {our_99th:.1f} ms, G1 {their_99th:.1f} ms"),
        verdict(ours.seconds <= theirs.seconds, f"LargeLiveSet: {ours.seconds:.2f} s, G1 {theirs.seconds:.2f} s"),
        verdict(
            error <= 0.2,
            f"LargeLiveSet: median error of the predicted copy time {error:.1%}; "
            f"{used_error:.1%} from used bytes, which are {waste:.1%} more",
        ),
    ]


def tenuring(vm: str) -> list[bool]:
    adaptive, at_15, at_1 = (
        logged("pressure/Lifetimes", vm, f"-Xlog:gc+age -Xlog:gc+copy {bounds}").stdout
        for bounds in ("", "-XX:MinTenuringThreshold=15", "-XX:MaxTenuringThreshold=1")
    )
    first, second = (
        [int(age) for age in re.findall(r"threshold (\d+)", phase)] for phase in adaptive.split("sessions")
    )
    copied = [sum(row.copied for row in copy_lines(log)) / 2**20 for log in (adaptive, at_15)]
    promoted = [
        sum(row.promoted for row in copy_lines(log.split("sessions")[0])) / 2**20 for log in (adaptive, at_1)
    ]
    return [
        verdict(first[0] < max(first) > second[-1], f"Lifetimes: threshold {first[0]}, {max(first)}, {second[-1]}"),
        verdict(copied[0] < copied[1], f"Lifetimes: copied {copied[0]:.1f} MB, {copied[1]:.1f} MB at a fixed 15"),
        verdict(
            promoted[0] < promoted[1],
            f"Lifetimes: promoted {promoted[0]:.1f} MB in the first phase, {promoted[1]:.1f} MB at a fixed 1",
        ),
    ]


def throughput(vm: str) -> list[bool]:
    verdicts = []
    for name in ("TreeChurn", "LruCache"):
        ours, theirs = (
            sum(pauses(logged(f"kernels/{name}", side, "-XX:+UseParallelGC -Xmn64m -Xlog:gc", "30")))
            for side in (vm, jdk_tool("java"))
        )
        verdicts.append(verdict(ours <= theirs, f"{name}: {ours:.0f} ms in pauses, Parallel GC {theirs:.0f} ms"))
    return verdicts


PARTS = {"goal": goal, "tenuring": tenuring, "throughput": throughput}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("parts", nargs="*", help=f"some of {', '.join(PARTS)}; default: all")
    parser.add_argument("--vm", default=demi_path(), help="the launcher under test")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"no such part: {', '.join(sorted(unknown))}")
    verdicts = [is_met for part in options.parts or PARTS for is_met in PARTS[part](options.vm)]
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
