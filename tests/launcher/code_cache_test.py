import html
import json
import os
import re
import struct
from typing import Any

from harness.launcher import LauncherTest

UNLOCK = "-XX:+UnlockDiagnosticVMOptions"
HOSTILE = "x</script><img src=x>\"'&\\\u00e9"

# Runs Work under the name in its argument, if it has one.
MAIN = """
import java.io.*;
import java.nio.charset.StandardCharsets;

public class Main extends ClassLoader {
    public static void main(String[] args) throws Exception {
        byte[] file = Main.class.getResourceAsStream("Work.class").readAllBytes();
        if (args.length > 0) {
            ByteArrayOutputStream name = new ByteArrayOutputStream();
            new DataOutputStream(name).writeUTF(java.net.URLDecoder.decode(args[0], "UTF-8"));
            file = new String(file, StandardCharsets.ISO_8859_1)
                .replace("\\0\\4Work", name.toString(StandardCharsets.ISO_8859_1))
                .getBytes(StandardCharsets.ISO_8859_1);
        }
        var constructor = new Main().defineClass(null, file, 0, file.length).getDeclaredConstructor();
        constructor.setAccessible(true);
        ((Runnable) constructor.newInstance()).run();
    }
}

class Work implements Runnable {
    static final Object LOCK = new Object();
    static Object kept;

    static int leaf(int x) { return x < 0 ? -x : x + 1; }

    static int outer(int x) {
        synchronized (LOCK) { kept = new int[100]; }
        return leaf(x);
    }

    public void run() {
        int sum = 0;
        for (int i = 0; i < 20000; i++) sum += outer(i == 9000 ? -1 : i);
        System.out.println(sum);
    }
}
"""

# Appended to the page. It does what a reader would, and leaves what they would see in the title.
READER = """<script>
const texts = (selector) => [...document.querySelectorAll(selector)].map((node) => node.textContent);
const click = (selector, text) =>
  [...document.querySelectorAll(selector)].find((node) => node.textContent.includes(text)).click();
const seen = {images: document.images.length, all: texts('#table tbody tr').length};
click('#deoptimized button', 'outer');
click('th', 'Id');
seen.methods = texts('#table td:nth-child(2)');
seen.states = texts('#table td:nth-child(4)');
click('#table td', 'uncommon trap');
seen.details = texts('#details p');
click('label', 'Live only');
seen.live = texts('#table td:nth-child(4)');
click('label', 'Group by package');
seen.groups = texts('#table td:nth-child(2)');
seen.tooltips = ['#heaps canvas', '#timeline', '#census', '#copy-time'].map((selector) => {
  const canvas = document.querySelector(selector);
  const {left, right, top} = canvas.getBoundingClientRect();
  const clientX = selector === '#heaps canvas' ? left + 2 : right - 3;
  canvas.dispatchEvent(new MouseEvent('mousemove', {clientX, clientY: top + 2}));
  return texts('#tooltip')[0];
});
document.title = JSON.stringify(seen);
</script>"""


