#!/usr/bin/env python3
"""Runs the integration tests: programs whose output is compared with HotSpot's, and the launcher's tests.

Examples:  tests/run.py      tests/run.py gc core/Exceptions --modes eager,logs      tests/run.py launcher
"""

import argparse
import io
import os
import shlex
import sys
import time
import unittest
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial

from harness.directives import MODES, UNLOCK, USUAL_MODES, BadProgram, LoggedRun
from harness.jdks import RELEASES, installed_jdks, use_jdk
from harness.process import ROOT, demi_path, run
from harness.program import FOLDERS, Program, compile_programs, find_programs, run_apart

LOGS = "logs"
TESTS, BENCHMARKS = FOLDERS


@dataclass(frozen=True)
class Test:
    name: str
    fault: Callable[[], str | None]


def check(program: Program, command: list[str], timeout: float, logged: LoggedRun | None) -> str | None:
    result = run_apart(command, timeout)
    fault = program.fault(result, has_logs=logged is not None)
    if fault is None and logged is not None:
        fault = logged.fault(result.stdout + result.stderr)
    return fault and f"{fault}\n    {shlex.join(command)}"


def program_tests(program: Program, modes: list[str] | None, timeout: float) -> Iterator[Test]:
    directives = program.directives
    words = directives.words
    if modes is None:
        # A benchmark would take minutes in the slow modes.
        usual = ["default"] if program.source.is_relative_to(BENCHMARKS) else USUAL_MODES
        modes = [*(words["modes"] or usual), LOGS]
    for mode in modes:
        if mode in MODES and directives.allows(mode):
            flags = directives.flags_for(mode)
            command = program.command([demi_path(), UNLOCK, *MODES[mode]], flags)
            yield Test(f"{program.name} [{mode}]", partial(check, program, command, timeout, None))
    for number, logged in enumerate(directives.runs if LOGS in modes else [], 1):
        command = program.command([demi_path(), UNLOCK], words["demi-flags"] + logged.flags)
        yield Test(f"{program.name} [run {number}]", partial(check, program, command, timeout, logged))


def unit_fault(case: unittest.TestCase) -> str | None:
    result = unittest.TextTestRunner(io.StringIO()).run(case)
    return "\n".join(f"{test}\n{trace}" for test, trace in result.errors + result.failures) or None


def python_tests(suite: unittest.TestSuite) -> Iterator[Test]:
    for test in suite:
        if isinstance(test, unittest.TestSuite):
            yield from python_tests(test)
        else:
            yield Test(test.id(), partial(unit_fault, test))


def python_folders() -> list[str]:
    return sorted({path.parent.name for path in ROOT.glob("tests/*/*_test.py")})


def collect(names: list[str], modes: list[str] | None, timeout: float) -> list[Test]:
    tests: list[Test] = []
    programs: list[Program] = []
    for name in names:
        folder, _, stem = name.partition("/")
        pattern = f"{stem or '*'}_test.py"
        has_python = folder in python_folders() and any((ROOT / "tests" / folder).glob(pattern))
        if has_python:
            tests += python_tests(unittest.TestLoader().discover(str(ROOT / "tests" / folder), pattern))
        if not has_python or (TESTS / name).is_dir():
            programs += find_programs(name)
    compile_programs(programs)
    return [test for program in programs for test in program_tests(program, modes, timeout)] + tests


def run_test(test: Test, is_verbose: bool) -> bool:
    start = time.perf_counter()
    try:
        fault = test.fault()
    except BadProgram as error:
        fault = str(error)
    if fault is not None:
        print(f"FAILED {test.name}: {fault}\n", end="", flush=True)
    elif is_verbose:
        print(f"ok {time.perf_counter() - start:6.2f} s  {test.name}\n", end="", flush=True)
    return fault is None


def parse_modes(text: str) -> list[str]:
    known = [*MODES, LOGS]
    modes = known if text == "all" else text.split(",")
    if not set(modes) <= set(known):
        raise argparse.ArgumentTypeError(f"the modes are {', '.join(known)}")
    return modes


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("names", nargs="*", help="GROUP, GROUP/NAME, a path, or a folder of tests; default: all")
    parser.add_argument("--vm", default=demi_path(), help="the launcher under test")
    parser.add_argument("--jdk", type=int, choices=RELEASES, help="default: JAVA_HOME's, or else the build's")
    parser.add_argument("--list-jdks", action="store_true", help="print the release and folder of each JDK found")
    parser.add_argument("--modes", type=parse_modes, help=f"'all', or some of {','.join(MODES)},{LOGS}")
    parser.add_argument("--timeout", type=float, default=120, help="seconds for one run")
    parser.add_argument("-j", "--jobs", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("-v", "--verbose", action="store_true", help="list passing tests, with their times")
    options = parser.parse_args()

    os.environ["DEMI"] = os.path.abspath(options.vm)
    use_jdk(options.jdk)
    if options.list_jdks:
        for jdk in installed_jdks().values():
            if options.jdk in (None, jdk.release):
                print(jdk.release, jdk.home)
        return 0
    if not os.access(options.vm, os.X_OK):
        sys.exit(f"{options.vm} is not built")
    try:
        names = options.names or [str(TESTS), str(BENCHMARKS), *(f"{folder}/*" for folder in python_folders())]
        tests = collect(names, options.modes, options.timeout)
    except BadProgram as error:
        sys.exit(str(error))
    # So that no test has the time or the memory of making the boot snapshot counted against it.
    run([options.vm, "-version"], options.timeout)
    with ThreadPoolExecutor(options.jobs) as pool:
        outcomes = list(pool.map(partial(run_test, is_verbose=options.verbose), tests))
    print(f"{outcomes.count(True)} passed, {outcomes.count(False)} failed")
    # The programs that were named may all be for other JDKs.
    may_be_empty = options.jdk is not None and options.modes is None
    return 0 if (outcomes or may_be_empty) and all(outcomes) else 1


if __name__ == "__main__":
    sys.exit(main())
