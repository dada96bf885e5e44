"""The boot snapshot: when it is made and used, and that a program cannot tell."""

import os
from collections.abc import Mapping
from pathlib import Path

from harness.jdks import current_jdk
from harness.launcher import LauncherTest
from harness.process import demi_path

SURROUNDINGS = """
import java.io.*;
import java.lang.management.ManagementFactory;
import java.nio.*;
import java.nio.charset.Charset;
import java.nio.file.*;
import java.util.*;

public class Surroundings {
    public static void main(String[] args) throws Exception {
        // These count only if nothing has read them yet.
        System.setProperty("java.util.logging.SimpleFormatter.format", "%5$s%n");
        System.setProperty("java.util.concurrent.ForkJoinPool.common.parallelism", "5");
        System.setProperty("jdk.util.jar.version", "11");
        System.out.println(java.util.jar.JarFile.runtimeVersion());
        System.out.println(java.util.concurrent.ForkJoinPool.getCommonPoolParallelism());
        System.out.println(new TreeMap<>(System.getProperties()));
        System.out.println(List.of(new File("a").getAbsolutePath(), Path.of("a").toAbsolutePath(), Locale.getDefault(),
                                   Charset.defaultCharset(), TimeZone.getDefault().getID(), "\\u00e9",
                                   String.valueOf(System.getenv("MARK")), Files.readString(Path.of("mark")),
                                   new Thread().getId(), new Thread().getName(), Thread.currentThread()));
        System.out.println(new TreeSet<>(Thread.getAllStackTraces().keySet().stream().map(Thread::getName).toList()));
        System.out.println(ManagementFactory.getGarbageCollectorMXBeans().get(1).getCollectionCount());
        System.out.println(new String(System.in.readAllBytes()));
        try {
            System.out.println(ByteBuffer.allocateDirect(20 << 20));
        } catch (OutOfMemoryError refused) {
            System.out.println(refused);
        }
    }
}
"""


