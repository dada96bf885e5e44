"""ExitOnOutOfMemoryError and its relatives, and the heap dumps that they write."""

import gzip
import re
import signal
import struct
from collections.abc import Iterator
from typing import Any

from harness.launcher import LauncherTest

FILL = """
import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;

public class Fill {
    static class Base { long wide = -2; }
    static class Node extends Base { short small = 7; double real = 0.5; Object next; }
    static class Definer extends ClassLoader {
        Class<?> define(byte[] bytes) { return defineClass(null, bytes, 0, bytes.length); }
    }
    static Node first = new Node();

    static void fail(String how) throws Exception {
        switch (how) {
            case "heap" -> first.next = new long[1 << 28];
            case "limit" -> first.next = new long[Integer.MAX_VALUE];
            case "direct" -> ByteBuffer.allocateDirect(1 << 30);
            case "classes" -> {
                for (var kept = new java.util.ArrayList<Class<?>>(); ; ) {
                    kept.add(new Definer().define(Fill.class.getResourceAsStream("Fill.class").readAllBytes()));
                }
            }
            case "thrown" -> throw new OutOfMemoryError("by the program");
            default -> ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class).dumpHeap(how, true);
        }
    }

    public static void main(String[] args) throws Exception {
        Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println("hook")));
        int[] numbers = new int[100_000];
        numbers[99_999] = 42;
        first.next = new Object[] {null, numbers};
        for (String how : args) {
            try {
                fail(how);
            } catch (OutOfMemoryError | java.io.IOException e) {
                System.out.println("caught " + e.getClass());
            }
        }
    }
}
"""

# By HPROF's code for a type.
FORMATS = {2: "Q", 4: "?", 5: "H", 6: "f", 7: "d", 8: "b", 9: "h", 10: "i", 11: "q"}
# What follows the object in each kind of root.
ROOTS = {0xFF: "", 0x01: "Q", 0x02: "II", 0x03: "II", 0x05: "", 0x07: "", 0x08: "II"}


class Reader:
    def __init__(self, data: bytes) -> None:
        self.data, self.at = data, 0

    def take(self, layout: str) -> tuple[Any, ...]:
        values = struct.unpack_from(">" + layout, self.data, self.at)
        self.at += struct.calcsize(">" + layout)
        return values

    def tags(self) -> Iterator[int]:
        while self.at < len(self.data):
            yield self.take("B")[0]


class Hprof:
    """Reads all of a dump, and fails on a length that is wrong."""

    def __init__(self, data: bytes) -> None:
        self.texts: dict[int, str] = {}
        self.class_ids: dict[str, int] = {}
        self.methods: list[str] = []
        self.roots: list[int] = []
        self.classes: dict[int, tuple[int, dict[str, Any], list[tuple[str, int]]]] = {}
        self.instances: dict[int, tuple[int, bytes]] = {}
        self.arrays: dict[int, tuple[int, tuple[Any, ...]]] = {}
        file = Reader(data)
        assert file.take("19sIQ")[:2] == (b"JAVA PROFILE 1.0.2\0", 8)
        for tag in file.tags():
            body = Reader(file.take(f"{file.take('II')[1]}s")[0])
            if tag == 0x01:
                self.texts[body.take("Q")[0]] = body.data[8:].decode(errors="replace")
            elif tag == 0x02:
                _, class_id, _, name = body.take("IQIQ")
                self.class_ids[self.texts[name]] = class_id
            elif tag == 0x04:
                self.methods.append(self.texts[body.take("QQ")[1]])
            elif tag == 0x1C:
                for item in body.tags():
                    self.read_item(item, body)
        assert tag == 0x2C

    def read_item(self, item: int, body: Reader) -> None:
        if item in ROOTS:
            self.roots.append(body.take("Q" + ROOTS[item])[0])
            return
        object_id, _ = body.take("QI")
        if item == 0x20:
            superclass = body.take("6QIH")[0]
            statics = {}
            for _ in range(body.take("H")[0]):
                name, kind = body.take("QB")
                statics[self.texts[name]] = body.take(FORMATS[kind])[0]
            fields = [body.take("QB") for _ in range(body.take("H")[0])]
            self.classes[object_id] = (superclass, statics, [(self.texts[name], kind) for name, kind in fields])
        elif item == 0x21:
            class_id, length = body.take("QI")
            self.instances[object_id] = (class_id, body.take(f"{length}s")[0])
        else:
            length, kind = body.take("IB") if item == 0x23 else (body.take("IQ")[0], 2)
            self.arrays[object_id] = (kind, body.take(f"{length}{FORMATS[kind]}"))

    def fields(self, object_id: int) -> list[tuple[str, int, Any]]:
        class_id, data = self.instances[object_id]
        values, found = Reader(data), []
        while class_id:
            class_id, _, fields = self.classes[class_id]
            found += [(name, kind, values.take(FORMATS[kind])[0]) for name, kind in fields]
        assert values.at == len(data)
        return found


