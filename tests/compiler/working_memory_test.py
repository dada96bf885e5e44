"""Methods that are built to make the compiler and the collector's frame maps work hard take bounded memory."""

import re
from itertools import product

from harness.launcher import LauncherTest

# What docs/compiler.md promises of one compilation.
MOST_MEGABYTES = {"-XX:-LimitNativeMemory": 100, "-XX:+LimitNativeMemory": 32}
PROGRAM = """
.class public Big
.field static sink Ljava/lang/Object;
.field static number I
.method public static main([Ljava/lang/String;)V
    bipush 120|istore_1
  Again:
    iload_1|bipush 64|newarray int|invokestatic Big/run(I[I)V
    iinc 1 -1|iload_1|ifgt Again
    new java/io/FileInputStream|dup|ldc "/proc/self/status"
    invokespecial java/io/FileInputStream/<init>(Ljava/lang/String;)V
    getstatic java/lang/System/out Ljava/io/PrintStream;
    invokevirtual java/io/InputStream/transferTo(Ljava/io/OutputStream;)J
    return
.end method
.method static allocate(I)V
    ALLOCATIONS|return
.end method
.method static run(I[I)V
    BODY|return
.end method
"""
CALL = "invokestatic java/lang/Thread/interrupted()Z|pop|"


def repeated(text: str, times: int) -> str:
    return "".join(text.replace("#", str(i)).replace("@", str(i + 2)) for i in range(times))


def keeping_live(count: int, body: str) -> str:
    return (repeated("iinc 0 1|iload_0|istore @|", count) + body
            + "iconst_0|" + repeated("iload @|iadd|", count) + "putstatic Big/number I|")


class WorkingMemory(LauncherTest):
    def peak(self, body: str, *options: str) -> tuple[int, str]:
        allocations = repeated("iinc 0 1|iconst_0|newarray int|putstatic Big/sink Ljava/lang/Object;|", 20)
        self.write("Big.j", PROGRAM.replace("BODY", body).replace("ALLOCATIONS", allocations).replace("|", "\n"))
        result = self.demi("-Xmx32m", "-Xmn2m", *options, "Big.j")
        self.assertEqual(result.status, 0, result.stderr)
        return int(re.findall(r"VmHWM:\s*(\d+)", result.stdout)[0]) // 1024, result.stdout

    def check(self, body: str) -> None:
        interpreted, _ = self.peak(body, "-Xint")
        for level, limit in product(("-XX:TieredStopAtLevel=3", "-XX:-TieredCompilation"), MOST_MEGABYTES):
            compiled, log = self.peak(body, level, limit, "-Xbatch", "-XX:CompileThresholdScaling=0.002",
                                      "-XX:CompileCommand=compileonly,Big::run", "-XX:+PrintCompilation")
            self.assertIn("Big::run", log)
            self.assertLess(compiled - interpreted, MOST_MEGABYTES[limit], f"{level} {limit}")

    def test_values_live_across_calls(self) -> None:
        self.check(keeping_live(200, CALL * 15000))
        self.check(keeping_live(60, CALL * 15000))

    def test_values_live_across_branches(self) -> None:
        branch = "getstatic Big/number I|ifeq Next#|Next#:|"
        self.check(keeping_live(400, repeated(branch, 4900)))
        self.check(keeping_live(32, repeated(branch, 10000)))

    def test_values_live_in_a_caller(self) -> None:
        self.check(keeping_live(1800, "iload_0|invokestatic Big/allocate(I)V|" * 450))

    def test_blocks_under_handlers(self) -> None:
        self.check(repeated(".catch java/lang/Error from Start to End using Handler#|", 2000) + "Start:|"
                   + repeated("aload_1|arraylength|ifeq Next#|Next#:|", 10000) + "End:|return|"
                   + repeated("Handler#:|athrow|", 2000))

    def test_loops(self) -> None:
        self.check(repeated("iconst_0|istore_2|Loop#:|iload_2|aload_1|arraylength|if_icmpge Done#|"
                            "aload_1|iload_2|iload_0|iastore|iinc 2 1|goto Loop#|Done#:|", 3400))

    def test_nested_arrays(self) -> None:
        self.check("iload_0|iconst_1|iand|dup|dup|multianewarray [[[I 3|putstatic Big/sink Ljava/lang/Object;|" * 5000)

    def test_frames_at_thousands_of_places(self) -> None:
        """A collection finds a frame at each call, far more than the method keeps maps for."""
        cases = "".join(f"case {i}: return held[0] + descend(n + 1) - held[0];" for i in range(3000))
        self.compile("Sites", """
            public class Sites {
                static int descend(int n) {
                    int[] held = {n};
                    switch (n) { CASES }
                    for (int i = 0; i < 3; i++) System.gc();
                    return n;
                }
                public static void main(String[] args) { System.out.println(descend(0) + descend(0)); }
            }""".replace("CASES", cases))
        self.assertEqual(self.demi("-Xint", "Sites").stdout, "6000\n")