class BootSnapshot(LauncherTest):
    def setUp(self) -> None:
        super().setUp()
        self.kept = self.folder / "cache" / "demi"
        self.env = {"XDG_CACHE_HOME": str(self.kept.parent)}

    def log(self, *options: str, env: Mapping[str, str] | None = None) -> str:
        result = self.demi("-Xlog:cds:stdout:none", *options, "-version", env={**self.env, **(env or {})})
        self.assertEqual(result.status, 0, result.stderr)
        return result.stdout

    def file(self) -> Path:
        (file,) = self.kept.iterdir()
        return file

    def test_is_made_once_and_again_when_it_is_damaged(self) -> None:
        self.assertRegex(self.log(), rf"^Using the boot snapshot {self.kept}/boot-\w+-\w+\.snapshot")
        self.assertEqual((self.kept.stat().st_mode & 0o777, self.file().stat().st_mode & 0o777), (0o700, 0o600))
        made = self.file().stat().st_ino
        self.log()
        self.assertEqual(self.file().stat().st_ino, made)
        whole = self.file().read_bytes()
        for damaged in (whole[: len(whole) // 2], whole[:-9] + bytes([whole[-9] ^ 1]) + whole[-8:]):
            self.file().write_bytes(damaged)
            self.assertIn("Using the boot snapshot", self.log())
            self.assertNotEqual(self.file().read_bytes(), damaged)

    def test_is_not_used_where_others_may_write(self) -> None:
        self.log()
        self.file().chmod(0o666)
        self.assertIn("Using the boot snapshot", self.log())
        self.assertEqual(self.file().stat().st_mode & 0o777, 0o600)
        self.kept.chmod(0o775)
        self.assertEqual(self.log(), f"Not using the boot snapshot: another user could write to {self.kept}\n")

    def test_without_a_folder_the_boot_is_plain(self) -> None:
        self.assertIn("Not using", self.log(env={"XDG_CACHE_HOME": "", "HOME": str(self.folder / "missing")}))
        self.assertIn("Not using", self.log(env={"XDG_CACHE_HOME": "", "HOME": ""}))
        self.assertIn("Not using", self.log(env={"XDG_CACHE_HOME": str(self.write("file", ""))}))
        self.assertEqual([path.name for path in self.folder.iterdir()], ["file"])
        self.assertIn(f"{self.folder}/.cache/demi/", self.log(env={"XDG_CACHE_HOME": "", "HOME": str(self.folder)}))

    def test_the_folder_keeps_the_twelve_that_were_used_last(self) -> None:
        self.kept.mkdir(parents=True, mode=0o700)
        for age in range(20):
            os.utime(self.write(f"cache/demi/boot-{age}.snapshot", ""), (1e9 - age, 1e9 - age))
        self.write("cache/demi/notes", "")
        self.log()
        names = {path.name for path in self.kept.iterdir()}
        self.assertEqual(len(names), 13)
        self.assertLessEqual({"notes", "boot-0.snapshot", "boot-10.snapshot"}, names)

    def test_is_made_again_when_the_jdk_changes(self) -> None:
        home = self.folder / "jdk"
        (home / "lib").mkdir(parents=True)
        for entry in (current_jdk().home / "lib").iterdir():
            if entry.name != "modules":
                (home / "lib" / entry.name).symlink_to(entry)
        self.run_command("cp", str(current_jdk().home / "lib/modules"), "jdk/lib")
        self.log("-XX:JavaHome=jdk")
        before = self.file().read_bytes()[:200]
        os.utime(home / "lib/modules", (1e9, 1e9))
        self.assertIn("Using the boot snapshot", self.log("-XX:JavaHome=jdk"))
        self.assertNotEqual(self.file().read_bytes()[:200], before)

    def test_says_why_it_is_not_used(self) -> None:
        for option, reason in [
            ("-Xshare:off", "-Xshare:off was given"),
            ("--add-opens=java.base/java.lang=ALL-UNNAMED", "jdk.module.addopens.0 is set"),
            ("-Djava.security.manager=disallow", "java.security.manager is set"),
            ("-XX:AutoBoxCacheMax=1000", "java.lang.Integer.IntegerCache.high is set"),
            ("-Dline.separator=;", "line.separator is set"),
            ("-esa", "an option sets assertions in the JDK"),
            ("-ea:java.util...", "an option sets assertions in the JDK"),
            ("-Xmx4m", "the heap is too small"),
        ]:
            self.assertEqual(self.log(option), f"Not using the boot snapshot: {reason}\n")
        self.assertIn("Not using the snapshot's code: the flags say when to compile", self.log("-Xbatch"))
        self.assertIn("Using", self.log("-ea", "-Djava.awt.headless=true", "-Dfile.encoding=UTF-8", "-Dmy.name=1"))

    def test_immutable_sets_change_their_order(self) -> None:
        self.compile("Order", "public class Order { public static void main(String[] args) { "
                              "System.out.println(java.util.Set.of(1, 2, 3, 4, 5, 6, 7, 8, 9)); } }")
        self.assertGreater(len({self.demi("Order", env=self.env).stdout for _ in range(12)}), 1)

    def test_a_program_sees_what_a_plain_boot_shows_it(self) -> None:
        self.compile("Surroundings", SURROUNDINGS, "classes")
        self.write("mark", "here")
        self.write("other/mark", "there")
        self.log("-Dleft.over=1", env={"MARK": "of the first run", "TZ": "Asia/Tokyo"})
        runs: list[tuple[list[str], dict[str, str]]] = [
            ([], {}),
            (["-Xmx16m", "-XX:+UnlockDiagnosticVMOptions", "-XX:+RelocateSnapshot"], {"LC_ALL": "C", "MARK": "2"}),
            (["-Duser.language=tr", "-Duser.dir=" + str(self.folder), "-Dfile.encoding=UTF-8"], {"LC_ALL": "C"}),
            (["-XX:MaxDirectMemorySize=1m", "-Xint", "-XX:+UseConcurrentGC"], {"TZ": "Europe/Oslo"}),
        ]
        for options, env in runs:
            script = f'cd other && exec "$0" "$@" -cp {self.folder}/classes Surroundings'
            ours, plain = (
                self.run_command("sh", "-c", script, demi_path(), *options, *more, stdin="input", env=self.env | env)
                for more in (["-Xlog:cds:stderr"], ["-Xshare:off"])
            )
            self.assertIn("Using the boot snapshot", ours.stderr)
            self.assertEqual((ours.status, ours.stdout), (0, plain.stdout))
