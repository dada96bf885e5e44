#!/usr/bin/env python3
"""Times Java programs on Demi and on a peer, in turn, and prints Demi's figure over the peer's.

  peak    median time of the last third of the rounds, inside the process
  cold    wall time of the whole process, doing one round
  warm    the same after one training run: Demi from a snapshot, and HotSpot 25 from its AOT cache
  memory  peak resident memory of the whole process, doing one round

Lower is better. A run whose output differs from HotSpot's ends the race.
Example:  bench/race.py peak kernels --peer-flags=-XX:TieredStopAtLevel=1 --goal 1.0
"""

import argparse
import re
import shlex
import shutil
import statistics
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "tests"))
from harness.directives import BadProgram  # noqa: E402
from harness.jdks import RELEASES, use_jdk  # noqa: E402
from harness.process import Result, demi_path, jdk_tool, run  # noqa: E402
from harness.program import Program, compile_programs, find_programs  # noqa: E402

GNU_TIME = "/usr/bin/time"
SECONDS = 600


def checked(program: Program, command: list[str]) -> Result:
    if shutil.which(command[0]) is None:
        sys.exit(f"{command[0]} is not built or not installed")
    result = run(command, SECONDS)
    if fault := program.fault(result):
        sys.exit(f"{shlex.join(command)}\n{program.name}: {fault}")
    return result


def peak(program: Program, vm: list[str], rounds: int) -> float:
    stderr = checked(program, [*program.command(vm), str(rounds)]).stderr
    nanos = [int(text) for text in re.findall(r"^round \d+ (\d+)$", stderr, re.M)]
    if len(nanos) != rounds:
        sys.exit(f"{program.name} reported {len(nanos)} rounds, not {rounds}")
    return statistics.median(nanos[-max(1, rounds // 3):]) / 1e6


def cold(program: Program, vm: list[str], _rounds: int) -> float:
    return 1e3 * checked(program, program.command(vm)).seconds


def warm(program: Program, vm: list[str], rounds: int) -> float:
    is_hotspot = Path(vm[0]).name == "java"
    with tempfile.TemporaryDirectory() as folder:
        # HotSpot caches only classes from jars.
        jar = shutil.make_archive(f"{folder}/classes", "zip", program.classes)
        saved = f"{folder}/saved"
        save, load = ("AOTCacheOutput", "AOTCache") if is_hotspot else ("SaveSnapshot", "Snapshot")

        def command(flag: str) -> list[str]:
            words = program.command([*vm, f"-XX:{flag}={saved}"])
            return [word.replace(str(program.classes), jar) for word in words]

        if run([*command(save), str(rounds)], SECONDS).status != 0 or not Path(saved).exists():
            sys.exit(f"{shlex.join(command(save))} has saved nothing")
        return 1e3 * checked(program, command(load)).seconds


def memory(program: Program, vm: list[str], _rounds: int) -> float:
    # A child forked from Python would inherit Python's own high-water mark.
    with tempfile.NamedTemporaryFile("r") as report:
        checked(program, [GNU_TIME, "-f", "%M", "-o", report.name, *program.command(vm)])
        return int(report.read().split()[-1]) / 1024


MEASURES = {"peak": (peak, "ms"), "cold": (cold, "ms"), "warm": (warm, "ms"), "memory": (memory, "MB")}


def race(options: argparse.Namespace) -> dict[str, float]:
    """Prints a row for each program, and returns their ratios."""
    vm, peer = shlex.split(options.vm), shlex.split(f"{options.peer} {options.peer_flags}")
    measure, unit = MEASURES[options.measure]
    programs = [program for name in options.programs for program in find_programs(name)]
    if not programs:
        sys.exit("These programs need another JDK")
    compile_programs(programs)

    print(f"{'':20}{'vm ' + unit:>10}{'peer ' + unit:>10}{'ratio':>8}")
    ratios: dict[str, float] = {}
    for program in programs:
        name = program.source.stem
        pairs = [
            (measure(program, vm, options.rounds), measure(program, peer, options.rounds))
            for _ in range(options.pairs)
        ]
        ours, theirs = (statistics.median(side) for side in zip(*pairs))
        ratios[name] = statistics.median(a / b for a, b in pairs)
        print(f"{name:20}{ours:10.1f}{theirs:10.1f}{ratios[name]:8.2f}", flush=True)
    return ratios


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("measure", choices=MEASURES)
    parser.add_argument("programs", nargs="+", help="GROUP or GROUP/NAME in bench/programs, or a path")
    parser.add_argument("--vm", default=shlex.quote(demi_path()), help="the command under test, with any flags")
    parser.add_argument("--jdk", type=int, choices=RELEASES, help="default: JAVA_HOME's, or else the build's")
    parser.add_argument("--peer", help="default: that JDK's HotSpot")
    parser.add_argument("--peer-flags", default="")
    parser.add_argument("--rounds", type=int, default=30, help="rounds in one process, for peak")
    parser.add_argument("--pairs", type=int, default=3, help="processes of each side per program")
    parser.add_argument("--goal", type=float, help="exit 1 if the geometric mean is above this")
    parser.add_argument("--worst", type=float, help="exit 1 if any one ratio is above this")
    options = parser.parse_args()
    use_jdk(options.jdk)
    options.peer = options.peer or shlex.quote(jdk_tool("java"))
    try:
        ratios = race(options)
    except BadProgram as error:
        sys.exit(str(error))

    mean = statistics.geometric_mean(ratios.values())
    name, worst = max(ratios.items(), key=lambda item: item[1])
    print(f"{options.measure}: geometric mean {mean:.2f} of the peer, worst {name} {worst:.2f}")
    return int(mean > (options.goal or mean) or worst > (options.worst or worst))


if __name__ == "__main__":
    sys.exit(main())
