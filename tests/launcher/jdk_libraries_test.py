"""The JDK's own JNI libraries, in the launcher and in hosts of several VMs."""

import re
import socket
from pathlib import Path

from harness.launcher import NATIVE_ACCESS, RELEASE, LauncherTest
from harness.process import ROOT, demi_path, jdk_tool

JDK = Path(jdk_tool("java")).resolve().parent.parent
# The font manager keeps a cache in the home folder, under a name that it looks up.
OPTIONS = ("-Duser.home=.", "-Djdk.net.hosts.file=/dev/null")


class Hosts(LauncherTest):
    def setUp(self) -> None:
        super().setUp()
        self.library = Path(demi_path()).parent / "libdemi.so"
        if b"libasan" in self.library.read_bytes():
            self.skipTest("the host is not built with the sanitizers")
        self.compile("Drawing", (ROOT / "tests/hosts/Drawing.java").read_text(encoding="utf-8"))
        includes = (f"-I{ROOT}/include", f"-I{JDK}/include", f"-I{JDK}/include/linux")
        built = self.run_command("gcc", "-Wall", "-Werror", "-pthread", *includes, f"{ROOT}/tests/hosts/drawing_host.c",
                                 str(self.library), f"-Wl,-rpath,{self.library.parent}", "-o", "host")
        self.assertEqual((built.status, built.stderr), (0, ""))

    def host(self, steps: str) -> str:
        result = self.run_command(str(self.folder / "host"), *steps.split())
        # Debian's headless JDK adds that to any HeadlessException.
        complaints = [line for line in result.stderr.splitlines() if not line.startswith("Please install the openjdk")]
        self.assertEqual((result.status, complaints), (0, []))
        return result.stdout

    def on_hotspot(self, method: str) -> str:
        result = self.hotspot(*OPTIONS, "-Djava.awt.headless=true", "Drawing", method)
        self.assertEqual((result.status, result.stderr), (0, ""))
        return result.stdout

    def test_without_grants(self) -> None:
        mapped = self.host("mapped")
        expected = self.on_hotspot("values")
        self.assertEqual(self.host("create-without-grants values"), expected)
        lines = self.host("create-without-grants refusals values mapped").splitlines()
        for line in lines[:6]:
            # The filters of 25 keep the cause to themselves.
            if RELEASE >= 25 and line.startswith("java.awt.image.ImagingOpException"):
                continue
            self.assertRegex(line, "^java.lang.UnsatisfiedLinkError: .* lacks the grant DEMI_GRANT_NATIVE_LIBRARIES$")
        libraries = re.compile(r"^mapped .*\.so\b.*", re.MULTILINE)
        self.assertEqual(set(libraries.findall("\n".join(lines))), set(libraries.findall(mapped)))

    def test_vms_in_turn_and_at_once(self) -> None:
        steps = ("create-without-files draw destroy  create-jni draw destroy  create draw  create-jni create together "
                 "destroy draw destroy draw")
        self.assertEqual(self.host(steps), self.on_hotspot("draw") * 14)

    def test_what_is_mapped(self) -> None:
        def of_jdk(steps: str) -> set[str]:
            return set(re.findall(rf"^mapped {re.escape(str(JDK))}/.*/lib(\w+)\.so$", self.host(steps), re.MULTILINE))

        self.assertEqual(of_jdk("create draw mapped") - {"freetype"},
                         {"java", "awt", "awt_headless", "fontmanager", "lcms", "javajpeg", "mlib_image"})
        self.assertEqual(of_jdk("create draw destroy create-jni draw destroy mapped"), set())

    def test_many_vms_leave_no_memory(self) -> None:
        once = "create draw destroy "
        output = self.host(f"{once * 3} allocated {once * 6} allocated")
        before, after = map(int, re.findall(r"allocated (\d+)", output))
        self.assertLess(after - before, 100)

    def test_vms_that_end_while_they_draw(self) -> None:
        late = " ".join(f"create deadline {millis} destroy" for millis in (5, 15, 30, 50, 80, 200))
        output = self.host(f"{late} create drawInBackground destroy create-jni drawInBackground destroy create draw")
        self.assertRegex(output, r"^drew -?\d+\n$")


