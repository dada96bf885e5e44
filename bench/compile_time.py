#!/usr/bin/env python3
"""Shows how the time to compile a method grows with its size. Ten times the size should take about ten times as long.

Under -Xbatch a call waits for the compilation that it asks for, so a method's slowest call is its compile time.
"""

import argparse
import shlex
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "tests"))
from harness.process import demi_path, run  # noqa: E402
from harness.program import javac  # noqa: E402

# A statement is repeated, with its number for #. Forty make a method of one or two kilobytes.
SHAPES = {
    "arithmetic": "x = x * # + (y ^= x >>> 3); y += x / 7;",
    "branches": "if ((x & 1 << # % 5) == 0) x += a[# & 63]++; else x ^= # + y++;",
    "loops": "for (int i = x & 1; i < 12; i++) a[i] += i ^ #;",
    "calls": "x += Integer.toString(x + #).length();",
    "handlers": "try { x += 1000 / (x + # & 15); } catch (ArithmeticException e) { x += #; }",
    "objects": "{ int[] pair = {x, #}; Integer box = pair[0] + y; x += box ^ pair[1]; y = a[x & 63]; }",
}
LEVELS = {"level 3": "-XX:TieredStopAtLevel=3", "level 4": "-XX:TieredStopAtLevel=4"}
SIZES = (40, 400)
COPIES = 3
PROGRAM = """
public class Sized {
    interface Body { int run(int x, int y, int[] a); }

    METHODS

    public static void main(String[] args) {
        for (Body body : new Body[] {REFERENCES}) {
            long slowest = 0;
            for (int i = 0; i < 400; i++) {
                long start = System.nanoTime();
                body.run(i, i * 7, new int[64]);
                slowest = Math.max(slowest, System.nanoTime() - start);
            }
            System.out.println(slowest);
        }
    }
}
"""


def write_program(statement: str) -> str:
    bodies = ["".join(statement.replace("#", str(n)) for n in range(size)) for size in SIZES for _ in range(COPIES)]
    methods = [f"static int run{n}(int x, int y, int[] a) {{ {body} return x + y; }}" for n, body in enumerate(bodies)]
    references = ", ".join(f"Sized::run{n}" for n in range(len(bodies)))
    return PROGRAM.replace("METHODS", "\n".join(methods)).replace("REFERENCES", references)


def measure(command: list[str]) -> list[float]:
    """Milliseconds for each size: the best of its copies."""
    result = run(command, 600)
    if result.status != 0:
        sys.exit(f"{shlex.join(command)}\n{result.stderr}")
    nanos = [int(line) for line in result.stdout.split()]
    return [min(nanos[start:start + COPIES]) / 1e6 for start in range(0, len(nanos), COPIES)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("shapes", nargs="*", default=list(SHAPES), help=" ".join(SHAPES))
    parser.add_argument("--vm", default=shlex.quote(demi_path()), help="the command under test, with any flags")
    options = parser.parse_args()
    if unknown := set(options.shapes) - set(SHAPES):
        parser.error(f"no such shape: {min(unknown)}")
    vm = [*shlex.split(options.vm), "-Xbatch", "-XX:CompileThresholdScaling=0.02", "-XX:-UseOnStackReplacement"]

    print(f"{'':22}{'usual ms':>10}{'tenfold ms':>12}{'ratio':>8}")
    for shape in options.shapes:
        with tempfile.TemporaryDirectory() as scratch:
            source = Path(scratch, "Sized.java")
            source.write_text(write_program(SHAPES[shape]))
            javac([source], source.parent)
            for level, flag in LEVELS.items():
                usual, tenfold = measure([*vm, flag, "-cp", scratch, "Sized"])
                print(f"{shape:12}{level:10}{usual:10.2f}{tenfold:12.2f}{tenfold / usual:8.1f}", flush=True)


if __name__ == "__main__":
    main()