class CodeCache(LauncherTest):
    def setUp(self) -> None:
        super().setUp()
        self.compile("Main", MAIN)

    def output(self, *options: str, name: str | None = None) -> str:
        arguments = [] if name is None else ["".join(f"%{byte:02x}" for byte in name.encode())]
        result = self.demi(UNLOCK, "-Xbatch", "-Xmn2m", *options, "Main", *arguments)
        self.assertEqual((result.status, result.stderr), (0, ""))
        return result.stdout

    def report(self, *options: str, name: str | None = None) -> tuple[str, Any]:
        output = self.output("-XX:CodeCacheReport=r.json", *options, name=name)
        return output, json.loads((self.folder / "r.json").read_text(encoding="ascii"))

    def test_the_printed_figures_add_up_and_are_the_reports(self) -> None:
        output, report = self.report("-XX:+PrintCodeCache", "-XX:+Verbose")
        for heap in report["heaps"]:
            blocks = [block for block in report["blocks"] if 0 <= block["start"] - heap["start"] < heap["size"]]
            self.assertEqual(sum(block["size"] for block in blocks), heap["used"])
            self.assertIn(f"'{heap['name']}': size={heap['size'] >> 10}Kb used={heap['used'] >> 10}Kb", output)
        self.assertIn("interpreter entry", [symbol["name"] for symbol in report["blocks"][0]["symbols"]])
        self.assertIn(f" total_blobs={len(report['blocks'])},", output)
        self.assertEqual(sum(map(int, re.findall(r"^ #(\d+) ", output, re.M))), len(report["blocks"]))

        live = [code for code in report["compilations"]
                if code["outcome"] == "installed" and "retiredMs" not in code]
        rows = re.findall(r"^ #(\d+) live = (\d+)K", output, re.M)
        self.assertEqual(len(rows), 5)
        for level, row in enumerate(rows):
            sizes = [sum(code["sections"].values()) for code in live if code["level"] == level]
            self.assertEqual(row, (str(len(sizes)), str(sum(sizes) >> 10)))
        stored = sum(code["sections"]["data"] + code["sections"]["pcs"] for code in live)
        streams = [stream for stream in report["streams"] if stream["name"] != "lineTables"]
        saved = sum(stream["plain"] - stream["stored"] for stream in streams)
        self.assertIn(f"Debug info: plain={stored + saved} stored={stored} ", output)

    def test_zero_runs_can_be_turned_off(self) -> None:
        options = ("-XX:+PrintCodeCache", "-XX:+Verbose")
        self.assertRegex(self.output(*options, "-XX:-UseZeroRuns"), r"plain=(\d+) stored=\1 ")
        self.assertNotRegex(self.output(*options), r"plain=(\d+) stored=\1 ")

    def test_the_report_has_each_methods_history(self) -> None:
        report = self.report(name=HOSTILE)[1]
        history = [code for code in report["compilations"] if code["method"] == "outer"]
        self.assertEqual({code["class"] for code in history}, {HOSTILE.replace("/", ".")})
        self.assertEqual([(code["level"], code.get("reason")) for code in history],
                         [(3, "not used"), (4, "uncommon trap"), (3, "not used"), (4, None)])
        self.assertEqual([(site["cause"], site["count"]) for site in history[1]["deoptimizations"]],
                         [("unreached", 1)])
        self.assertTrue(any("::leaf" in call["callee"] and call["inlined"] for call in history[1]["inlining"]))
        young = [pause for pause in report["pauses"] if not pause["full"]]
        self.assertGreater(len(young), 1)
        self.assertEqual([sum(pause["census"]) for pause in young], [pause["copied"] for pause in young])

    def test_the_page_can_be_browsed_and_shows_names_as_text(self) -> None:
        self.output("-XX:CodeCacheReport=r.html", "-XX:CompileCommand=compileonly,*img*::*", name=HOSTILE)
        markup = (self.folder / "r.html").read_text(encoding="ascii")
        self.assertNotRegex(markup, r"https?:|<link|<script src")
        page = self.write("read.html", markup + READER)
        # Chromium refuses to start as root with its sandbox on.
        as_root = ["--no-sandbox"] if os.geteuid() == 0 else []
        result = self.run_command("chromium", "--headless", *as_root, "--disable-background-networking",
                                  f"--user-data-dir={self.folder}/profile", "--dump-dom", page.as_uri())
        [title] = re.findall(r"<title>(\{.*)</title>", result.stdout)
        seen = json.loads(html.unescape(title))

        self.assertEqual(seen["images"], 0)
        self.assertGreater(seen["all"], 4)
        self.assertEqual(seen["methods"], [HOSTILE.split("/")[1] + "::outer"] * 4)
        self.assertEqual(seen["states"], ["not used", "uncommon trap", "not used", "live"])
        self.assertRegex("\n".join(seen["details"]), r"(?s)^int outer\(int\)\n.*1 \u00d7 unreached in .*::leaf \(")
        self.assertEqual((seen["live"], seen["groups"]), (["live"], ["x< (1)"]))
        for tooltip, pattern in zip(seen["tooltips"], ["level [14]", "profiled nmethods: ", "Pause at", "predicted"]):
            self.assertRegex(tooltip, pattern)

    def test_compile_commands(self) -> None:
        def compiled(*commands: str) -> set[str]:
            output = self.output("-XX:+PrintCompilation", *(f"-XX:CompileCommand={line}" for line in commands))
            return set(re.findall(r"\d {7}(\S+)", output))

        self.assertEqual(compiled("compileonly,Work::*", "exclude Work.ru*", "quiet"),
                         {"Work::leaf", "Work::outer"})
        self.assertEqual(compiled("compileonly,*ork::*ea*(I)I", "compileonly,Work::outer(J)"), {"Work::leaf"})
        for pattern in ("java/lang/String.charAt", "java/lang/String,charAt", "java.lang.String charAt (I)C"):
            self.assertEqual(compiled(f"compileonly,{pattern}"), {"java.lang.String::charAt"})
        self.assertRegex(self.output("-XX:+PrintInlining"), r"@ \d+   Work::leaf \(\d+ bytes\)   (?!failed)")
        self.assertRegex(self.output("-XX:+PrintInlining", "-XX:CompileCommand=dontinline,Work::leaf"),
                         r"Work::leaf \(\d+ bytes\)   failed to inline: .*CompileCommand")

    def test_listings(self) -> None:
        assembly = self.output("-XX:CompileCommand=print,Work::outer")
        self.assertEqual(set(re.findall(r"Compiled method \d+ at level \d: (\S+)", assembly)), {"Work::outer"})
        for pattern in [r"\+0x\w+ +ret", "; a java.lang.Object", "; runtime MonitorEnter", r"; oop map \{\w",
                        r"; trap unreached, invalidate\n *; at Work::leaf @ \d+ \w+ \(line \d+\).*\n"
                        r" *; in Work::outer"]:
            self.assertRegex(assembly, pattern)
        contents = self.output("-XX:+PrintNMethods", "-XX:CompileCommand=compileonly,Work::outer")
        for pattern in [r"Blob 'stubs'", r"stub \+0x\w+: uncommon trap, \d+ bytes", r"  pcs +\[0x",
                        r"oop#\d: Work.class", r"at Work::outer .*: locals \{"]:
            self.assertRegex(contents, pattern)

    def test_the_jitdump_is_a_chain_of_records_that_name_the_code(self) -> None:
        self.output("-XX:PerfJitDump=.")
        [path] = self.folder.glob("jit-*.dump")
        dump = path.read_bytes()
        magic, _, position = struct.unpack_from("<III", dump)
        self.assertEqual(magic, 0x4A695444)
        names = []
        extents = []
        tables = 0
        while position < len(dump):
            kind, size = struct.unpack_from("<II", dump, position)
            if kind == 4:
                [tables] = struct.unpack_from("<Q", dump, position + 32)
            else:
                name, code = dump[position + 56:position + size].split(b"\0", 1)
                start, length = struct.unpack_from("<QQ", dump, position + 32)
                self.assertEqual(len(code), length)
                names.append(name)
                extents.append((start, start + (length + 7) // 8 * 8 + tables))
            position += size
        self.assertEqual(position, len(dump))
        self.assertLessEqual({b"Work::outer [level 4]", b"runtime call [stub]", b"call from C [stub]"}, set(names))
        # perf maps the unwinding tables after each routine, and loses them if the next one overlaps.
        extents.sort()
        self.assertEqual([first for first, second in zip(extents, extents[1:]) if first[1] > second[0]], [])

    def test_bad_options_are_refused_with_their_cause(self) -> None:
        for options, cause in [("-XX:CompileCommand=shout,A::b", "the commands are"),
                               ("-XX:CompileCommand=exclude", "a method pattern looks like"),
                               ("-XX:CompileCommand=exclude,A*B::c", "* may only begin or end"),
                               ("-XX:CodeCacheReport=r.txt", "ends in .json or .html"),
                               ("-XX:CodeCacheReport=nowhere/r.json", "nowhere/r.json: No such file"),
                               ("-XX:PerfJitDump=nowhere", "No such file"),
                               ("-XX:ReservedCodeCacheSize=1m -XX:ProfiledCodeHeapSize=2m", "heap sizes")]:
            with self.subTest(options):
                result = self.demi(UNLOCK, *options.split(), "Main")
                self.assertEqual(result.status, 1)
                self.assertIn(cause, result.stdout + result.stderr)
