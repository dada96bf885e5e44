"""What JNI libraries and hosts expect of the process: its end, its allocator, its signals and its linker."""

import shutil
import signal
from collections.abc import Mapping, Sequence
from pathlib import Path

from harness.launcher import NATIVE_ACCESS, LauncherTest
from harness.process import WITHOUT_C2, Result, demi_path, jdk_tool, oracle

SOURCES = Path(__file__).resolve().parent.parent / "jni"
JDK = Path(jdk_tool("java")).resolve().parent.parent
HOTSPOT = JDK / "lib/server/libjvm.so"
WITH_LIBJVM = (f"-L{HOTSPOT.parent}", "-ljvm")


class NativeTest(LauncherTest):
    def build(self, source: str, output: str, *options: str) -> None:
        compiler = "g++" if source.endswith(".cpp") else "gcc"
        kind = ("-shared", "-fPIC") if output.endswith(".so") else ("-rdynamic", "-pthread")
        includes = (f"-I{JDK}/include", f"-I{JDK}/include/linux")
        result = self.run_command(
            compiler, "-Wall", "-Werror", *kind, *includes, str(SOURCES / source), *options, "-o", output
        )
        self.assertEqual((result.status, result.stderr), (0, ""))

    def compile_java(self, name: str) -> None:
        self.compile(name, (SOURCES / f"{name}.java").read_text(encoding="utf-8"))


class Launcher(NativeTest):
    def setUp(self) -> None:
        super().setUp()
        self.build("owner.cpp", "libowner.so")
        self.compile_java("Owner")

    def owner(self, vm: Sequence[str], arguments: Sequence[str], prefix: Sequence[str] = ()) -> Result:
        # A shell starts background jobs, such as these tests, with Ctrl-C ignored.
        return self.run_command("env", "--default-signal", *prefix, *vm, "-Djava.library.path=.", "Owner", *arguments)

    def as_on_hotspot(self, *arguments: str, prefix: Sequence[str] = (), options: Sequence[str] = ()) -> Result:
        theirs, ours = (self.owner([*vm, *options], arguments, prefix) for vm in (oracle(), [demi_path()]))
        self.assertEqual((ours.stdout, ours.status), (theirs.stdout, theirs.status), ours.stderr)
        return ours

    def test_every_way_out_runs_exit_processing_while_java_stands_still(self) -> None:
        for how, status in (("return", 0), ("exit", 3), ("halt", 4), ("throw", 1), ("signal", 143), ("thread", 5)):
            with self.subTest(how):
                result = self.owner([demi_path()], ["leave", how])
                self.assertEqual((result.stdout, result.status), ("buffered\natexit\n", status))
                self.assertEqual((self.folder / "unfinished").read_text(), "buffered in a file")

    def test_libraries_get_the_systems_allocators(self) -> None:
        self.assertEqual(self.as_on_hotspot("allocate").stdout, "misaligned 0\nbad_alloc\n")

    def test_children_inherit_only_what_the_launcher_did(self) -> None:
        for prefix in ((), ("--ignore-signal=HUP", "--block-signal=USR1")):
            command = ("env", "--default-signal", *prefix, "grep", "-E", "^Sig(Blk|Ign)", "/proc/self/status")
            masks = self.run_command(*command).stdout
            self.assertEqual(self.owner([demi_path()], ["children"], prefix).stdout, masks + "15 15\n13 13\n2 2\n")

    def test_a_librarys_own_handlers_run(self) -> None:
        self.assertEqual(self.as_on_hotspot("own").stdout, "true\n")

    def test_every_accepted_signal_is_delivered(self) -> None:
        accepted = ("HUP INT TRAP ABRT BUS USR1 PIPE ALRM TERM STKFLT CHLD CLD CONT TSTP TTIN TTOU URG XCPU XFSZ "
                    "VTALRM PROF WINCH IO POLL PWR SYS").split()
        refused = "QUIT ILL FPE KILL SEGV STOP IOT RTMIN".split()
        self.assertEqual(self.as_on_hotspot("handle", *accepted, *refused).stdout.count("handled"), 2 * len(accepted))

    def test_a_signal_that_the_parent_blocked_is_delivered(self) -> None:
        result = self.owner([demi_path()], ["handle", "TERM", "USR2"], ["--block-signal"])
        self.assertEqual(result.stdout.count("handled"), 4)

    def test_nohup_and_xrs(self) -> None:
        result = self.as_on_hotspot("handle", "HUP", prefix=["--ignore-signal=HUP"])
        self.assertEqual(result.stdout, "HUP was ignored\n")
        self.assertEqual(self.as_on_hotspot("handle", "HUP", "INT", "TERM", options=["-Xrs"]).stdout.count("used"), 3)

    def test_java_can_ignore_a_signal_and_restore_its_default(self) -> None:
        result = self.as_on_hotspot("ignore")
        self.assertEqual((result.stdout, result.status), ("was ignored\n", -signal.SIGALRM))

    def test_the_soft_limit_on_descriptors_is_raised(self) -> None:
        prefix = ("prlimit", "--nofile=64:512")
        self.assertEqual(self.as_on_hotspot("files", prefix=prefix).stdout, "200\n")
        self.assertEqual(self.as_on_hotspot("files", prefix=prefix, options=["-XX:-MaxFDLimit"]).stdout, "0\n")

    def test_signals_arrive_under_tight_limits(self) -> None:
        for limit in ("--stack=65536", "--as=600000000", "--data=200000000"):
            with self.subTest(limit):
                result = self.owner([demi_path()], ["handle", "TERM"], ["prlimit", limit])
                self.assertEqual((result.stdout.count("handled"), result.status), (2, 0), result.stderr)


