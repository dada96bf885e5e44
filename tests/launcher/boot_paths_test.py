"""-Xbootclasspath/a and --patch-module, with which classes from outside the image join the JDK's."""

import re
import struct
import tempfile
import unittest
import warnings
import zipfile
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from unittest import mock

from harness.launcher import RELEASE, LauncherTest
from harness.process import jdk_tool, run
from harness.program import javac

JDK = Path(jdk_tool("java")).resolve().parent.parent
EAGER = ("-Xbatch", "-XX:CompileThresholdScaling=0.01")

# Prints what there is to know of each class that it is given, and what its method `go` returns.
PROBE = """
import java.util.*;
public class Probe {
  public static void main(String[] names) throws Exception {
    for (String name : names) {
      try {
        if (name.contains("/")) {
          System.out.println(Collections.list(ClassLoader.getPlatformClassLoader().getResources(name)));
          continue;
        }
        Class<?> type = name.startsWith("boot:") ? Class.forName(name.substring(5), true, null) : Class.forName(name);
        ClassLoader loader = type.getClassLoader();
        Package home = type.getPackage();
        System.out.println(name + " " + (loader == null ? null : loader.getName()) + " " + type.getModule().getName()
            + " " + home + " " + (home != null && home.isSealed())
            + " " + Arrays.asList(Package.getPackages()).contains(home)
            + " " + type.getProtectionDomain().getCodeSource());
        System.out.println(type.getMethod("go").invoke(null));
      } catch (ReflectiveOperationException | LinkageError e) {
        Throwable cause = e instanceof java.lang.reflect.InvocationTargetException ? e.getCause() : e;
        System.out.println(String.valueOf(cause).lines().findFirst().get().replaceAll("@0x\\\\w+", ""));
      }
    }
  }
}
"""


def with_go(name: str, body: str, members: str = "") -> str:
    package, _, simple = name.rpartition(".")
    return (f"package {package};" if package else "") + f"""
        public class {simple} {{ public static Object go() throws Throwable {{ {body} }} {members} }}"""


APPENDED = {
    "lib.Hello": with_go("lib.Hello", 'java.util.function.Supplier<String> s = () -> "hel" + word; return s.get();',
                         'static String word = "lo";'),
    "Top": with_go("Top", 'return Top.class.getResource("/lib/note.txt");'),
    "lib.Peek": with_go("lib.Peek", "return jdk.internal.misc.Unsafe.getUnsafe().addressSize();"),
    "lib.Up": with_go("lib.Up", 'return Class.forName("Probe");'),
    "lib.Native": with_go("lib.Native", 'System.loadLibrary("boot"); return bound() + " " + registered();',
                          "static native int bound(); static native int registered();"),
    "lib.Proxied": with_go("lib.Proxied", """return ((Face) java.lang.reflect.Proxy.newProxyInstance(
        null, new Class<?>[] {Face.class}, (self, method, arguments) -> method.getName())).name();""",
                           "interface Face { String name(); }"),
    "lib.Definer": with_go("lib.Definer", """return java.lang.invoke.MethodHandles.lookup().defineClass(
        java.nio.file.Files.readAllBytes(java.nio.file.Path.of("Bad.bin")));"""),
    "lib.Eraser": "package lib; public class Eraser { public static void main(String[] a) throws Exception {"
                  "  new java.io.FileOutputStream(a[0]).close(); new java.io.File(a[0]).delete();"
                  "  System.out.println(Eraser.class.getPackage()); } }",
    "lib.Bad": with_go("lib.Bad", "Object o = null; int i = 0x1234; return o;"),
    "lib.Manager": "package lib; public class Manager extends SecurityManager {"
                   "  public void checkPermission(java.security.Permission p) {} }",
}
IN_BASE = {
    "java.util.Extra": with_go("java.util.Extra", "return jdk.internal.misc.Unsafe.getUnsafe().addressSize();"),
    "fresh.Thing": with_go("fresh.Thing", "return 1;"),
    "java.lang.StrictMatx": "package java.lang; class StrictMatx { static double sin(double x) { return 42; }"
                            "  static double ceil(double x) { return StrictMath.ceil(x); } }",
    "java.lang.Sevens": f"package java.lang; {'final' if RELEASE >= 21 else ''} class Sevens {{"
                        "  static final Short[] cache = new Short[256];"
                        "  static { java.util.Arrays.fill(cache, new Short((short) 7)); } }",
    "java.io.FilterReader": "package java.io; public abstract class FilterReader extends Reader {"
                            "  public final boolean ready() { return true; } }",
}
CALLER = with_go("java.sql.Caller", "return jdk.internal.reflect.Reflection.getCallerClass().getNestHost();").replace(
    "public static", "@jdk.internal.reflect.CallerSensitive public static")
