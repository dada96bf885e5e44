// The parser, with the writer and the assembler that make its input.
#include <doctest/doctest.h>
#include <fmt/core.h>

#include "core/base/arena.h"
#include "core/base/os_memory.h"
#include "core/classfile/class_writer.h"
#include "core/classfile/format.h"
#include "core/classfile/instruction.h"
#include "core/classfile/jasmin.h"
#include "core/classfile/modified_utf8.h"
#include "tests/core/refusal.h"

namespace demi {
namespace {

std::string everythingSource() {
  const std::string_view here = __FILE__;
  return std::string(asText(MappedFile(std::string(packageOf(here)) + "/everything.j").bytes()));
}

std::vector<uint8_t> assembleOne(std::string_view source) {
  return assembleJasmin(source, "T.j").front().file;
}

std::string parseVerdict(Bytes file, FormatChecks checks = FormatChecks::All) {
  Arena arena;
  return refusalOf([&] { parseClassFile(file, "T", checks, arena, 17); });
}

std::string assemblyErrorOf(std::string_view source) {
  try {
    assembleJasmin(withLineBreaks(std::string(source)), "T.j");
    return "accepted";
  } catch (const AssemblyError& error) {
    return error.what();
  }
}

struct TextCase {
  std::string text;
  std::string_view expected;
};

}  // namespace

TEST_CASE("a line table is made of several, in any order, and steps either way") {
  const std::vector bytes = assembleOne(everythingSource());
  Arena arena;
  const ConstantPool pool = parseClassFile(bytes, "", FormatChecks::All, arena).pool;
  uint16_t name = 1;
  while (pool.tag(name) != ConstantTag::Utf8 || pool.text(name) != "LineNumberTable") ++name;

  ByteWriter attributes;
  attributes.u2(2);
  attributes.u2(name).u4(14).u2(3).u2(65000).u2(1).u2(4).u2(65535).u2(10).u2(20);
  attributes.u2(name).u4(14).u2(3).u2(10).u2(21).u2(12).u2(24).u2(300).u2(28);
  const Code code{.attributes = Attributes(attributes.bytes().data())};
  const std::vector table = code.encodeLineTable(pool);
  const std::vector<std::pair<uint32_t, int32_t>> lines{{3, -1},  {4, 65535}, {9, 65535}, {10, 20},  {11, 21},
                                                        {12, 24}, {299, 24},  {300, 28},  {65001, 1}};
  for (const auto& [bci, line] : lines) CHECK(code.lineNumber(table, bci) == line);
  CHECK(code.lineNumber({}, 0) == -1);
}

TEST_CASE("the parser finds each part of a class where it lies") {
  const std::vector bytes = assembleOne(everythingSource());
  Arena arena;
  const ClassFile file = parseClassFile(bytes, "", FormatChecks::All, arena);
  const ConstantPool& pool = file.pool;
  CHECK(file.name() == "a/b/Everything");
  CHECK(file.majorVersion == 52);
  CHECK(file.access.bits == (AccessFlags::kPublic | AccessFlags::kFinal | AccessFlags::kSuper));
  CHECK(pool.className(file.superIndex) == "java/lang/Exception");
  CHECK(pool.className(file.interfaceIndices.at(0)) == "java/lang/Runnable");
  CHECK(file.attributes.find(pool, "InnerClasses")->size() == 18);

  const auto valueOf = [&](size_t field) {
    return AttributeReader(*file.fields.at(field).attributes.find(pool, "ConstantValue")).u2();
  };
  CHECK(static_cast<int32_t>(pool.bits32(valueOf(0))) == -42);
  CHECK(pool.bits64(valueOf(1)) == uint64_t{1} << 63);
  CHECK(std::bit_cast<float>(pool.bits32(valueOf(2))) == 0.5F);
  CHECK(pool.string(valueOf(3)) == "tab\t\"é\xED\xA0\xBD\xED\xB8\x80é\xC0\x80; no comment");
  CHECK(file.fields.at(4).name.view() == "static");
  CHECK(file.fields.at(4).attributes.find(pool, "Deprecated").has_value());

  const Code code = decodeCode(*file.methods.at(0).attributes.find(pool, "Code"), arena);
  CHECK(code.maxLocals == 400);
  CHECK(code.lineNumber(code.encodeLineTable(pool), 45) == 10);
  CHECK(code.lineNumber(code.encodeLineTable(pool), 46) == 11);
  CHECK(Instruction(code.bytecode, 16).local() == 300);
  CHECK(Instruction(code.bytecode, 46).switchCase(0).key == -7);
  CHECK(Instruction(code.bytecode, 46).target() == 72);
  CHECK(code.handlers[0].handler == 99);
}

TEST_CASE("a class file that is cut short, padded or of another version is refused by either kind of parse") {
  for (const FormatChecks checks : {FormatChecks::Bounds, FormatChecks::All}) {
    std::vector bytes = assembleOne(everythingSource());
    for (size_t size = 0; size < bytes.size(); ++size) {
      CHECK(parseVerdict(Bytes(bytes).first(size), checks) == "ClassFormatError: Truncated class file");
    }
    bytes.push_back(0);
    CHECK(parseVerdict(bytes, checks).contains("Extra bytes at the end of class file a/b/Everything"));
    CHECK(parseVerdict(asBytes("public class T {}"), checks) ==
          "ClassFormatError: Incompatible magic value 1886741100 in class file T");
  }
  const auto version = [](const char* number) {
    return parseVerdict(assembleOne(fmt::format(".bytecode {}\n.class T", number)));
  };
  for (const char* known : {"45.3", "55.7", "55.65535", "61.0", "61.65535"})
    CHECK(version(known) == "accepted");
  for (const char* other : {"44.0", "56.1", "60.65535"})
    CHECK(version(other).starts_with("UnsupportedClass"));
  CHECK(version("65.0").contains("(class file version 65.0)"));
  CHECK(version("62.0").ends_with("--release 17, or choose JDK 21 with JAVA_HOME or -XX:JavaHome"));
  CHECK(version("65.0").contains("choose JDK 21"));
  CHECK(version("66.0").contains("choose JDK 25"));
  CHECK(version("70.0").ends_with("up to 61.0. Compile it with --release 17"));
}

TEST_CASE("flags and declarations follow their version's rules") {
  const std::string body = "|return|.end method";
  const std::initializer_list<TextCase> cases{
      {"52|.class final abstract T", "Illegal class modifiers in class T: 0x430"},
      {"52|.class annotation T", "Illegal class modifiers"},
      {"52|.interface super T", "Illegal class modifiers"},
      {"48|.interface super T", "accepted"},
      {"52|.interface T|.super java/lang/Number", "Interfaces must have java.lang.Object"},
      {"52|.class T|.super [I", "Bad superclass name"},
      {"52|.class T|.implements A|.implements A", "Duplicate interface name \"A\""},
      {"52|.class T|.field f I|.field f I", R"(Duplicate field name "f" with signature "I")"},
      {"52|.class T|.field f I|.field f J", "accepted"},
      {"52|.class T|.field final volatile f I", "Illegal field modifiers"},
      {"52|.interface T|.field public static f I", "Illegal field modifiers"},
      {"52|.class T|.field static f LT; = \"\"", "Inconsistent constant value type"},
      {"52|.class T|.field f LT; = \"\"", "accepted"},
      {"52|.class T|.method m()V" + body + "|.method static m()V" + body, "Duplicate method name"},
      {"52|.class T|.method public private m()V" + body, "Method m in class T has illegal modifiers: 0x3"},
      {"52|.class T|.method static <init>()V" + body, "illegal modifiers"},
      {"52|.class T|.method <init>()I" + body, "has illegal signature \"()I\""},
      {"52|.class T|.method <clinit>()V" + body, "is not static"},
      {"50|.class T|.method <clinit>()V|.limit locals 0" + body, "accepted"},
      {"52|.class T|.method abstract strictfp m()V|.end method", "illegal modifiers"},
      {"61|.class T|.method abstract strictfp m()V|.end method", "accepted"},
      {"51|.interface T|.method public m()V" + body, "illegal modifiers"},
      {"52|.interface T|.method m()V" + body, "illegal modifiers"},
      {"52|.interface T|.method public <init>()V" + body, "Interface cannot have a method named <init>"},
      {"52|.class T|.method static m(" + repeated("I", 255) + ")V" + body, "accepted"},
      {"52|.class T|.method m(" + repeated("I", 255) + ")V" + body, "Too many arguments"},
      {"52|.class T|.method m(J)V|.limit locals 2" + body, "Arguments can't fit into locals"},
      {"52|.class T|.method m()V|.catch all from A to A using A|A:" + body, "Illegal exception table range"},
      {"52|.class T|.method m()V|.var 0 is n J" + body, "Invalid index 0 in LocalVariableTable"},
      {"52|.class T|.inner class N inner T outer T", "Class is both outer and inner class"},
      {"52|.class T|.inner class N inner U|.inner class N inner U", "Duplicate entry in InnerClasses"},
  };
  for (const TextCase& each : cases) {
    const std::string verdict = parseVerdict(assembleOne(withLineBreaks(".bytecode " + each.text)));
    CHECK_MESSAGE(verdict.contains(each.expected), fmt::format("{}: {}", each.text, verdict));
  }
}

TEST_CASE("constants are checked whether or not they are used") {
  const auto with = [](auto add, uint16_t version = 61) {
    ClassWriter writer(0, "T");
    writer.setVersion(version);
    add(writer.pool());
    return parseVerdict(writer.finish());
  };
  using Pool = ConstantPoolBuilder;
  for (const std::string& name : std::initializer_list<std::string>{
           "", "a.b", "a//b", "/a", "a/", "a;", "[", "[V", "[La", "[L;", "[II", repeated("[", 256) + "I"}) {
    CHECK_MESSAGE(with([&](Pool& pool) { pool.classRef(name); }).contains("Illegal class name"), name);
  }
  CHECK(with([](Pool& pool) { pool.classRef(repeated("[", 255) + "La b-(c);"); }) == "accepted");
  for (const char* descriptor : {"I", "(", "()", "(V)V", "()VV", "(LT)V", "()[V"}) {
    CHECK(with([&](Pool& pool) {
            pool.member(ConstantTag::Method, "T", "m", descriptor);
          }).contains("has illegal signature"));
  }
  CHECK(with([](Pool& pool) { pool.nameAndType("<m>", "()V"); }).contains("Illegal method name"));
  CHECK(with([](Pool& pool) { pool.nameAndType("<f>", "I"); }) == "accepted");
  CHECK(with([](Pool& pool) { pool.nameAndType("a/b", "I"); }).contains("Illegal field name"));
  CHECK(with([](Pool& pool) { pool.utf8("😀"); }).contains("Illegal UTF8"));
  CHECK(with([](Pool& pool) { pool.methodType("()V"); }, 50).contains("does not support constant tag 16"));
  CHECK(with([](Pool& pool) {
          pool.dynamic(ConstantTag::Dynamic, 0, "c", "I");
        }).contains("Missing Bootstrap"));

  const auto handle = [&](ReferenceKind kind, ConstantTag tag, const char* name) {
    return with([&](Pool& pool) { pool.methodHandle(kind, pool.member(tag, "T", name, "()V")); });
  };
  CHECK(handle(ReferenceKind::InvokeStatic, ConstantTag::InterfaceMethod, "m") == "accepted");
  CHECK(handle(ReferenceKind::InvokeVirtual, ConstantTag::InterfaceMethod, "m").contains("Invalid constant"));
  CHECK(handle(ReferenceKind::GetField, ConstantTag::Method, "m").contains("Invalid constant"));
  CHECK(handle(ReferenceKind::NewInvokeSpecial, ConstantTag::Method, "m").contains("Bad constructor name"));
  CHECK(handle(ReferenceKind::InvokeSpecial, ConstantTag::Method, "<init>").contains("Bad method name"));
  CHECK(handle(ReferenceKind{10}, ConstantTag::Method, "m").contains("Bad method handle kind"));
}

TEST_CASE("an attribute that is read without checks has exactly its shape") {
  // The constants are 1 "T", 2 its class, 3 and 4 the same for Object, 5 "I", and 9 a method handle.
  const auto with = [](std::string_view name, Bytes contents, int copies = 1) {
    ClassWriter writer(0, "T");
    ConstantPoolBuilder& pool = writer.pool();
    pool.utf8("I");
    pool.intConstant(0);
    REQUIRE(pool.methodHandle(ReferenceKind::GetField, pool.member(ConstantTag::Field, "T", "T", "I")) == 9);
    const bool ofMethod = name == "Exceptions" || name == "MethodParameters";
    AttributesBuilder& attributes = ofMethod ? writer.addMethod(AccessFlags::kNative, "m", "()V")
                                    : name == "ConstantValue"
                                        ? writer.addField(AccessFlags::kStatic, "f", "I")
                                        : writer.attributes();
    for (int i = 0; i < copies; ++i) attributes.add(name, contents);
    return parseVerdict(writer.finish());
  };
  struct Shape {
    std::string_view name;
    std::vector<uint8_t> good;
    size_t constantAt;  // the low byte of an index
  };
  for (Shape shape : std::initializer_list<Shape>{
           {"ConstantValue", {0, 6}, 1},
           {"Exceptions", {0, 1, 0, 4}, 3},
           {"MethodParameters", {1, 0, 1, 0, 0}, 0},
           {"SourceFile", {0, 1}, 1},
           {"Signature", {0, 1}, 1},
           {"EnclosingMethod", {0, 4, 0, 7}, 3},
           {"InnerClasses", {0, 1, 0, 2, 0, 4, 0, 1, 0, 0}, 7},
           {"NestHost", {0, 4}, 1},
           {"NestMembers", {0, 1, 0, 4}, 3},
           {"PermittedSubclasses", {0, 1, 0, 4}, 3},
           {"BootstrapMethods", {0, 1, 0, 9, 0, 1, 0, 6}, 7},
           {"Record", {0, 1, 0, 1, 0, 5, 0, 0}, 5},
       }) {
    CAPTURE(std::string(shape.name));
    CHECK(with(shape.name, shape.good) == "accepted");
    CHECK(with(shape.name, shape.good, 2).contains(shape.name == "Exceptions" ? "accepted" : "Multiple"));
    CHECK(with(shape.name, Bytes(shape.good).first(shape.good.size() - 1)).contains("attribute length"));
    shape.good.push_back(0);
    CHECK(with(shape.name, shape.good).contains("attribute length"));
    shape.good.pop_back();
    shape.good[shape.constantAt] = 8;
    CHECK(with(shape.name, shape.good).starts_with("ClassFormatError"));
  }
  CHECK(with("Unknown", asBytes("anything"), 2) == "accepted");
}

TEST_CASE("the writer shares constants, and sizes a frame by its deepest path") {
  ClassWriter writer(0, "T");
  ConstantPoolBuilder& pool = writer.pool();
  const uint16_t first = pool.longConstant(0);
  CHECK(pool.doubleConstant(0) == first + 2);
  CHECK(pool.doubleConstant(-0.0) == first + 4);
  for (int round = 0; round < 2; ++round) {
    for (int i = 0; i < 1000; ++i) CHECK(pool.intConstant(i) == first + 6 + i);
  }

  CodeBuilder code(pool);
  const CodeBuilder::BytecodeLabel deep = code.newLabel();
  code.pushInt(1 << 20);
  code.pushInt(-129);
  code.branch(Bytecode::Ifeq, deep);
  code.returnValue(JavaType::Boolean);
  code.bind(deep);
  code.invoke(Bytecode::Invokestatic, "T", "f", "()J");
  code.loadConstant(first);
  code.store(JavaType::Long, 299);
  code.invoke(Bytecode::Invokestatic, "T", "g", "(IJ)Z");
  code.returnValue(JavaType::Boolean);
  Arena arena;
  const ByteWriter attribute = code.finish(0);
  const Code decoded = decodeCode(attribute.bytes(), arena);
  CHECK(decoded.maxStack == 5);
  CHECK(decoded.maxLocals == 301);
  CHECK(Instruction(decoded.bytecode, 0).bytecode() == Bytecode::LdcW);
  CHECK(Instruction(decoded.bytecode, 3).immediate() == -129);
  CHECK(Instruction(decoded.bytecode, 6).target() == 10);

  CHECK(refusalOf([&] { pool.utf8(std::string(65536, 'x')); }).contains("at most 65535 bytes"));
  CHECK(refusalOf([&] {
          for (int i = 0; i < 40000; ++i) pool.longConstant(i);
        }).contains("at most 65534 constants"));
}

TEST_CASE("Jasmin reads the same however the file was saved") {
  const std::string source = everythingSource();
  const std::vector expected = assembleOne(source);
  for (const std::string_view lineEnd : {"\r\n", "\r", " \t\n", "\n\n\t"}) {
    std::string saved = "\xEF\xBB\xBF; caf\xE9\n";
    for (const char& c : source) saved += c == '\n' ? lineEnd : std::string_view(&c, 1);
    CHECK(assembleOne(saved) == expected);
  }
  CHECK(assembleOne(source.substr(0, source.size() - 1)) == expected);

  const std::vector classes =
      assembleJasmin(".class A\n.bytecode 50\n.class p.B\n.class C\n.bytecode 51", "");
  REQUIRE(classes.size() == 3);
  CHECK(classes[1].name == "p/B");
  for (size_t i = 0; i < 3; ++i) CHECK(classes[i].file[7] == 49 + i);
}

TEST_CASE("an error in Jasmin has its line and column") {
  const std::string method = ".class T|.method m()V|";
  const std::initializer_list<TextCase> cases{
      {"", "1:1: error: expected '.class' or '.interface'"},
      {"\r\npublic class T {", "2:1: error: expected '.class' or '.interface', found 'public'"},
      {std::string("\xFF\xFE.\0c\0", 6), "1:1: error: this is not UTF-8"},
      {".class T|.class T", "2:8: error: the class T is defined twice"},
      {".class T|.field é I 3", "2:12: error: expected the end of the line, found '3'"},
      {".class T|.field f Ljava/lang/String", "2:10: error: expected a type descriptor"},
      {".class T|.method m(int)V", "2:9: error: expected a method's name and descriptor"},
      {method + "return", "3:7: error: expected '.end method' before the end of the file"},
      {method + ".end method", "3:1: error: a method needs instructions"},
      {method + "\ticonst_9", "3:2: error: unknown instruction 'iconst_9'"},
      {method + "bipush 128", "3:8: error: expected an integer from -128 to 127, found '128'"},
      {method + "bipush  ; what?", "3:7: error: expected an integer"},
      {method + "ldc 2147483648", "3:5: error: expected an integer from"},
      {method + "ldc 1e39", "3:5: error: expected a number that fits a float"},
      {method + "ldc \"open", "3:5: error: this quotation does not end"},
      {method + R"(ldc "\q")", "3:5: error: bad escape"},
      {method + "ldc \"caf\xE9\"", "3:5: error: this is not UTF-8"},
      {method + "getstatic out I", "3:11: error: expected a class and a member"},
      {method + "goto Nowhere|.end method", "3:6: error: this method has no label 'Nowhere'"},
      {method + "A:|A: return", "4:1: error: the label 'A' is defined twice"},
      {method + "tableswitch 0 5|A|default: A", "3:1: error: the tableswitch has 1 labels"},
      {method + "lookupswitch|1: A|1: A", "5:1: error: the lookupswitch has the key 1 twice"},
      {method + "goto A|" + repeated("nop|", 32765) + "A: return|.end method",
       "3:6: error: this label is more"},
      {method + repeated("nop|", 65536), "65538:1: error: the method is longer than 65535 bytes"},
      {method + "ldc \"" + repeated("é", 32768) + "\"", "3:1: error: A name or a string can have at most"},
      {".class T|.annotation visible A|" + repeated("a @ A = .annotation|", 99),
       "35:1: error: annotations are"},
  };
  for (const TextCase& each : cases) {
    const std::string error = assemblyErrorOf(each.text);
    CHECK_MESSAGE(error.starts_with(each.expected), error);
  }
}

TEST_CASE("modified UTF-8") {
  const std::u16string text(u"a\0é€😀", 6);
  const std::string standard("a\0é€😀", 11);
  const std::string modified = "a\xC0\x80é€\xED\xA0\xBD\xED\xB8\x80";
  CHECK(toModifiedUtf8(text) == modified);
  CHECK(toModifiedUtf8(standard) == modified);
  CHECK(toUtf8(text) == standard);
  CHECK(toUtf8(modified) == standard);
  CHECK((toUtf16(modified) == text && toUtf16(standard) == text));
  CHECK(toUtf8(u"\xD83Dx\xDE00") == "?x?");
  CHECK((toUtf16("\x80x\xE2\x82") == u"\uFFFDx\uFFFD\uFFFD"));

  CHECK(isModifiedUtf8(modified));
  for (const std::string_view bad : {std::string_view(standard), {"\xC3"}, {"\x80"}, {"\xC1\x81"}, {"😀"}}) {
    CHECK_FALSE(isModifiedUtf8(bad));
  }
  CHECK(isModifiedUtf8("\xC1\x81", true));
}

}  // namespace demi
