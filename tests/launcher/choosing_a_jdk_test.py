"""Which JDK Demi takes, and what it says of one that will not do."""

import re
from collections.abc import Mapping
from pathlib import Path

from harness.jdks import RELEASES, build_jdk, current_jdk, installed_jdks
from harness.launcher import RELEASE, LauncherTest

HOME = """
public class Home {
    public static void main(String[] args) { System.out.print(System.getProperty("java.home")); }
}
"""


class ChoosingAJdk(LauncherTest):
    def setUp(self) -> None:
        super().setUp()
        self.compile("Home", HOME)
        self.class_file = self.folder / "Home.class"
        self.set_release(RELEASES[0])

    def set_release(self, release: int) -> None:
        content = bytearray(self.class_file.read_bytes())
        content[7] = release + 44
        self.class_file.write_bytes(content)

    def twin(self, name: str) -> Path:
        """Another folder with the same JDK in it."""
        (twin := self.folder.resolve() / name).mkdir()
        for entry in current_jdk().home.iterdir():
            (twin / entry.name).symlink_to(entry)
        return twin

    def home(self, *options: str, env: Mapping[str, str]) -> Path:
        result = self.demi(*options, "Home", env=env)
        self.assertEqual((result.status, result.stderr), (0, ""))
        return Path(result.stdout)

    def test_the_option_comes_before_the_variable_and_that_before_the_build(self) -> None:
        first, second, built = self.twin("first"), self.twin("second"), build_jdk()
        assert built is not None
        self.assertEqual(self.home("-XX:JavaHome=first", env={"JAVA_HOME": str(second)}), first)
        self.assertEqual(self.home("-XX:JavaHome=first", env={"JAVA_HOME": "missing"}), first)
        self.assertEqual(self.home(env={"JAVA_HOME": str(second)}), second)
        self.assertEqual(self.home(env={"JAVA_HOME": ""}), built.home)

    def test_one_launcher_runs_on_every_jdk(self) -> None:
        for jdk in installed_jdks().values():
            with self.subTest(jdk.release):
                self.set_release(jdk.release)
                self.assertEqual(self.home(env={"JAVA_HOME": str(jdk.home)}), jdk.home)

    def test_a_jdk_that_will_not_do_is_a_warning_in_the_variable_and_an_error_in_the_option(self) -> None:
        self.write("jdk11/release", 'JAVA_VERSION="11.0.2"\n')
        self.write("jdk24/release", 'JAVA_VERSION="24"\n')
        self.write("hollow/release", 'JAVA_VERSION="21.0.1"\n')
        fallback = str(self.home(env={"JAVA_HOME": ""}))
        for home, cause in [("jdk11", "it is version 11.0.2"), ("jdk24", "it is version 24"), (".", "lib/modules"),
                            ("hollow", "lib/modules"), ("missing", "No such file")]:
            with self.subTest(home):
                complaint = f"{re.escape(home)} is not a JDK 17, 21 or 25: .*{cause}.*"
                result = self.demi("Home", env={"JAVA_HOME": home})
                self.assertEqual((result.status, result.stdout), (0, fallback))
                self.assertRegex(result.stderr, rf"\ADemi warning: JAVA_HOME={complaint}Using {fallback}\n\Z")
                result = self.demi(f"-XX:JavaHome={home}", "Home")
                self.assertEqual(result.status, 1)
                self.assertRegex(result.stderr, f"-XX:JavaHome={complaint}")
        self.assertEqual(str(self.home("-XX:-PrintWarnings", env={"JAVA_HOME": "jdk11"})), fallback)

    def test_a_class_that_is_too_new_says_which_jdk_to_choose(self) -> None:
        for release in range(RELEASE + 1, RELEASES[-1] + 2):
            with self.subTest(release):
                self.set_release(release)
                enough = next((each for each in RELEASES if each >= release), None)
                advice = f", or choose JDK {enough} with JAVA_HOME or -XX:JavaHome" if enough else ""
                result = self.demi("Home")
                self.assertEqual(result.status, 1)
                self.assertTrue(result.stderr.endswith(
                    f"up to {RELEASE + 44}.0. Compile it with --release {RELEASE}{advice}\n"), result.stderr)
