"""When the boot takes the modules that the build saved. tests/programs/loader/BootModules.java checks them."""

import filecmp
import shutil
from pathlib import Path

from harness.jdks import build_jdk, current_jdk
from harness.launcher import RELEASE, LauncherTest
from harness.process import demi_path, jdk_tool

BUILDER = "jdk.internal.module.SystemModules"
JDK = Path(jdk_tool("java")).resolve().parent.parent


class SavedModules(LauncherTest):
    def setUp(self) -> None:
        super().setUp()
        if current_jdk() != build_jdk() and "another JDK" in self.boot():
            self.skipTest("the build did not see this JDK")

    def boot(self, *options: str) -> str:
        """Returns the boot's word on the saved modules, having checked that it is true."""
        result = self.demi("-Xlog:cds,class+load::none", *options, "-version")
        self.assertEqual(result.status, 0, result.stderr)
        (verdict,) = (line for line in result.stdout.splitlines() if "saved modules" in line)
        self.assertEqual(BUILDER in result.stdout, verdict.startswith("Not using"))
        return verdict

    def test_they_suit_any_other_settings(self) -> None:
        manager = "-Djava.security.manager" if RELEASE < 25 else ""
        for options in ["", "-Xmx4m -Xint", f"-esa -Dfile.encoding=ISO-8859-1 {manager}",
                        "-XX:+UnlockDiagnosticVMOptions -XX:CollectEvery=500 -XX:+VerifyAfterGC -XX:+UseConcurrentGC"]:
            self.assertEqual(self.boot(*options.split()), "Using the saved modules")

    def test_module_options_need_a_plain_boot(self) -> None:
        for option in ["--add-opens=java.base/java.lang=ALL-UNNAMED", "--limit-modules=java.base", "--module-path=."]:
            self.assertRegex(self.boot(option), r"^Not using the saved modules: jdk\.module\.\S+ is set$")

    def test_the_jdk_may_move_but_not_change(self) -> None:
        image = self.write("jdk/lib/modules", "")
        shutil.copy(JDK / "release", self.folder / "jdk")
        shutil.copy(JDK / "lib/modules", image)
        self.assertEqual(self.boot("-XX:JavaHome=jdk"), "Using the saved modules")
        with image.open("ab") as file:
            file.write(b"\0")
        self.assertIn("another JDK", self.boot("-XX:JavaHome=jdk"))

    def test_saving_is_reproducible(self) -> None:
        build = Path(demi_path()).resolve().parent
        result = self.run_command(str(build / "module_saver"), "again.cpp",
                                  env={"LANG": "C", "TZ": "Asia/Tokyo", "JAVA_HOME": ""})
        self.assertEqual((result.status, result.stderr), (0, ""))
        self.assertTrue(filecmp.cmp(self.folder / "again.cpp", build / "generated/saved_modules.cpp", shallow=False))
