"""`demi --make-jdk`: the folder, its programs and its libjvm.so."""

import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from harness.launcher import NATIVE_ACCESS
from harness.made_jdk import BASE, IDENTITY, MadeJdkTest
from harness.process import ROOT, Result, demi_path

WHO = f"public class Who {{ public static void main(String[] a) {{ System.out.println({IDENTITY}); }} }}"

FORK = """
public class Fork {
  public static void main(String[] a) throws Exception {
    String inHome = System.getProperty("java.home") + "/bin/java";
    for (String java : new String[] {inHome, ProcessHandle.current().info().command().get()})
      new ProcessBuilder(java, "Who").inheritIO().start().waitFor();
  }
}"""

LOAD = """
class Load {
  public static void main(String[] a) throws Exception {
    var image = new java.awt.image.BufferedImage(8, 8, java.awt.image.BufferedImage.TYPE_INT_RGB);
    System.out.println(javax.imageio.ImageIO.write(image, "jpeg", new java.io.ByteArrayOutputStream()));
    System.loadLibrary("jdwp");
  }
}"""

# Counts the VMs as libraries do that look for libjvm.so under java.home.
COUNTER = """
#include <dlfcn.h>
#include <jni.h>
JNIEXPORT jint JNICALL Java_Who_countVms(JNIEnv* env, jclass type, jstring path) {
  void* library = dlopen((*env)->GetStringUTFChars(env, path, NULL), RTLD_NOW);
  jint (*byPath)(JavaVM**, jsize, jsize*) = dlsym(library, "JNI_GetCreatedJavaVMs");
  JavaVM* vm;
  jsize linked, opened;
  JNI_GetCreatedJavaVMs(&vm, 1, &linked);
  byPath(&vm, 1, &opened);
  return 10 * linked + opened;
}"""

COUNTING_WHO = f"""
public class Who {{
  static native int countVms(String path);
  public static void main(String[] a) throws Exception {{
    System.loadLibrary("counter");
    System.out.println({IDENTITY} + ", " + countVms(System.getProperty("java.home") + "/lib/server/libjvm.so"));
    for (String line : java.nio.file.Files.readAllLines(java.nio.file.Path.of("/proc/self/maps")))
      if (line.contains("{BASE}/lib/server")) System.out.println("HotSpot is loaded");
  }}
}}"""


def contents(folder: Path) -> dict[str, str | int]:
    return {
        str(path.relative_to(folder)): os.readlink(path) if path.is_symlink() else path.stat().st_size
        for parent, folders, files in os.walk(folder)
        for path in (Path(parent, name) for name in folders + files)
    }


