import sys

from harness.launcher import LauncherTest
from harness.process import ROOT, Result

ALLOWED = r"""
#include "runtime/jdk/rows.h"
// Such as "java/lang/String".
const char quote = '"'; /* findField("value") */
auto message = "Interfaces must have java.lang.Object as superclass";
auto property = "java.class.path";
Method* initializer = type.findMethod("<clinit>", "()V");
Method* named = lookUpMethod(type, name, descriptor) ? nullptr : fail("absent");
#define BOTH(Name) \
  {"get" #Name, "(Ljava/lang/Object;)I", kNative<get>}, \
  {"put" #Name, "(Ljava/lang/Object;)V", kNative<put>}
DEMI_NATIVES(Object, "java/lang/Object") = {
    {"getClass", "()Ljava/lang/Class;", kNative<getClass>},
};
  DEMI_NATIVES(Indented, "java/lang/Object") = {};
bool other = flag->name == "MaxHeapSize" || name.starts_with("jdk.module.") || "<init>" == method.name();
auto rawMessage = R"(No "java/lang/Object"
here)";
"""
REFUSED = r"""load("java/lang/String");
load("sun.misc.Unsafe");
DEMI_NATIVES(Object, "java/lang/Object") = {{"notify", "()V", kNative<notify>}};
call("(ILja"
     "va/io/File;)V");
name.starts_with("jdk/internal/");
type.findField("value");
lookUpMethod(classOf(thread, mirror),
             "run", "()V");
if (method.name() == "invoke") {}
#define ONE load("com/sun/management/VMOption")
"""
TABLE = """CLASS(kFile, "java/io/File", kAll)
  FIELD(kFilePath, "path", "Ljava/lang/String;", kAll)
  FIELD(kFileName, "name", "Ljava/lang/String;", kAll)
ERROR(kIo, "java/io/IOException", kAll)
"""


class JdkNamesCheck(LauncherTest):
    def check(self) -> Result:
        return self.run_command(sys.executable, str(ROOT / "tools" / "check_jdk_names.py"), ".")

    def test_natives_messages_and_the_tables_pass(self) -> None:
        self.write("runtime/natives/a.cpp", ALLOWED)
        self.write("runtime/jdk/a.cpp", REFUSED)
        result = self.check()
        self.assertEqual(result.status, 0, result.stdout)

    def test_each_name_and_look_up_is_refused(self) -> None:
        self.write("compiler/a.h", REFUSED)
        result = self.check()
        self.assertEqual(result.status, 1)
        self.assertEqual(
            result.stdout.replace(": use a row of runtime/jdk/", "").splitlines(),
            [
                'compiler/a.h:1: "java/lang/String" is a name from the JDK',
                'compiler/a.h:2: "sun.misc.Unsafe" is a name from the JDK',
                'compiler/a.h:4: "(ILjava/io/File;)V" is a name from the JDK',
                'compiler/a.h:6: "jdk/internal/" is a name from the JDK',
                "compiler/a.h:7: this looks for a member by its name",
                "compiler/a.h:9: this looks for a member by its name",
                "compiler/a.h:10: this looks for a member by its name",
                'compiler/a.h:11: "com/sun/management/VMOption" is a name from the JDK',
            ],
        )

    def test_other_spellings_are_refused(self) -> None:
        lines = ['"java.lang.invoke"', '"sun.reflect."', '"java.lang." + x', 'R"(java/util/BitSet)"',
                 'R"x(java.util.BitSet)x"', '"org/w3c/dom/Node"', '"org.xml.sax"', 'field.name == "priority"',
                 '"run" == method->name()', 'method.name().starts_with("lambda$")', 'type.name.ends_with("/Thread")']
        self.write("gc/a.inc", "".join(f"use({line});\n" for line in ['R"(two\nlines)"', *lines]))
        self.assertEqual([int(fault.split(":")[1]) for fault in self.check().stdout.splitlines()],
                         list(range(3, 3 + len(lines))))

    def test_an_unused_row_is_refused(self) -> None:
        self.write("runtime/jdk/tables/a.def", TABLE)
        self.write("runtime/vm/a.cpp", "getField(file, jdk::kFilePath);  // not jdk::kFileName\n")
        result = self.check()
        self.assertEqual(result.status, 1)
        self.assertEqual([line.split()[-1] for line in result.stdout.splitlines()], ["kFileName", "kIo"])
