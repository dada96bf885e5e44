#!/usr/bin/env python3
"""Prints the size of each stream of debug info beside plain UNSIGNED5 and zlib, and what it takes to read.

The figures come from -XX:CodeCacheReport. The time for plain UNSIGNED5 is from a second run, with -XX:-UseZeroRuns.
"""

import argparse
import json
import shlex
import sys
import tempfile
from pathlib import Path
from typing import Any

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "tests"))
from harness.process import demi_path, run  # noqa: E402
from harness.program import Program, compile_programs, find_programs  # noqa: E402

SECONDS = 600


def report_of(program: Program, vm: list[str], rounds: int) -> Any:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "report.json")
        result = run([*program.command(vm, [f"-XX:CodeCacheReport={path}"]), str(rounds)], SECONDS)
        if fault := program.fault(result):
            sys.exit(f"{program.name}: {fault}")
        return json.loads(path.read_text(encoding="ascii"))


def share_of_code(report: Any) -> float:
    live = [code["sections"] for code in report["compilations"]
            if code["outcome"] == "installed" and "retiredMs" not in code]
    return float(sum(each["data"] + each["pcs"] for each in live) / sum(each["code"] + each["stub"] for each in live))


def print_table(program: Program, vm: list[str], rounds: int) -> None:
    report = report_of(program, vm, rounds)
    without_runs = report_of(program, [*vm, "-XX:+UnlockDiagnosticVMOptions", "-XX:-UseZeroRuns"], rounds)
    print(f"`{program.source.stem}`: `data` and `pcs` are {share_of_code(report):.1%} of `code` and `stub`.\n")
    print("| Stream | Stored, KB | Plain | zlib | Runs save | A look-up, ns | Plain | To inflate |")
    print("|---" * 8 + "|")
    for stream, plain in zip(report["streams"], without_runs["streams"]):
        sizes = [f"{stream[size] / 1024:.1f}" for size in ("stored", "plain", "deflated")]
        saved = f"{1 - stream['stored'] / stream['plain'] if stream['plain'] else 0:.1%}"
        times = [f"{nanos:,}" for nanos in (stream["lookUpNs"], plain["lookUpNs"], stream["inflateNs"])]
        print("|", " | ".join([stream["name"], *sizes, saved, *times]), "|")
    print()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", nargs="*", default=["apps/JavacCompile", "apps/RhinoScript"])
    parser.add_argument("--vm", default=shlex.quote(demi_path()), help="the command under test, with any flags")
    parser.add_argument("--rounds", type=int, default=10)
    options = parser.parse_args()
    programs = [program for name in options.programs for program in find_programs(name)]
    compile_programs(programs)
    for program in programs:
        print_table(program, shlex.split(options.vm), options.rounds)


if __name__ == "__main__":
    main()