LIBRARY = """
#include <jni.h>
JNIEXPORT jint JNICALL Java_lib_Native_bound(JNIEnv* env, jclass type) { return 1; }
static jint two(JNIEnv* env, jclass type) { return 2; }
JNIEXPORT jint JNICALL JNI_OnLoad(JavaVM* vm, void* unused) {
  JNIEnv* env;
  JNINativeMethod method = {"registered", "()I", two};
  (*vm)->GetEnv(vm, (void**)&env, JNI_VERSION_1_8);
  (*env)->RegisterNatives(env, (*env)->FindClass(env, "lib/Native"), &method, 1);
  return JNI_VERSION_1_8;
}
"""
SUMS = """
public class Sums {
  public static void main(String[] args) {
    double sines = 0;
    long bits = 0;
    int boxed = 0;
    for (int i = 0; i < 20000; i++) {
      sines += Math.sin(i);
      bits += Long.bitCount(3);
      boxed += Short.valueOf((short) (i & 3));
    }
    System.out.println(sines + " " + bits + " " + boxed);
  }
}
"""

Files = Mapping[str, bytes]


def files_in(folder: Path) -> Files:
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*.class")}


def compiled(sources: Mapping[str, str], module: str = "") -> Files:
    with tempfile.TemporaryDirectory() as scratch:
        paths = [Path(scratch, "sources", name.replace(".", "/") + ".java") for name in sources]
        for path, text in zip(paths, sources.values()):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, encoding="utf-8")
        option = (f"--patch-module={module}={scratch}/sources" if module
                  else "--add-exports=java.base/jdk.internal.misc=ALL-UNNAMED")
        javac(paths, Path(scratch, "classes"), [option])
        return files_in(Path(scratch, "classes"))


@cache
def appended() -> Files:
    return compiled(APPENDED)


@cache
def additions_to_base() -> Files:
    return compiled(IN_BASE, "java.base")


@cache
def originals() -> Files:
    """The classes of java.base that the boot uses most."""
    with tempfile.TemporaryDirectory() as scratch:
        pattern = "regex:/java.base/(java/lang|java/util/zip|jdk/internal/(misc|loader))/.*"
        run([jdk_tool("jimage"), "extract", "--dir", scratch, "--include", pattern, str(JDK / "lib/modules")], 120)
        return files_in(Path(scratch, "java.base"))


def text_constant(text: str) -> bytes:
    return struct.pack(">BH", 1, len(text)) + text.encode()


def edited(name: str, old: bytes, new: bytes, files: Files | None = None) -> Files:
    original = (files or originals())[name + ".class"]
    assert old in original
    return {name + ".class": original.replace(old, new)}


def renamed(name: str, old: str, new: str, files: Files | None = None) -> Files:
    return edited(name, text_constant(old), text_constant(new), files)


def unverifiable() -> Files:
    """It returns the int in place of the reference."""
    return edited("lib/Bad", b"\x11\x12\x34\x3c\x2a\xb0", b"\x11\x12\x34\x3c\x1b\xb0", appended())


class BootPathsTest(LauncherTest):
    def setUp(self) -> None:
        super().setUp()
        self.compile("Probe", PROBE)

    def make_folder(self, name: str, files: Files) -> None:
        for file, content in files.items():
            self.write(f"{name}/{file}", "").write_bytes(content)

    def make_jar(self, name: str, files: Files, method: int = zipfile.ZIP_DEFLATED) -> Path:
        with zipfile.ZipFile(self.folder / name, "w", method) as jar:
            for file, content in files.items():
                jar.writestr(file, content)
        return self.folder / name


