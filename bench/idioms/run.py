#!/usr/bin/env python3
"""Runs each loop of Idioms.java on Demi and on HotSpot, and prints Demi's best time over HotSpot's."""

import argparse
import shlex
import statistics
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "tests"))
from harness.process import demi_path, jdk_tool, run  # noqa: E402
from harness.program import javac  # noqa: E402

SECONDS = 600


class Outcome(NamedTuple):
    result: str
    nanos: int


def measure(command: list[str]) -> dict[str, Outcome]:
    done = run(command, SECONDS)
    if done.status != 0 or not done.stdout:
        sys.exit(f"{shlex.join(command)}\n{done.stderr or 'ran no idiom'}")
    rows = (line.split() for line in done.stdout.splitlines())
    return {name: Outcome(result, int(nanos)) for name, result, nanos in rows}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="?", default=".*", help="a regular expression")
    parser.add_argument("--vm", default=shlex.quote(demi_path()), help="the command under test, with any flags")
    parser.add_argument("--millis", default="1000", help="how long to repeat each idiom")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as classes:
        javac([Path(__file__).with_name("Idioms.java")], Path(classes))
        arguments = ["-cp", classes, "Idioms", options.millis, options.names]
        ours, theirs = (measure([*vm, *arguments]) for vm in (shlex.split(options.vm), [jdk_tool("java")]))

    print(f"{'':20}{'vm us':>10}{'peer us':>10}{'ratio':>8}")
    ratios = {name: ours[name].nanos / theirs[name].nanos for name in theirs}
    for name, ratio in ratios.items():
        if ours[name].result != theirs[name].result:
            sys.exit(f"{name} gives {ours[name].result}, where HotSpot gives {theirs[name].result}")
        print(f"{name:20}{ours[name].nanos / 1e3:10.1f}{theirs[name].nanos / 1e3:10.1f}{ratio:8.2f}")
    name, worst = max(ratios.items(), key=lambda item: item[1])
    print(f"geometric mean {statistics.geometric_mean(ratios.values()):.2f}, worst {name} {worst:.2f}")
    return 0


if __name__ == "__main__":
    sys.exit(main())
