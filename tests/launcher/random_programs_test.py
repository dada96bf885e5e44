"""A few seeds of tests/random_programs.py."""

from generator.batch import Batch
from generator.program import write_program
from harness.launcher import LauncherTest
from harness.process import demi_path
from random_programs import MODES, find_faults


class RandomPrograms(LauncherTest):
    def test_every_level_agrees_with_hotspot(self) -> None:
        self.assertEqual(list(find_faults(range(20), list(MODES), [demi_path()])), [])

    def test_a_program_is_optimized_and_deoptimized(self) -> None:
        Batch({"P1": write_program(1)}, self.folder)
        printed = self.demi(*MODES["level4"], "-XX:+PrintCompilation", "Driver", "P1").stdout
        self.assertRegex(printed, r" 4 +P1::m5 .*made not entrant")
