"""Class files that are too many, too large or too broken to keep as programs."""

import glob
import os
from pathlib import Path

from harness.launcher import LauncherTest
from harness.process import demi_path, jdk_tool

LINK_ALL = """
import java.io.File;
import java.net.*;
import java.util.*;
import java.util.zip.*;

public class LinkAll {
    public static void main(String[] jars) throws Exception {
        List<URL> all = new ArrayList<>();
        for (String jar : jars) all.add(new File(jar).toURI().toURL());
        for (int i = 0; i < jars.length; i++) {
            List<URL> path = new ArrayList<>(all);
            path.add(0, all.get(i));
            var loader = new URLClassLoader(path.toArray(new URL[0]), ClassLoader.getPlatformClassLoader());
            try (loader; var zip = new ZipFile(jars[i])) {
                for (ZipEntry entry : Collections.list(zip.entries())) {
                    String name = entry.getName();
                    if (!name.endsWith(".class") || name.startsWith("META-INF")) continue;
                    name = name.substring(0, name.length() - ".class".length()).replace('/', '.');
                    try {
                        // Asking for members links a class, without initializing it.
                        Class.forName(name, false, loader).getDeclaredConstructors();
                        System.out.println(name);
                    } catch (LinkageError | SecurityException e) {
                        System.out.println(name + " " + e.getClass());
                    }
                }
            }
        }
    }
}
"""

LONG_METHOD = """
.class public Long
.method static run(I)I
  iconst_3
  istore_1
Top:
  iload_0
{steps}
  istore_0
  iinc 1 -1
  iload_1
  ifeq Done
  goto_w Top
Done:
  iload_0
  ireturn
.end method

.method public static main([Ljava/lang/String;)V
  getstatic java/lang/System/out Ljava/io/PrintStream;
  iconst_0
  sipush 300
  istore_0
Again:
  invokestatic Long/run(I)I
  iinc 0 -1
  iload_0
  ifgt Again
  invokevirtual java/io/PrintStream/println(I)V
  return
.end method
"""

LOAD_EACH = """
public class LoadEach {
    public static void main(String[] names) throws Exception {
        for (String name : names) {
            try {
                System.out.println(Class.forName(name));
            } catch (LinkageError e) {
                System.out.println(e);
            }
        }
    }
}
"""

UNLOADABLE = {
    "Orphan": ".super Missing",
    "ExtendsFinal": ".super java/lang/String",
    "OverridesFinal": ".method public notify()V\nreturn\n.end method",
    "ExtendsInterface": ".super java/lang/Runnable",
    "ImplementsClass": ".implements java/lang/Number",
    "ExtendsHidden": ".super java/lang/AbstractStringBuilder",
    "ExtendsSealed": ".implements java/lang/constant/ConstantDesc",
    "Chicken": ".super Egg",
    "Egg": ".super Chicken",
    "BothVisibilities": ".field public private f I",
    "TwoOfAName": ".field f I\n.field f I",
    "StaticConstructor": ".method static <init>()V\nreturn\n.end method",
}


class ClassFiles(LauncherTest):
    def assemble(self, name: str, text: str) -> None:
        self.write(name, text)
        result = self.run_command(str(Path(demi_path()).parent / "tests" / "assemble"), name, ".")
        self.assertEqual(result.stderr, "")

    def test_errors_in_loading(self) -> None:
        self.assemble("Bad.j", "".join(f".class {name}\n{text}\n" for name, text in UNLOADABLE.items()))
        whole = (self.folder / "Orphan.class").read_bytes()
        damaged = {
            "Renamed": whole,
            "Halved": whole.replace(b"Orphan", b"Halved")[:-9],
            "Padded": whole.replace(b"Orphan", b"Padded") + b"\0",
            "Text": b"class Text {}",
        }
        for name, content in damaged.items():
            (self.folder / f"{name}.class").write_bytes(content)
        self.compile("LoadEach", LOAD_EACH)
        self.same_as_hotspot("LoadEach", *UNLOADABLE, *damaged)

    def test_installed_jars_link_as_on_hotspot(self) -> None:
        jars = sorted({os.path.realpath(jar) for jar in glob.glob("/usr/share/java/*.jar")})
        # DEMI_ALL_JARS=1 lifts the limit, which keeps the test short on a machine with many.
        if "DEMI_ALL_JARS" not in os.environ:
            jars = [jar for jar in jars if os.path.getsize(jar) < 700_000][:40]
        self.compile("LinkAll", LINK_ALL)
        self.assertNotEqual(self.same_as_hotspot("LinkAll", *jars).stdout, "")

    def test_longest_method(self) -> None:
        # Each step has 14 bytes, and keeps the running value on the stack across a branch.
        step = "dup\niconst_4\niand\nifeq L{0}\nsipush {0}\nixor\nL{0}: bipush 31\nimul\nnop\n"
        steps = "".join(step.format(number) for number in range(4679))
        self.assemble("Long.j", LONG_METHOD.format(steps=steps + "nop\n" * 11))
        self.assertIn("65534: ireturn", self.run_command(jdk_tool("javap"), "-c", "-p", "Long.class").stdout)
        for flags in (["-Xint"], ["-Xbatch", "-XX:CompileThresholdScaling=0.01"]):
            with self.subTest(flags):
                self.assertEqual(self.demi(*flags, "Long.j").stdout, self.hotspot("Long").stdout)
