"""The JDK's own JNI libraries, in the launcher and in hosts of several VMs."""

import re
import socket
from pathlib import Path

from harness.launcher import LauncherTest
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
        self.assertEqual((result.status, result.stderr), (0, ""))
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
