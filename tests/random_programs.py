#!/usr/bin/env python3
"""Runs random Java programs at each level of the JIT, and compares them with HotSpot's interpreter.

Examples:  tests/random_programs.py 0 5000      tests/random_programs.py 137 1 --modes level4 --reduce
"""

import argparse
import shlex
import sys
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from generator.batch import Batch, reduce_program
from generator.program import write_program
from harness.directives import UNLOCK
from harness.process import ROOT, demi_path

# A program has 230 rounds, and at this scale reaches level 4 in about 50.
EAGER = ["-Xbatch", "-XX:CompileThresholdScaling=0.01"]
MODES = {
    "interpreter": ["-Xint"],
    "level1": [*EAGER, "-XX:TieredStopAtLevel=1"],
    "level2": [*EAGER, "-XX:TieredStopAtLevel=2"],
    "level3": [*EAGER, "-XX:TieredStopAtLevel=3"],
    "level4": EAGER,
    "unprofiled": [*EAGER, "-XX:-TieredCompilation"],
    "collect": [*EAGER, "-Xmn1m", "-XX:CollectEvery=300"],
    "deoptimize": [*EAGER, "-XX:DeoptimizeEvery=200"],
}
BATCH_SIZE = 100
KEPT = ROOT / "build" / "random"


def find_faults(seeds: range, modes: Sequence[str], vm: Sequence[str], reduces: bool = False) -> Iterator[str]:
    """The source of a program that fails is kept, with a Driver that runs it."""
    for start in range(0, len(seeds), BATCH_SIZE):
        sources = {f"P{seed}": write_program(seed) for seed in seeds[start:start + BATCH_SIZE]}
        with tempfile.TemporaryDirectory() as scratch:
            batch = Batch(sources, Path(scratch))
            for mode in modes:
                command = [*vm, UNLOCK, *MODES[mode]]
                for name, fault in batch.faults(command).items():
                    source = sources[name]
                    if reduces:
                        source = reduce_program(source, command, Path(scratch, "reduced"))
                    Batch({name: source}, KEPT / name)
                    yield f"{name} [{mode}]: {fault}\n    {shlex.join(command)} -cp {KEPT / name} Driver {name}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("first", type=int, help="the first seed")
    parser.add_argument("count", type=int)
    parser.add_argument("--modes", nargs="+", choices=MODES, default=list(MODES))
    parser.add_argument("--vm", default=demi_path(), help="the command that starts the VM, with any options")
    parser.add_argument("--reduce", action="store_true", help="delete what a failure does not need")
    options = parser.parse_args()

    seeds = range(options.first, options.first + options.count)
    failures = 0
    for fault in find_faults(seeds, options.modes, shlex.split(options.vm), options.reduce):
        failures += 1
        print(fault, flush=True)
    print(f"{len(seeds)} programs in {len(options.modes)} modes, {failures} failures")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
