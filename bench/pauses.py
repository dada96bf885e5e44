#!/usr/bin/env python3
"""Measures the collectors' pauses beside HotSpot's, from the -Xlog:gc lines of both, and checks the goals.

Example:  bench/pauses.py goal tenuring
"""

import argparse
import re
import statistics
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "tests"))
from harness.process import Result, demi_path, jdk_tool, run  # noqa: E402
from harness.program import compile_programs, find_programs  # noqa: E402

SECONDS = 600
COPY_LINE = r"GC\((\d+)\) copied=(\d+) promoted=(\d+) waste=\d+ used=(\d+) .* predicted=(\S+)ms actual=(\S+)ms"


def logged(name: str, vm: str, flags: str, *arguments: str) -> Result:
    (program,) = find_programs(name)
    compile_programs([program])
    result = run([*program.command([vm], flags.split()), *arguments], SECONDS)
    if fault := program.fault(result, has_logs=True):
        sys.exit(f"{name} on {vm} {flags}: {fault}")
    return result


def pauses(result: Result) -> list[float]:
    return sorted(float(millis) for millis in re.findall(r"\) Pause .* (\S+)ms$", result.stdout, re.M))


def copy_lines(log: str) -> list[list[float]]:
    return [[float(figure) for figure in figures] for figures in re.findall(COPY_LINE, log)]


def verdict(is_met: bool, text: str) -> bool:
    print(f"{'met   ' if is_met else 'MISSED'}  {text}", flush=True)
    return is_met


def cost_error(sizes: list[float], millis: list[float]) -> float:
    """The median error of a decaying mean of the cost of a byte, given each pause's true size."""
    cost, errors = millis[0] / sizes[0], []
    for size, actual in zip(sizes[1:], millis[1:]):
        errors.append(abs(cost * size - actual) / actual)
        cost += 0.3 * (actual / size - cost)
    return statistics.median(errors)


def goal(vm: str) -> list[bool]:
    flags = "-XX:+UseG1GC -XX:MaxGCPauseMillis=10 -Xlog:gc -Xlog:gc+copy"
    ours = logged("pressure/LargeLiveSet", vm, flags)
    theirs = logged("pressure/LargeLiveSet", jdk_tool("java"), flags.removesuffix(" -Xlog:gc+copy"))
    our_99th, their_99th = (times[len(times) * 99 // 100] for times in map(pauses, (ours, theirs)))
    fulls = ours.stdout.count("Pause Full")
    rows = [row for row in copy_lines(ours.stdout) if row[1] > 0 and row[5] > 0]
    copied, used, predicted, actual = ([row[column] for row in rows] for column in (1, 3, 4, 5))
    error = statistics.median(abs(guess - time) / time for guess, time in zip(predicted, actual))
    return [
        verdict(fulls == 0, f"LargeLiveSet: {fulls} full collections in {len(pauses(ours))} pauses"),
        verdict(our_99th <= their_99th, f"LargeLiveSet: 99th percentile {our_99th:.1f} ms, G1 {their_99th:.1f} ms"),
        verdict(ours.seconds <= theirs.seconds, f"LargeLiveSet: {ours.seconds:.2f} s, G1 {theirs.seconds:.2f} s"),
        verdict(
            error <= 0.2,
            f"LargeLiveSet: median error of the predicted copy time {error:.0%}; with sizes known, "
            f"{cost_error(copied, actual):.0%} from copied bytes and {cost_error(used, actual):.0%} from used bytes",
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
    copied = [sum(row[1] for row in copy_lines(log)) / 2**20 for log in (adaptive, at_15)]
    promoted = [sum(row[2] for row in copy_lines(log.split("sessions")[0])) / 2**20 for log in (adaptive, at_1)]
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
