"""Signals, and the standard streams as pipes."""

import fcntl
import signal
import subprocess
import threading
import unittest
from typing import IO

from harness.launcher import RELEASE, SECONDS, LauncherTest
from harness.process import demi_path

PROGRAMS = """
import java.io.*;
import java.nio.channels.FileChannel;

public class Waits {
    public static void main(String[] args) throws Exception {
        Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println("hook")));
        System.out.println("ready");
        System.out.println(System.in.read());
    }
}

class SpinsVirtually {
    public static void main(String[] args) throws Exception {
        Runnable spin = () -> {
            for (System.out.println("ready");;) Thread.onSpinWait();
        };
        Thread.class.getMethod("startVirtualThread", Runnable.class).invoke(null, spin);
        System.in.read();
    }
}

class Floods {
    public static void main(String[] args) {
        while (!System.out.checkError()) System.out.println("line");
        System.exit(7);
    }
}

class Locks {
    public static void main(String[] args) throws Exception {
        FileChannel channel = new RandomAccessFile("locked", "rw").getChannel();
        System.out.println(channel.tryLock());
        System.out.println(channel.lock().isValid());
    }
}
"""


class Process(LauncherTest):
    def start(self, *arguments: str) -> tuple["subprocess.Popen[str]", IO[str]]:
        self.compile("Waits", PROGRAMS)
        pipe = subprocess.PIPE
        # A shell starts background jobs, such as these tests, with Ctrl-C ignored.
        command = ["env", "--default-signal", demi_path(), *arguments]
        child = subprocess.Popen(command, cwd=self.folder, stdin=pipe, stdout=pipe, text=True)
        self.enterContext(child)
        watchdog = threading.Timer(SECONDS, child.kill)
        watchdog.start()
        self.addCleanup(watchdog.cancel)
        self.addCleanup(child.kill)
        assert child.stdout is not None
        return child, child.stdout

    def test_signals_run_the_shutdown_hooks(self) -> None:
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            with self.subTest(number):
                child, output = self.start("Waits")
                self.assertEqual(output.readline(), "ready\n")
                child.send_signal(number)
                self.assertEqual((output.read(), child.wait()), ("hook\n", 128 + number))

    def test_other_signals_have_their_default_effect(self) -> None:
        for options, number in [("-Xrs", signal.SIGTERM), ("-Xint", signal.SIGUSR1)]:
            child, output = self.start(options, "Waits")
            output.readline()
            child.send_signal(number)
            self.assertEqual((output.read(), child.wait()), ("", -number))

    def test_quit_prints_the_stacks_and_goes_on(self) -> None:
        child, output = self.start("Waits")
        output.readline()
        child.send_signal(signal.SIGQUIT)
        dump = ""
        while "CodeCache:" not in dump and (line := output.readline()):
            dump += line
        self.assertRegex(dump, r'"main" #\d prio=5\n.*RUNNABLE\n(\tat .*\n)*\tat \S*Waits.main\(Waits.java')
        assert child.stdin is not None
        child.stdin.close()
        self.assertTrue(output.read().endswith("-1\nhook\n"))

    @unittest.skipIf(RELEASE < 21, "there are no virtual threads")
    def test_quit_shows_a_mounted_virtual_thread(self) -> None:
        child, output = self.start("SpinsVirtually")
        output.readline()
        child.send_signal(signal.SIGQUIT)
        dump = ""
        while "CodeCache:" not in dump and (line := output.readline()):
            dump += line
        self.assertRegex(dump, r"Mounted virtual thread #\d+\n(\tat .*\n)*\tat \S*SpinsVirtually.lambda")

    def test_a_broken_pipe_is_an_exception(self) -> None:
        child, output = self.start("Floods")
        output.close()
        self.assertEqual(child.wait(), 7)

    def test_a_lock_waits_for_another_process(self) -> None:
        with open(self.folder / "locked", "w") as file:
            fcntl.lockf(file, fcntl.LOCK_EX)
            _, output = self.start("Locks")
            self.assertEqual(output.readline(), "null\n")
        self.assertEqual(output.read(), "true\n")
