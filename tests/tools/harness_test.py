"""A harness that passes everything would hide every other fault."""

from harness.directives import BadProgram, Directives
from harness.jdks import RELEASES
from harness.launcher import RELEASE, LauncherTest
from harness.process import Result
from harness.program import Program, find_programs


class Harness(LauncherTest):
    def test_differences_are_faults(self) -> None:
        program = Program(self.write("Toy.j", "; output: one\n; output: two\n; status: 3\n"))
        self.assertIsNone(program.fault(Result(3, "one\ntwo\n", "")))
        for status, stdout in [(0, "one\ntwo\n"), (None, "one\ntwo\n"), (3, "one\n"), (3, "one\ntwo\nmore\n")]:
            self.assertIsNotNone(program.fault(Result(status, stdout, "")))
        self.assertIsNone(program.fault(Result(3, "log\no[0.1s][info][gc] x\nne\ntwo\n", ""), has_logs=True))
        self.assertIsNotNone(program.fault(Result(3, "two\none\n", ""), has_logs=True))

    def test_patterns_count_and_keep_their_order(self) -> None:
        header = "// run: -Xlog:gc\n// expect 2: ^a$\n// then: b\n// forbid: c\n"
        (run,) = Directives(self.write("Toy.java", header)).runs
        self.assertIsNone(run.fault("a\na\nb\n"))
        for output in ["a\nb\n", "a\nb\na\n", "c\na\na\nb\n"]:
            self.assertIsNotNone(run.fault(output))

    def test_programs_name_their_jdks(self) -> None:
        for header, releases in [("", (17, 21, 25)), ("jdk: 21", (21, 25)), ("jdk: 17-21", (17, 21))]:
            self.assertEqual(Directives(self.write("Toy.java", f"// {header}\n")).releases, releases)
        for release in RELEASES:
            self.write(f"group/On{release}.java", f"// jdk: {release}-{release}\n")
        found = find_programs(str(self.folder / "group"))
        self.assertEqual([program.source.stem for program in found], [f"On{RELEASE}"])

    def test_mistakes_in_directives_are_refused(self) -> None:
        for header in ["expects: a", "expect: a", "run: -Xint", "modes: eagre", "status: one", "jdk: 18", "jdk: 25-21"]:
            with self.subTest(header), self.assertRaises(BadProgram):
                Directives(self.write("Toy.java", f"// {header}\n"))