class Folder(MadeJdkTest):
    def refusal(self, result: Result) -> str:
        self.assertEqual((result.status, result.stdout), (1, ""))
        return result.stderr

    def make_small_base(self) -> Path:
        small = self.folder.resolve() / "small"
        (small / "lib").mkdir(parents=True)
        for name in ["release", "conf", "lib/modules"]:
            (small / name).symlink_to(BASE / name)
        return small

    def test_has_what_tools_look_for_and_no_way_to_hotspot(self) -> None:
        modules = ["jmods/java.base.jmod"] if (BASE / "jmods").exists() else []
        for name in ["release", "include/jni.h", "conf/security/java.security", "lib/ct.sym", *modules]:
            self.assertTrue((self.jdk / name).samefile(BASE / name), name)
        self.assertEqual(sorted(os.listdir(self.jdk / "bin")), sorted(os.listdir(BASE / "bin")))
        for path in [*(self.jdk / "bin").iterdir(), *(self.jdk / "lib/server").iterdir()]:
            self.assertEqual(path.resolve(), path)
        self.assertEqual(list(self.jdk.glob("lib/*/libjvm.so")), [self.jdk / "lib/server/libjvm.so"])
        self.assertFalse((self.jdk / "lib/libjli.so").exists())

    def test_is_the_home_however_java_is_started(self) -> None:
        self.compile("Who", WHO)
        (self.folder / "alternative").symlink_to(self.jdk / "bin/java")
        (self.folder / "javac").symlink_to("alternative")
        self.output(self.tool("jar", "cfe", "who.jar", "Who", "Who.class"))
        for result in [
            self.tool("java", "Who", env={"JAVA_HOME": str(BASE)}),
            self.run_command("env", f"PATH={self.jdk}/bin", "java", "Who"),
            self.run_command("./javac", "Who"),
            self.run_command(str(self.jdk / "lib/jexec"), "who.jar"),
            self.demi("Who", env={"JAVA_HOME": self.jdk.name}),
        ]:
            self.assertEqual(self.output(result), self.identity + "\n")
        moved = self.jdk.rename(self.jdk.with_name("moved"))
        self.assertEqual(self.output(self.run_command("moved/bin/java", "Who")), f"Demi in {moved}\n")

    def test_forked_vms_are_demi(self) -> None:
        self.compile("Who", WHO)
        self.compile("Fork", FORK)
        self.assertEqual(self.output(self.tool("java", "Fork")).splitlines(), [self.identity] * 2)

    def test_starts_from_a_boot_snapshot(self) -> None:
        self.assertIn("Using the boot snapshot", self.tool("java", "-Xlog:cds", "--version").stdout)

    def test_the_libraries_of_the_jdk_are_known_through_the_links(self) -> None:
        self.compile("Load", LOAD)
        result = self.tool("java", "Load")
        self.assertEqual(result.stdout, "true\n")
        self.assertRegex(result.stderr, "UnsatisfiedLinkError: .*libjdwp.so.*needs HotSpot")

    def test_version(self) -> None:
        ours, theirs = self.tool("java", "-version").stderr.splitlines(), self.hotspot("-version").stderr.splitlines()
        self.assertEqual(ours[:2], theirs[:2])
        self.assertRegex(ours[2], r"^Demi 64-Bit Server VM \(build [\d.]+, mixed mode\)$")
        self.compile("Who", WHO)
        self.assertEqual(self.tool("java", "-showversion", "Who").stdout, self.identity + "\n")
        self.assertIn("full version", self.same_as_hotspot("-fullversion").stderr)
        self.same_as_hotspot("--full-version")

    def test_refreshing_repairs_and_keeps_the_base(self) -> None:
        before = contents(self.jdk)
        for launcher in [demi_path(), str(self.jdk / "bin/java")]:
            (self.jdk / "bin/javac").unlink()
            (self.jdk / "include").unlink()
            result = self.run_command(launcher, "--make-jdk", f"{self.jdk}/", env={"JAVA_HOME": str(self.jdk)})
            self.assertIn(f"class library in {BASE}\n", self.output(result))
            self.assertEqual(contents(self.jdk), before)

    def test_refreshing_replaces_and_removes_only_its_own(self) -> None:
        small = self.make_small_base()
        own = ["bin/mine", "bin/javac", "bin/java", "conf", "lib/tzdb.dat"]
        for name in own:
            (self.jdk / name).unlink(missing_ok=True)
            (self.jdk / name).write_text("mine")
        result = self.demi("-XX:JavaHome=small", "--make-jdk", self.jdk.name)
        kept = [f"Warning: Kept {self.jdk.name}/{name}, which Demi did not make" for name in ["conf", "bin/java"]]
        self.assertEqual((result.status, result.stderr.splitlines()), (0, kept))
        self.assertEqual([(self.jdk / name).read_text() for name in own], ["mine"] * len(own))
        self.assertEqual(os.readlink(self.jdk / "lib/modules"), str(small / "lib/modules"))
        self.assertEqual(sorted(os.listdir(self.jdk / "bin")), ["java", "javac", "mine"])
        self.assertEqual(sorted(os.listdir(self.jdk / "lib")), ["modules", "server", "tzdb.dat"])

    def test_refreshing_after_the_link_to_the_base_was_changed(self) -> None:
        image = self.jdk / "lib/modules"
        image.unlink()
        image.symlink_to(os.path.relpath(BASE / "lib/modules", image.parent))
        self.assertIn(f"class library in {BASE}\n", self.tool("java", "--make-jdk", self.jdk.name).stdout)
        image.unlink()
        shutil.copy(BASE / "lib/modules", image)
        self.assertIn("is no longer a link to a JDK", self.refusal(self.tool("java", "--make-jdk", self.jdk.name)))

    def test_a_base_that_is_gone_is_named(self) -> None:
        small = self.make_small_base()
        self.output(self.demi("-XX:JavaHome=small", "--make-jdk", self.jdk.name))
        shutil.rmtree(small)
        cause = f"it links to {small}/lib/modules, which is gone. If `demi --make-jdk` made the folder"
        self.assertIn(cause, self.refusal(self.tool("java", "--version")))
        remade = self.demi("--make-jdk", self.jdk.name, env={"JAVA_HOME": str(self.jdk)})
        self.assertEqual((remade.status, remade.stderr.count("\n")), (0, 1))
        self.assertIn(cause, remade.stderr)
        self.assertIn("\nDemi ", self.output(self.tool("java", "--version")))

    def test_the_base_is_left_alone_and_its_jre_left_out(self) -> None:
        small = self.make_small_base()
        (small / "jre").symlink_to(BASE)
        (self.folder / "alias").symlink_to(small / "lib")
        for folder in ["small", "small/new", "alias/new"]:
            self.assertIn(f"It is within {small}", self.refusal(self.demi("-XX:JavaHome=small", "--make-jdk", folder)))
        self.output(self.demi("-XX:JavaHome=small", "--make-jdk", "smaller"))
        self.assertEqual(sorted(os.listdir(self.folder / "smaller")), [".demi-jdk", "bin", "conf", "lib", "release"])

    def test_several_runs_at_once(self) -> None:
        with ThreadPoolExecutor() as pool:
            for result in pool.map(lambda _: self.demi(f"-XX:JavaHome={BASE}", "--make-jdk", "new/jdk"), range(4)):
                self.output(result)
        self.assertEqual(contents(self.folder / "new/jdk"), contents(self.jdk))

    def test_refusals_change_nothing(self) -> None:
        self.write("full/notes", "mine")
        (self.folder / "dangling").symlink_to("nowhere")
        (self.jdk / "bin").rename(self.folder / "elsewhere")
        (self.jdk / "bin").symlink_to(self.folder / "elsewhere")
        shutil.copy(demi_path(), self.folder / "alone")
        before = contents(self.folder)
        for folder, cause in [
            ("full", "It is not empty, and Demi did not make it"),
            ("full/notes", "notes is not a folder"),
            ("full/notes/jdk", "notes is not a folder"),
            ("dangling", "dangling is not a folder"),
            ("a:b", "colon"),
            (os.fsdecode(b"a\xff"), "not UTF-8"),
            ("new/" + "long" * 100, "File name too long"),
            (self.jdk.name, "bin is a link that Demi did not make"),
            ("", "--make-jdk requires a folder"),
        ]:
            self.assertIn(cause, self.refusal(self.demi("--make-jdk", folder)))
        self.assertIn("takes one folder", self.refusal(self.demi("--make-jdk", "my", "jdk")))
        self.assertIn("Build the target libdemi", self.refusal(self.run_command("./alone", "--make-jdk", "new")))
        self.assertEqual(contents(self.folder), before)

    def test_a_failure_half_way_changes_nothing(self) -> None:
        before = contents(self.folder)
        for folder in ["new/jdk", self.jdk.name]:
            result = self.run_command("prlimit", "--fsize=100000", demi_path(), "--make-jdk", folder)
            self.assertIn("File too large", self.refusal(result))
        self.assertEqual(contents(self.folder), before)