class Hosts(NativeTest):
    def setUp(self) -> None:
        super().setUp()
        self.build("lasting_host.c", "host")
        self.compile_java("Linked")

    def host(self, library: Path, *arguments: str, env: Mapping[str, str] | None = None) -> Result:
        return self.run_command("./host", str(library), *arguments, env={"CLASSPATH": ".", **(env or {})})

    def on_demi(self, *arguments: str, env: Mapping[str, str] | None = None) -> Result:
        return self.host(Path(demi_path()).parent / "libdemi.so", *arguments, env=env)

    def as_on_hotspot(self, *arguments: str, env: Mapping[str, str] | None = None) -> Result:
        ours, theirs = self.on_demi(*arguments, env=env), self.host(HOTSPOT, *arguments, WITHOUT_C2, env=env)
        self.assertEqual((ours.stdout, ours.status), (theirs.stdout, theirs.status), ours.stderr)
        return ours

    def test_an_env_lasts_through_the_hosts_clean_up(self) -> None:
        for scene in ("key", "second-round", "attach-in-key", "atexit"):
            with self.subTest(scene):
                self.assertIn("0 1 3\ndetached 0\n", self.as_on_hotspot(scene).stdout)

    def test_a_thread_that_ends_attached_is_detached(self) -> None:
        self.assertEqual(self.on_demi("never-detach").stdout, "0\n0 1 3\n0\ndestroyed 0\n")

    def test_daemons_neither_hold_up_nor_crash_a_destroy(self) -> None:
        for scene in ("daemons", "stuck"):
            with self.subTest(scene):
                self.assertEqual(self.as_on_hotspot(scene).stdout, "destroyed 0\n")

    def test_dropped_results_are_not_kept(self) -> None:
        self.assertEqual(self.on_demi("drop", "-Xmx32m").stdout, "threw 0\n")

    def test_a_finished_vm_throws_errors_even_with_a_full_heap(self) -> None:
        self.assertEqual(self.on_demi("full").stdout, "is an error 1\n")

    def test_objects_of_the_wrong_kind_are_exceptions(self) -> None:
        self.assertRegex(self.on_demi("wrong").stderr, r"^(.*ClassCastException.*\n){3}.*IllegalArgumentException.*\n$")

    def test_a_statically_linked_library(self) -> None:
        self.assertRegex(self.as_on_hotspot("static").stdout, "^loaded\n42\nunsupported JNI version.*\nunloaded\n$")

    def test_a_library_finds_its_vm(self) -> None:
        for options in ((), WITH_LIBJVM, (*WITH_LIBJVM, f"-Wl,-rpath,{HOTSPOT.parent}")):
            self.build("finder.c", "libfinder.so", *options)
            expected = self.hotspot("Linked", "libfinder.so").stdout
            self.assertIn("VMs 111", expected)
            for result in (self.demi(NATIVE_ACCESS, "Linked", "libfinder.so"), self.on_demi("finder", NATIVE_ACCESS)):
                self.assertEqual((result.stdout, result.stderr), (expected, "HotSpot false\n"), options)

    def test_a_library_may_use_the_helpers_in_libjava(self) -> None:
        source = self.write("helped.c", """
            void JNU_ThrowByName(void* env, const char* type, const char* message);
            int jio_snprintf(char* text, unsigned long size, const char* format, ...);
            void Java_Linked_countVms(void* env) {
              char text[8];
              jio_snprintf(text, sizeof text, "%d", jio_snprintf(text, sizeof text, "%s", "too long a text"));
              JNU_ThrowByName(env, "java/lang/Error", text);
            }""")
        self.build(str(source), "libfinder.so", f"-L{JDK}/lib", "-ljava", f"-Wl,-rpath,{JDK}/lib")
        for result in (self.hotspot("Linked", "libfinder.so"), self.demi("Linked", "libfinder.so"),
                       self.on_demi("finder")):
            self.assertIn("java.lang.Error: -1\n", result.stderr)

    def test_a_library_may_have_the_name_of_one_of_the_jdks(self) -> None:
        self.build("finder.c", "libfinder.so")
        for name in ("libnet.so", "libzip.so", "libjava.so", "libawt.so"):
            shutil.copy(self.folder / "libfinder.so", self.folder / name)
            self.assertIn("VMs 111", self.demi("Linked", name).stdout, name)

    def test_options_from_the_environment(self) -> None:
        env = {"JAVA_TOOL_OPTIONS": "-Dfirst='a #b' -Dsecond=weak", "_JAVA_OPTIONS": "-Dsecond=strong"}
        result = self.as_on_hotspot("strict", "-Dsecond=given", env=env)
        self.assertEqual(result.stdout, "a #b strong\n")
        self.assertEqual(result.stderr.splitlines(), [f"Picked up {name}: {value}" for name, value in env.items()])
        self.assertEqual(self.as_on_hotspot("strict", "-Dfirst=given", env=env).stdout, "given strong\n")
        for bad in ("-Xnonsense", "-Dfirst='open"):
            self.assertEqual(self.as_on_hotspot("lenient", env={"JAVA_TOOL_OPTIONS": bad}).stdout, "refused\n")

    def test_unrecognized_options(self) -> None:
        for option in ("-Xnonsense", "-XX:+Nonsense", "_nonsense", "-nonsense", "--nonsense=1"):
            with self.subTest(option):
                self.assertEqual(self.as_on_hotspot("strict", option).stdout, "refused\n")
                self.assertEqual(self.as_on_hotspot("lenient", option).stdout, "null null\n")
        self.assertEqual(self.as_on_hotspot("lenient", "-Xmxmuch").stdout, "refused\n")

    def test_hooks(self) -> None:
        self.assertEqual(self.as_on_hotspot("exit").status, 7)
        self.assertIn("hook for errors: Unrecognized option", self.as_on_hotspot("print", "-Xnonsense").stdout)
        for output, stream in (("stdout", "output"), ("stderr", "errors")):
            result = self.on_demi("print", f"-Xlog:class+load:{output}")
            self.assertRegex(result.stdout, f"(?m)^hook for {stream}: .*java.lang.Object")
        result = self.on_demi("fatal")
        self.assertEqual(result.stdout, "hook for errors: FATAL ERROR in native method: on purpose\nabort hook\n")
        self.assertEqual(self.as_on_hotspot("strict", "--add-modules=absent").status, 9)