class BootClassPath(BootPathsTest):
    def test_folders_and_jars(self) -> None:
        manifest = b"Manifest-Version: 1.0\r\nSpecification-Title: Lib\r\nSpecification-Version: 2\r\nSealed: true\r\n"
        files = {"META-INF/MANIFEST.MF": manifest, "lib/note.txt": b"", **appended()}
        self.make_folder("my é", files)
        self.make_jar("lib.jar", files)
        self.make_folder("first", renamed("lib/Hello", "lo", "p", appended()))
        self.write("text.jar", "no jar")
        for paths, word in [(["my é"], "hello"), (["missing::text.jar:lib.jar"], "hello"),
                            (["first", "", "lib.jar"], "help")]:
            with self.subTest(paths):
                result = self.same_as_hotspot(*(f"-Xbootclasspath/a:{path}" for path in paths), "Probe", "lib.Hello",
                                              "Top", "lib.Peek", "lib.Up", "lib.Proxied", "lib.None", "lib/note.txt",
                                              env={"LC_ALL": "C.UTF-8"})
                self.assertRegex(result.stdout, f"^lib.Hello null null package lib.*\n{word}\n")
                self.assertIn("IllegalAccessError", result.stdout)

    def test_forms_of_jar(self) -> None:
        self.make_jar("stored.jar", appended(), zipfile.ZIP_STORED)
        with mock.patch("zipfile.ZIP64_LIMIT", 0):
            self.make_jar("wide.jar", appended())
        with zipfile.ZipFile(self.make_jar("comment.jar", appended()), "a") as jar:
            jar.comment = b"c" * 65535
        script = self.make_jar("script.jar", appended())
        script.write_bytes(b"#!/bin/sh\n" + script.read_bytes())
        # Written to a stream, an entry has its sizes after its data. Of two with one name, the last counts.
        with (self.folder / "streamed.jar").open("wb") as file, warnings.catch_warnings(action="ignore"):
            stream = mock.Mock(wraps=file, spec=["write", "flush"])
            with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as jar:
                for name, content in [("lib/Hello.class", b"old"), ("é", b""), *appended().items()]:
                    jar.writestr(name, content)
        self.make_jar("empty.jar", {})
        for name in ("stored", "wide", "comment", "script", "streamed"):
            with self.subTest(name):
                result = self.demi(f"-Xbootclasspath/a:empty.jar:/dev/null:{name}.jar", "Probe", "lib.Hello")
                self.assertIn("\nhello\n", result.stdout)

    def test_damaged_jars(self) -> None:
        jar = self.make_jar("lib.jar", {"lib/Bad.class": appended()["lib/Bad.class"]})
        whole = jar.read_bytes()
        entry, end = whole.rindex(b"PK\1\2"), whole.rindex(b"PK\5\6")
        unreadable, skipped = "ClassFormatError: Cannot read lib/Bad.class in .*lib.jar: ", "Skipping .*lib.jar: "
        for offset, expected in [(0, unreadable), (26, unreadable), (50, unreadable), (entry + 10, unreadable),
                                 (entry + 20, unreadable), (entry + 24, unreadable), (entry + 42, unreadable),
                                 (end + 16, unreadable), (entry, skipped), (entry + 28, skipped), (end, skipped),
                                 (end + 12, skipped)]:
            with self.subTest(offset=offset):
                jar.write_bytes(whole[:offset] + b"\xff" * 4 + whole[offset + 4:])
                result = self.demi("-Xbootclasspath/a:lib.jar", "-verbose:class", "Probe", "lib.Bad")
                self.assertTrue(re.search(expected, result.stdout), result.stdout[-500:])
                self.assertEqual(result.status, 0)

    def test_a_package_outlasts_its_files(self) -> None:
        self.make_folder("lib", appended())
        self.make_jar("lib.jar", appended())
        for path, erased in [("lib", "lib/lib/Eraser.class"), ("lib.jar", "lib.jar")]:
            self.assertEqual(self.demi(f"-Xbootclasspath/a:{path}", "lib.Eraser", erased).stdout, "package lib\n")

    def test_classes_are_checked(self) -> None:
        self.make_folder("lib", {**appended(), **unverifiable(), "lib/Hello.class": appended()["lib/Hello.class"][:99]})
        (self.folder / "Bad.bin").write_bytes(unverifiable()["lib/Bad.class"])
        for name, error in [("Bad", "VerifyError"), ("Definer", "VerifyError"), ("Hello", "ClassFormatError")]:
            self.assertIn(f"java.lang.{error}: ", self.demi("-Xbootclasspath/a:lib", "Probe", f"lib.{name}").stdout)

    def test_packages_of_modules_are_not_added_to(self) -> None:
        date = compiled({"java.sql.Date": with_go("java.sql.Date", "return 7;")}, "java.sql")
        self.make_folder("lib", {**additions_to_base(), **date})
        result = self.same_as_hotspot("-Xbootclasspath/a:lib", "Probe", "java.util.Extra", "boot:java.sql.Date",
                                      "java.sql.Date")
        self.assertRegex(result.stdout, "ClassNotFoundException: java.util.Extra\n.*\n7\njava.sql.Date platform")

    def test_a_class_that_the_vm_knows_cannot_be_imitated(self) -> None:
        name = "java/lang/management/ThreadInfo"
        self.make_folder("lib", {name + ".class": renamed("Top", "Top", name, appended())["Top.class"]})
        result = self.demi("-Xbootclasspath/a:lib", "--limit-modules=java.base", "Probe", name.replace("/", "."))
        self.assertIn("LinkageError: The boot loader can have", result.stdout)

    def test_native_methods(self) -> None:
        self.make_folder("lib", appended())
        self.write("boot.c", LIBRARY)
        self.run_command("gcc", "-shared", "-fPIC", f"-I{JDK}/include", f"-I{JDK}/include/linux", "boot.c", "-o",
                         "libboot.so")
        result = self.same_as_hotspot("-Xbootclasspath/a:lib", f"-Dsun.boot.library.path={JDK}/lib:.", "Probe",
                                      "lib.Native")
        self.assertIn("\n1 2\n", result.stdout)

    @unittest.skipIf(RELEASE >= 25, "there is no security manager")
    def test_the_last_phase_of_the_boot_can_use_it(self) -> None:
        self.make_folder("lib", appended())
        result = self.same_as_hotspot("-Xbootclasspath/a:lib", "-Djava.security.manager=lib.Manager", "Probe",
                                      "lib.Hello")
        self.assertIn("\nhello\n", result.stdout)