class Tools(MadeJdkTest):
    def test_each_starts_on_demi_or_says_why_not(self) -> None:
        refused = []
        for name in sorted(set(os.listdir(self.jdk / "bin")) - {"java"}):
            result = self.tool(name, "-J--show-version", "-J--dry-run")
            if result.stderr.startswith(f"Error: {name} cannot run on Demi: it ") and result.status == 1:
                refused.append(name)
            else:
                self.assertIn("\nDemi ", self.output(result), name)
        # A headless JDK may have no jconsole.
        self.assertEqual([name for name in refused if name != "jconsole"],
                         "jcmd jfr jhsdb jinfo jmap jps jstack jstat jstatd".split())

    def test_javac_and_jar(self) -> None:
        self.compile("Who", WHO, into="classes")
        (self.folder / "libs").mkdir()
        self.write("jar-arguments", "--create --file libs/who.jar -C classes .")
        self.output(self.tool("jar", "@jar-arguments"))
        self.write("Main.java", "class Main { public static void main(String[] a) { Who.main(a); } }")
        self.write("sources", "Main.java")
        variables = {"JDK_JAVAC_OPTIONS": "-d out", "JDK_JAVA_OPTIONS": "-Xnonsense"}
        result = self.tool("javac", "-cp", "libs/*", "-J--show-version", "@sources", env=variables)
        self.assertIn("\nDemi ", self.output(result))
        self.assertEqual(self.output(self.tool("java", "-cp", "out:libs/*", "Main")), self.identity + "\n")
        for option, classes in [("--class-path=libs/*", ""), ("-public", "libs/*")]:
            result = self.tool("javap", option, "Who", env={"CLASSPATH": classes})
            self.assertIn("public class Who", self.output(result))

    def test_failures_are_those_of_the_real_tools(self) -> None:
        self.write("Bad.java", "class Bad {")
        for status, name, argument in [(1, "javac", "Bad.java"), (2, "javac", "-nonsense"), (1, "jar", "-J")]:
            ours, theirs = self.tool(name, argument), self.run_command(str(BASE / "bin" / name), argument)
            self.assertEqual((ours.status, ours.stdout, ours.stderr), (status, theirs.stdout, theirs.stderr))
            self.assertEqual(theirs.status, status)