class Launcher(LauncherTest):
    def setUp(self) -> None:
        super().setUp()
        self.compile("Services", (ROOT / "tests/jni/Services.java").read_text(encoding="utf-8"))

    def test_a_window_is_refused_whatever_is_asked_for(self) -> None:
        for options in ((), ("-Djava.awt.headless=false",)):
            result = self.demi(*OPTIONS, *options, "Services", "window", env={"DISPLAY": "nowhere"})
            self.assertEqual(result.stdout, "true true\ntrue\n")
            self.assertIn("Caused by: java.awt.HeadlessException", result.stderr)

    def test_services(self) -> None:
        # Bound, and not listening, so that there is no print server.
        server = self.enterContext(socket.socket())
        server.bind(("127.0.0.1", 0))
        env = {"CUPS_SERVER": f"127.0.0.1:{server.getsockname()[1]}", "PCSCLITE_CSOCK_NAME": f"{self.folder}/absent",
               "ALSA_CONFIG_PATH": str(self.write("alsa.conf", "")), "LC_ALL": "C.UTF-8"}
        options = (*OPTIONS, "-Djava.awt.headless=true", f"-Dhotspot={jdk_tool('java')}",
                   "--add-opens=java.rmi/sun.rmi.transport=ALL-UNNAMED",
                   "--add-exports=jdk.management.agent/jdk.internal.agent=ALL-UNNAMED")
        for method in ("printing", "sound", "security", "helpers", "collectionAge", "attach"):
            with self.subTest(method):
                self.assertEqual(self.same_as_hotspot(*options, "Services", method, env=env).status, 0)


class OtherBuilds(LauncherTest):
    """Small libraries under the real ones' names, built in the ways that other vendors might."""

    INDIRECT = """static int seven(void) { return 7; }
                  static void* choose(void) { return seven; }
                  %s int indirect(void) __attribute__((ifunc("choose")));
                  int value(void) { return indirect(); }"""
    THREAD_LOCAL = "__thread int seven = 7; int value(void) { return seven; }"

    def setUp(self) -> None:
        super().setUp()
        self.compile("Load", "class Load { public static void main(String[] a) { System.load(a[0]); } }")
        self.lib = self.folder / "jdk/lib"
        self.lib.mkdir(parents=True)
        for name in ("release", "conf", "lib/modules"):
            (self.lib.parent / name).symlink_to(JDK / name)

    def build(self, name: str, source: str, *options: str) -> None:
        built = self.run_command("gcc", "-shared", "-fPIC", str(self.write("source.c", source)), f"-L{self.lib}",
                                 "-Wl,--no-as-needed,-rpath,${ORIGIN}", *options, "-o", f"{self.lib}/lib{name}.so")
        self.assertEqual(built.status, 0, built.stderr)

    def load(self, source: str, *options: str) -> str:
        """What `value` returns in a library of the JDK, or why that was refused."""
        self.build("jaas", f"""#include <dlfcn.h>
                               #include <stdio.h>
                               {source}
                               int value(void);
                               void JNI_OnLoad(void) {{ dprintf(1, "%d", value()); }}""", *options)
        result = self.demi(f"-XX:JavaHome={self.lib.parent}", NATIVE_ACCESS, "Load", f"{self.lib}/libjaas.so")
        return result.stdout + result.stderr.partition("\n")[0].rpartition(".so: ")[2]

    def test_libraries_that_need_each_other(self) -> None:
        harfbuzz = "int base(void); int value(void) { return base() + 1; } int five(void) { return 5; }"
        self.build("harfbuzz", harfbuzz)
        self.build("freetype", "int five(void); int base(void) { return five() + 1; }", "-lharfbuzz")
        self.build("harfbuzz", harfbuzz, "-lfreetype")
        self.assertEqual(self.load("", "-lharfbuzz", "-lfreetype"), "7")

    def test_what_cannot_be_copied(self) -> None:
        refusal = "It has relocations that only the dynamic linker can do"
        for source in (self.INDIRECT % "static", self.INDIRECT % ""):
            self.assertEqual(self.load(source), refusal)
            self.build("freetype", source)
            self.assertEqual(self.load("", "-lfreetype"), "7")
        self.assertEqual(self.load('__asm__(".text; .balign 8; .quad value"); int value(void) { return 7; }'), refusal)
        self.build("harfbuzz", self.THREAD_LOCAL)
        self.assertEqual(self.load("", "-lharfbuzz"), "7")
        self.build("lcms2", self.THREAD_LOCAL)
        self.assertEqual(self.load("", "-llcms2"), "It has thread-local variables")

    def test_constructors_run_in_order(self) -> None:
        self.build("freetype", "int n; void first(void) { n = 2; }", "-Wl,-init,first")
        self.build("harfbuzz", "extern int n; __attribute__((constructor)) void second(void) { n *= 3; }", "-lfreetype")
        self.assertEqual(self.load("extern int n; int value(void) { return n + 1; }", "-lfreetype", "-lharfbuzz"), "7")

    def test_dlopen_looks_beside_the_library(self) -> None:
        self.build("beside", "int seven = 7;")
        source = """int value(void) {
                      void* library = dlopen("libbeside.so", RTLD_LAZY);
                      return library ? *(int*)dlsym(library, "seven") : 0;
                    }"""
        self.assertEqual(self.load(source), "7")

    def test_the_process_has_another_release_of_a_dependency(self) -> None:
        # The C library stands for the other release.
        script = self.write("versions", "OTHER { global: *; };")
        self.build("other", "int getpagesize(void) { return 7; }", f"-Wl,--version-script={script}")
        self.assertEqual(self.load("int getpagesize(void); int value(void) { return getpagesize(); }", "-lother"), "7")
