"""Builds the C programs of tests/jni/ against the JDK's jni.h, and runs them on Demi and on HotSpot."""

from pathlib import Path

from harness.launcher import NATIVE_ACCESS, RELEASE, LauncherTest
from harness.process import WITHOUT_C2, Result, demi_path, jdk_tool

SOURCES = Path(__file__).resolve().parent.parent / "jni"


class Jni(LauncherTest):
    def setUp(self) -> None:
        super().setUp()
        self.jdk = Path(jdk_tool("java")).resolve().parent.parent
        self.gcc("plugin.c", "-shared", "-fPIC", "-o", "libplugin.so")

    def gcc(self, source: str, *options: str) -> None:
        includes = (f"-I{self.jdk}/include", f"-I{self.jdk}/include/linux")
        result = self.run_command("gcc", "-Wall", "-Werror", "-pthread", *includes, str(SOURCES / source), *options)
        self.assertEqual((result.status, result.stderr), (0, ""))

    def compile_java(self, name: str) -> None:
        self.compile(name, (SOURCES / f"{name}.java").read_text(encoding="utf-8"))

    def host(self, library: Path, *arguments: str) -> Result:
        self.compile_java("Guest")
        self.gcc("host.c", str(library), f"-Wl,-rpath,{library.parent}", "-o", "host")
        options = {"JAVA_TOOL_OPTIONS": WITHOUT_C2} if library.name == "libjvm.so" else None
        return self.run_command(str(self.folder / "host"), *arguments, env=options)

    def host_on_demi(self, *arguments: str) -> Result:
        return self.host(Path(demi_path()).parent / "libdemi.so", *arguments)

    def test_function_table(self) -> None:
        self.gcc("library.c", "-shared", "-fPIC", "-o", "liblibrary.so")
        self.compile_java("Natives")
        command = ("-Xmx48m", "-Djava.library.path=.", "Natives")
        expected = self.hotspot(*command)
        self.assertIn("unloaded: yes", expected.stdout)
        stress = ("-XX:+UnlockDiagnosticVMOptions", "-XX:CollectEvery=100")
        for flags in ((), ("-Xint", *stress), ("-Xbatch", "-XX:CompileThresholdScaling=0.01")):
            with self.subTest(flags=flags):
                result = self.demi(*flags, *command)
                self.assertEqual((result.stdout, result.stderr, result.status), (expected.stdout, expected.stderr, 0))

    def test_calls_in_a_critical_region(self) -> None:
        """HotSpot may not survive these."""
        self.gcc("library.c", "-shared", "-fPIC", "-o", "liblibrary.so")
        self.compile_java("Natives")
        stress = ("-XX:+UnlockDiagnosticVMOptions", "-XX:CollectEvery=100", "-XX:+VerifyAfterGC")
        for flags in ((), stress, ("-XX:+UseConcurrentGC", *stress), ("-Xbatch", "-XX:CompileThresholdScaling=0.01")):
            with self.subTest(flags=flags):
                result = self.demi(*flags, "-Xmx32m", "-Xmn2m", NATIVE_ACCESS, "-Djava.library.path=.", "Natives",
                                   "critical")
                self.assertEqual((result.stdout, result.stderr),
                                 ("calls in a critical region: [1, 2]7\noverlapping regions: ended\n", ""))

    def test_libraries_that_cannot_load(self) -> None:
        self.write("libtext.so", "This is no shared object, although it is long enough to have the header of one.")
        self.write("old.c", "int JNI_OnLoad(void) { return 7; }")
        self.gcc(str(self.folder / "old.c"), "-shared", "-fPIC", "-o", "libold.so")
        self.compile("Load", "class Load { public static void main(String[] a) { System.loadLibrary(a[0]); } }")
        for name, reason in (("text", "invalid ELF header"), ("old", "unsupported JNI version 0x00000007"),
                             ("absent", "no absent in java.library.path"), ("jdwp", "needs HotSpot")):
            result = self.demi("-Djava.library.path=.", "Load", name)
            self.assertRegex(result.stderr, f"UnsatisfiedLinkError: .*{reason}")

    def test_host_links_in_place_of_libjvm(self) -> None:
        expected = self.host(self.jdk / "lib/server/libjvm.so")
        self.assertIn("main has ended, hello\nhook\ndestroyed 0", expected.stdout)
        result = self.host_on_demi()
        self.assertEqual((result.stdout, result.stderr, result.status), (expected.stdout, "", 0))

    def test_versions_are_those_of_the_jdk(self) -> None:
        outputs = []
        for library in (self.jdk / "lib/server/libjvm.so", Path(demi_path()).parent / "libdemi.so"):
            self.gcc("versions.c", str(library), f"-Wl,-rpath,{library.parent}", "-o", "host")
            results = [self.run_command("./host", release) for release in ("10", "11", "19", "21", "24", "25")]
            outputs.append([(result.status, result.stdout) for result in results])
        self.assertEqual(outputs[1], outputs[0])
        self.assertEqual("virtual 0 0 0 1\n" in outputs[1][0][1], RELEASE >= 21)
        self.assertEqual("length 14\n" in outputs[1][0][1], RELEASE >= 25)

    def test_many_vms(self) -> None:
        result = self.host_on_demi("many")
        self.assertEqual(result.stdout.splitlines(), [
            "bad option -6", "ignored option 0", "second VM 0", "VMs 2", "count in a 2", "count in b 1",
            "library in a 1", "library in b -1", "exception after exit 1", "call after exit 0", "exception again 1",
            "destroyed 0", "destroyed again -1", "library in b 1", "destroyed 0", "after the last 0", "count 1",
            "in the boot loader 1"])
        self.assertEqual(result.stderr.splitlines(), [
            "Unrecognized option: -Xnonsense",
            'Exception in thread "main" java.lang.Error: The VM has exited with status 3'])
        self.assertEqual(result.status, 0)