class PatchModule(BootPathsTest):
    def test_application_module(self) -> None:
        self.make_folder("mods/app", compiled({"module-info": "module app { exports lib; }",
                                               "lib.Hello": APPENDED["lib.Hello"]}))
        self.make_jar("patch.jar", {**renamed("lib/Hello", "lo", "p", appended()),
                                    "fresh/Thing.class": additions_to_base()["fresh/Thing.class"]})
        result = self.same_as_hotspot("-p", "mods", "--add-modules=app", "--patch-module", "app=missing:patch.jar",
                                      "--add-exports=app/fresh=ALL-UNNAMED", "Probe", "lib.Hello", "fresh.Thing")
        self.assertRegex(result.stdout, "\nhelp\nfresh.Thing app app .*\n1\n")

    def test_modules_of_the_jdk(self) -> None:
        self.make_jar("base.jar", additions_to_base())
        self.make_folder("sql", compiled({"java.sql.Caller": CALLER}, "java.sql"))
        self.make_folder("logging", {name: file for name, file in appended().items() if name.startswith("lib/")})
        result = self.same_as_hotspot("--patch-module=java.base=base.jar", "--patch-module=java.sql=sql",
                                      "--patch-module=java.logging=logging",
                                      "--add-exports=java.base/fresh=ALL-UNNAMED",
                                      "--add-exports=java.logging/lib=ALL-UNNAMED", "Probe", "java.util.Extra",
                                      "java.sql.Caller", "lib.Hello", "lib.Peek", "boot:fresh.Thing")
        self.assertRegex(result.stdout, "\n8\njava.sql.Caller platform .*\nclass Probe\nlib.Hello null java.logging")

    def test_the_core_of_java_base(self) -> None:
        self.make_jar("base.jar", {**originals(), **renamed("java/lang/Class", "interface ", "face ")})
        self.compile("Show", """public class Show { public static void main(String[] a) {
            Runnable show = () -> System.out.println(Runnable.class + " " + a.length);
            for (int i = 0; i < 2000; i++) new StringBuilder().append(i).toString().hashCode();
            System.gc();
            show.run(); } }""")
        expected = self.same_as_hotspot("--patch-module=java.base=base.jar", "Show").stdout
        self.assertEqual(expected, "face java.lang.Runnable 0\n")
        self.assertEqual(self.demi(*EAGER, "--patch-module=java.base=base.jar", "Show").stdout, expected)

    def test_a_patch_runs_its_own_code(self) -> None:
        # Math.sin is sent to another class, and Long.bitCount keeps only the lowest bit of its result.
        # Every box in Short's cache holds 7.
        [sevens] = renamed("java/lang/Sevens", "java/lang/Sevens", "java/lang/Short$ShortCache",
                           additions_to_base()).values()
        self.make_folder("base", {**additions_to_base(), "java/lang/Short$ShortCache.class": sevens,
                                  **renamed("java/lang/Math", "java/lang/StrictMath", "java/lang/StrictMatx"),
                                  **edited("java/lang/Long", b"\x88\x10\x7f\x7e\xac", b"\x88\x10\x01\x7e\xac")})
        self.compile("Sums", SUMS)
        for flags in (("-Xint",), EAGER):
            self.assertEqual(self.demi(*flags, "--patch-module=java.base=base", "Sums").stdout, "840000.0 0 140000\n")

    def test_patches_that_the_vm_cannot_run_on(self) -> None:
        string = originals()["java/lang/String.class"]
        for number, (files, cause) in enumerate([
            (renamed("java/lang/Thread", "eetop", "other"), "java.lang.Thread has no field 'long eetop', in .*/0"),
            (renamed("java/lang/System", "initPhase3", "other"), "System has no method 'static void initPhase3"),
            (renamed("java/lang/Class", "java/lang/Object", "java/util/Date"), "Class has another superclass"),
            (renamed("java/lang/Exception", "java/lang/Throwable", "java/lang/Object"), "Exception has another super"),
            ({"java/lang/String.class": string[:1000]}, "java.lang.String cannot be read: Truncated class file"),
            ({"java/lang/Thread.class": string}, "the file for java.lang.Thread has java.lang.String"),
            (renamed("java/lang/String", "StackMapTable", "Other"), "VerifyError: .*String"),
            (renamed("java/lang/Throwable", "StackMapTable", "Other"), "VerifyError: .*Throwable"),
            (renamed("java/lang/AbstractStringBuilder", "StackMapTable", "Other"), "VerifyError: .*AbstractString"),
            ({"java/util/Properties.class": b"junk" * 4}, "ClassFormatError: .*java/util/Properties"),
            ({"java/util/Collections.class": b"junk" * 4}, "ClassFormatError: .*java/util/Collections"),
        ]):
            with self.subTest(cause):
                self.make_folder(str(number), files)
                result = self.demi(f"--patch-module=java.base={number}", "-version")
                self.assertRegex(result.stderr, f"(?s)^Error occurred during initialization of VM\n.*{cause}")
                self.assertEqual(result.status, 1)

    def test_the_jdk_is_verified_against_its_patches(self) -> None:
        self.make_folder("base", renamed("java/util/zip/ZipException", "java/io/IOException", "java/lang/Object"))
        result = self.demi("--patch-module=java.base=base", "Probe", "java.util.zip.ZipOutputStream")
        self.assertRegex(result.stdout, "^java.lang.VerifyError: ")

    def test_the_jdk_cannot_override_what_a_patch_makes_final(self) -> None:
        self.make_folder("base", additions_to_base())
        result = self.same_as_hotspot("--patch-module=java.base=base", "Probe", "java.io.PushbackReader")
        self.assertIn("overrides final method java.io.FilterReader.ready", result.stdout)

    def test_mistakes(self) -> None:
        self.write("text.jar", "no jar")
        for options in ["--patch-module", "--patch-module=none=x", "--patch-module=java.sql=", "--patch-module==x",
                        "--patch-module=java.sql=x --patch-module=java.sql=y", "--patch-module=java.base=text.jar"]:
            with self.subTest(options):
                ours, theirs = (vm(*options.split(), "-cp", ".", "Probe") for vm in (self.demi, self.hotspot))
                self.assertEqual((ours.status, ours.stdout), (theirs.status, theirs.stdout))
                self.assertEqual(ours.stderr.partition("\n")[0], theirs.stderr.partition("\n")[0])
        # HotSpot writes these to standard output.
        for options in ["--patch-module=java.sql", "--patch-module=java.base=x --patch-module=java.base=y",
                        "-Xbootclasspath:x", "-Xbootclasspath/p:x"]:
            with self.subTest(options):
                ours, theirs = (vm(*options.split(), "Probe") for vm in (self.demi, self.hotspot))
                self.assertEqual((ours.status, ours.stderr.splitlines()[0]), (1, theirs.stdout.splitlines()[-1]))
