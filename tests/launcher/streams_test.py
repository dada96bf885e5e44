"""Closing the standard streams, starting without them, and named pipes."""

import os
import subprocess
import threading

from harness.launcher import SECONDS, LauncherTest
from harness.process import demi_path

PROGRAMS = """
import java.io.*;
import java.nio.channels.*;
import java.nio.file.*;

public class Closes {
    public static void main(String[] args) throws Exception {
        System.in.close();
        System.out.close();
        System.err.close();
        Thread.sleep(Long.MAX_VALUE);
    }
}

class Opens {
    public static void main(String[] args) throws Exception {
        try (OutputStream file = new FileOutputStream("file"); InputStream in = new FileInputStream("Opens.class");
             Selector selector = Selector.open(); DirectoryStream<Path> folder = Files.newDirectoryStream(Path.of("."));
             WatchService watcher = FileSystems.getDefault().newWatchService()) {
            Pipe.open();
            System.out.println("stray");
            System.err.println("stray");
            for (int number = 0; number < 3; number++) {
                file.write(new File("/proc/self/fd/" + number).exists() ? 'y' : 'n');
            }
        }
    }
}

class Meets {
    public static void main(String[] args) throws Exception {
        try (InputStream in = new FileInputStream("requests"); OutputStream out = new FileOutputStream("answers")) {
            // On 21, transferTo would ask the pipe for its position.
            for (int next; (next = in.read()) >= 0; ) out.write(next);
        }
    }
}

class Decodes {
    public static void main(String[] args) {
        for (String text : new String[] {args[0], System.getProperty("odd"), System.getenv("ODD")}) {
            System.out.println(java.util.Arrays.toString(text.chars().toArray()));
        }
    }
}
"""


class Streams(LauncherTest):
    def setUp(self) -> None:
        super().setUp()
        self.compile("Closes", PROGRAMS)

    def start(self, main: str) -> "subprocess.Popen[bytes]":
        pipe = subprocess.PIPE
        child = subprocess.Popen([demi_path(), main], 0, cwd=self.folder, stdin=pipe, stdout=pipe, stderr=pipe)
        self.enterContext(child)
        watchdog = threading.Timer(SECONDS, child.kill)
        watchdog.start()
        self.addCleanup(watchdog.cancel)
        self.addCleanup(child.kill)
        return child

    def test_the_other_ends_see_the_streams_closed(self) -> None:
        child = self.start("Closes")
        assert child.stdin is not None and child.stdout is not None and child.stderr is not None
        self.assertEqual((child.stdout.read(), child.stderr.read()), (b"", b""))
        self.assertRaises(BrokenPipeError, child.stdin.write, b"x")
        self.assertIsNone(child.poll())

    def test_nothing_takes_the_place_of_a_closed_stream(self) -> None:
        options = ["-Xlog:gc:file=log", "-XX:CodeCacheReport=report.json"]
        result = self.run_command("sh", "-c", 'exec "$@" <&- >&- 2>&-', "sh", demi_path(), *options, "Opens")
        self.assertEqual((result.status, (self.folder / "file").read_text()), (0, "nnn"))

    def test_a_named_pipe_opens_once_its_other_end_does(self) -> None:
        for name in ("requests", "answers"):
            os.mkfifo(self.folder / name)
        child = self.start("Meets")
        # The program must get past its first opening with nothing written yet.
        with open(self.folder / "requests", "wb") as requests, open(self.folder / "answers", "rb") as answers:
            requests.write(b"hello")
            requests.close()
            self.assertEqual((answers.read(), child.wait()), (b"hello", 0))

    def test_arguments_are_decoded_strictly(self) -> None:
        odd = os.fsdecode(b"\xc0\xae\xc0\x80\xed\xa0\xbd\xed\xb8\x80\xf0\x9f\x98\x80\xe2\x82")
        self.same_as_hotspot(f"-Dodd={odd}", "Decodes", odd, env={"ODD": odd})
