"""Checks the IR that level 4 makes of the methods in ir/*.java, against the comments above them.

    // has 2: REGEX         exactly that many lines match; without a number, at least one
    // lacks: REGEX         none does
    // loop has: REGEX      likewise, counting only the blocks that are in a loop
    // needs: PASS          with that pass disabled, the checks must fail

Each program goes on to break the compiler's guesses, and what it writes to standard error must be HotSpot's.
"""

import re
import unittest
from dataclasses import dataclass
from pathlib import Path

from harness.launcher import RELEASE, LauncherTest

SOURCES = Path(__file__).with_name("ir")
CHECK = re.compile(r"// (loop )?(has|lacks)(?: (\d+))?: (.*)")
CHECKED_METHOD = re.compile(r"((?:^ *//.*\n)+) *static [^(]*?(\w+)\(", re.MULTILINE)


@dataclass
class Graph:
    text: str

    def lines(self, in_loops: bool) -> list[str]:
        blocks = re.split(r"^(?=B\d)", self.text, flags=re.MULTILINE)
        chosen = [block for block in blocks if not in_loops or "in loop" in block]
        return [line for block in chosen for line in block.splitlines()[1:]]

    def unmet(self, comments: str) -> list[str]:
        faults = []
        for check in CHECK.finditer(comments):
            in_loops, verb, number, pattern = check.groups()
            count = sum(bool(re.search(pattern, line)) for line in self.lines(bool(in_loops)))
            if not (count == int(number) if number else (count > 0) == (verb == "has")):
                faults.append(f"{check[0]} ({count} found)")
        return faults


class Ir(LauncherTest):
    def graphs(self, name: str, disabled: str) -> dict[str, Graph]:
        """Each method's first graph at level 4, or at level 1 if it is too trivial to get further."""
        result = self.demi("-XX:+UnlockDiagnosticVMOptions", "-XX:+VerifyIR", f"-XX:DisablePasses={disabled}",
                           f"-XX:PrintIR={name}::", "-Xbatch", "-XX:CompileThresholdScaling=0.01",
                           "-XX:-UseOnStackReplacement", name)
        self.assertEqual(result.status, 0, result.stderr)
        self.assertEqual(result.stderr, self.expected)
        found = re.findall(rf"^IR of {name}::(\w+) at level [14].*\n((?:.+\n)+)", result.stdout, re.MULTILINE)
        return {method: Graph(text) for method, text in reversed(found)}

    def check(self, name: str) -> None:
        source = (SOURCES / f"{name}.java").read_text(encoding="utf-8")
        methods = {method: text for text, method in CHECKED_METHOD.findall(source) if CHECK.search(text)}
        self.assertTrue(methods)
        self.compile(name, source)
        self.expected = self.hotspot(name).stderr
        graphs = self.graphs(name, "")
        faults = [f"{method}: {unmet}\n{graphs[method].text}" for method, comments in methods.items()
                  if (unmet := graphs[method].unmet(comments))]
        self.assertFalse(faults, "\n".join(faults))
        for needed in sorted(set(re.findall(r"// needs: (.*)", source))):
            graphs = self.graphs(name, needed)
            for method, comments in methods.items():
                if f"// needs: {needed}\n" in comments:
                    self.assertTrue(graphs[method].unmet(comments), f"{method} does not need {needed}")

    def test_folding(self) -> None:
        self.check("Folding")

    def test_inlining(self) -> None:
        self.check("Inlining")

    def test_memory(self) -> None:
        self.check("Memory")

    def test_escape_analysis(self) -> None:
        self.check("Escapes")

    def test_locks_and_boxes(self) -> None:
        self.check("LocksAndBoxes")

    def test_loop_copies(self) -> None:
        self.check("LoopCopies")

    def test_loops(self) -> None:
        self.check("Loops")

    def test_vectors(self) -> None:
        self.check("Vectorized")

    @unittest.skipIf(RELEASE < 25, "java.lang.foreign is a preview before 22")
    def test_segments(self) -> None:
        self.check("Segments")

    def test_branches(self) -> None:
        self.check("Branches")