class OutOfMemory(LauncherTest):
    def setUp(self) -> None:
        super().setUp()
        self.compile("Fill", FILL)

    def check_dump(self, data: bytes) -> Hprof:
        dump = Hprof(data)
        node = {name: value for name, _, value in dump.fields(dump.classes[dump.class_ids["Fill"]][1]["first"])}
        nothing, numbers = dump.arrays[node.pop("next")][1]
        self.assertEqual(node, {"small": 7, "real": 0.5, "wide": -2})
        self.assertEqual((nothing, dump.arrays[numbers]), (0, (10, (0,) * 99_999 + (42,))))
        self.assertIn("fail", dump.methods)
        return dump

    def test_exit_follows_the_same_errors(self) -> None:
        for how, status in [("heap", 3), ("limit", 3), ("classes", 3), ("direct", 0), ("thrown", 0)]:
            with self.subTest(how):
                limits = ("-Xmx32m", "-XX:MaxMetaspaceSize=16m")
                result = self.same_as_hotspot(*limits, "-XX:+ExitOnOutOfMemoryError", "Fill", how)
                self.assertEqual(result.status, status)

    def test_epsilon_exits_by_default(self) -> None:
        self.compile("Churn", """class Churn {
            static Object last;
            public static void main(String[] args) {
                var weak = new java.lang.ref.WeakReference<>(new Object());
                System.gc();
                for (int i = 0; i < 24_000; i++) last = new byte[1000];
                System.out.println(weak.get() != null);
                for (int i = 0; i < 24_000; i++) last = new byte[1000];
            }}""")
        options = "-Xmx32m -Xlog:disable -XX:+UnlockExperimentalVMOptions -XX:+UseEpsilonGC Churn"
        result = self.same_as_hotspot(*options.split())
        self.assertEqual((result.status, result.stdout.split()[0]), (3, "true"))

    def test_crash_aborts(self) -> None:
        result = self.demi("-Xmx32m", "-XX:+CrashOnOutOfMemoryError", "Fill", "heap")
        self.assertEqual(result.stdout, "Aborting due to java.lang.OutOfMemoryError: Java heap space\n")
        self.assertEqual(result.status, -signal.SIGABRT)

    def test_commands_run_once(self) -> None:
        commands = ["-XX:OnOutOfMemoryError=echo 100%%; echo b", "-XX:OnOutOfMemoryError=echo c"]
        self.same_as_hotspot("-Xmx32m", *commands, "Fill", "heap", "heap")

    def test_commands_get_the_process_id_and_clean_signals(self) -> None:
        command = "echo $PPID=%p; exec grep ^Sig[BI] /proc/self/status"
        output = self.demi("-Xmx32m", f"-XX:OnOutOfMemoryError={command}", "Fill", "heap").stdout
        self.assertRegex(output, r"(?m)^(\d+)=\1$")
        # The C library keeps signals 32 and 33 for itself.
        masks = [int(mask, 16) & 0x7FFFFFFF for mask in re.findall(r"(?m)^Sig\w+:\s+(\w+)$", output)]
        self.assertEqual(masks, [0, 0])

    def test_the_reader_understands_hotspots_dump(self) -> None:
        self.hotspot("-Xmx32m", "Fill", "theirs.hprof")
        self.check_dump((self.folder / "theirs.hprof").read_bytes())

    def test_a_dump_has_all_that_it_refers_to(self) -> None:
        (self.folder / "dumps").mkdir()
        options = "-Xmx32m -XX:+HeapDumpOnOutOfMemoryError -XX:HeapDumpPath=dumps Fill heap heap"
        result = self.demi(*options.split())
        (path,) = self.folder.glob("dumps/java_pid*.hprof*")
        self.assertRegex(result.stdout, f"^java.lang.OutOfMemoryError: Java heap space\nDumping heap to dumps/"
                         f"{path.name} ...\nHeap dump file created .{path.stat().st_size} bytes.*\ncaught.*\ncaught")
        self.assertEqual(path.stat().st_mode & 0o777, 0o600)
        dump = self.check_dump(path.read_bytes())
        wanted = {*dump.roots, *dump.class_ids.values()}
        wanted |= {value for one in dump.instances for _, kind, value in dump.fields(one) if kind == 2}
        wanted |= {value for kind, values in dump.arrays.values() if kind == 2 for value in values}
        self.assertEqual(wanted - {0, *dump.classes, *dump.instances, *dump.arrays}, set())

    def test_a_compressed_dump_is_not_overwritten(self) -> None:
        options = ("-Xmx32m -XX:+UseG1GC -XX:+HeapDumpOnOutOfMemoryError -XX:HeapDumpPath=heap.gz"
                   " -XX:HeapDumpGzipLevel=1 -XX:+ExitOnOutOfMemoryError Fill heap").split()
        self.assertEqual(self.demi(*options).status, 3)
        self.assertIn("Unable to create heap.gz: File exists\nTerminating", self.demi(*options).stdout)
        self.check_dump(gzip.decompress((self.folder / "heap.gz").read_bytes()))

    def test_the_bean_dumps(self) -> None:
        result = self.demi("Fill", "ours.hprof", "ours.hprof")
        self.assertEqual(result.stdout, "caught class java.io.IOException\nhook\n")
        self.check_dump((self.folder / "ours.hprof").read_bytes())