class Libjvm(MadeJdkTest):
    def setUp(self) -> None:
        super().setUp()
        self.skip_if_sanitized("a sanitized library needs a sanitized host")
        self.server = self.jdk / "lib/server"
        self.compile("Who", COUNTING_WHO, into="classes")
        # It is built for HotSpot, and would find that.
        hotspot = (f"-L{BASE}/lib/server", "-ljvm", f"-Wl,-rpath,{BASE}/lib/server")
        self.gcc(self.write("counter.c", COUNTER), "-shared", "-fPIC", *hotspot, "-o", "classes/libcounter.so")
        self.expected = f"{self.identity}, 11\n"

    def gcc(self, source: Path, *options: str) -> None:
        includes = (f"-I{self.jdk}/include", f"-I{self.jdk}/include/linux")
        self.output(self.run_command("gcc", "-Wall", "-Werror", *includes, str(source), *options))

    def build_host(self, *options: str) -> None:
        self.gcc(ROOT / "tests/jni/jdk_host.c", *options, "-o", "host")

    def test_opened_by_its_path(self) -> None:
        self.build_host()
        (self.folder / "link.so").symlink_to(self.server / "libjvm.so")
        for path in [f"{self.jdk.name}/lib/server/libjvm.so", "./link.so"]:
            self.assertEqual(self.output(self.run_command("./host", path, env={"JAVA_HOME": str(BASE)})), self.expected)

    def test_linked(self) -> None:
        for linked_against in [self.server, BASE / "lib/server"]:
            self.build_host("-DLINKED", f"-L{linked_against}", "-ljvm", f"-Wl,-rpath,{self.server}")
            self.assertEqual(self.output(self.run_command("./host")), self.expected)

    def test_linked_with_a_runpath_to_hotspot(self) -> None:
        self.build_host("-DLINKED", f"-L{BASE}/lib/server", "-ljvm", f"-Wl,--enable-new-dtags,-rpath,{BASE}/lib/server")
        result = self.run_command("./host", env={"LD_LIBRARY_PATH": str(self.server)})
        self.assertEqual(self.output(result), self.expected)

    def test_opened_in_a_process_that_has_demi_already(self) -> None:
        result = self.tool("java", NATIVE_ACCESS, "-cp", "classes", "-Djava.library.path=classes", "Who")
        self.assertEqual(self.output(result), self.expected)
        build = Path(demi_path()).resolve().parent
        self.build_host("-DLINKED", f"-L{build}", "-ldemi", f"-Wl,-rpath,{build}")
        self.assertEqual(self.output(self.run_command("./host", env={"JAVA_HOME": str(self.jdk)})), self.expected)

    def test_without_the_library_behind_it(self) -> None:
        self.build_host()
        next(self.server.glob("libdemi.so*")).unlink()
        result = self.run_command("./host", str(self.server / "libjvm.so"))
        self.assertEqual(result.status, 3)
        self.assertRegex(result.stderr, "could not load Demi: .*libdemi.so.*No such file")
