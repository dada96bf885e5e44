#include "core/classfile/verifier.h"

#include <doctest/doctest.h>
#include <fmt/core.h>

#include <map>
#include <set>

#include "core/base/arena.h"
#include "core/classfile/class_writer.h"
#include "core/classfile/jasmin.h"
#include "core/classfile/subroutines.h"
#include "tests/core/refusal.h"

namespace demi {
namespace {

// A few of the JDK's classes, and T, which extends AbstractList.
class ToyHierarchy final : public ClassHierarchy {
 public:
  std::set<std::string> loaded;
  std::string_view hidden;

  std::string_view hiddenName() override { return hidden; }
  bool isInterface(std::string_view name) override {
    loaded.emplace(name);
    return name == "java/util/List" || name == "java/lang/Runnable";
  }
  bool isSubclass(std::string_view name, std::string_view ancestor) override {
    loaded.emplace(name);
    while (name != ancestor && supers_.contains(name)) name = supers_.at(name);
    return name == ancestor;
  }
  bool hasSuperclassNamed(std::string_view name) override {
    return name == "java/util/AbstractList" || name == "java/lang/Object";
  }
  bool isProtectedInOtherPackage(MemberKind /*kind*/, std::string_view owner, std::string_view name,
                                 std::string_view /*descriptor*/) override {
    return name == "modCount" || name == "clone" || (name == "<init>" && owner != "java/lang/Object");
  }

 private:
  std::map<std::string_view, std::string_view> supers_{{"T", "java/util/AbstractList"},
                                                       {"java/util/ArrayList", "java/util/AbstractList"},
                                                       {"java/lang/Integer", "java/lang/Number"},
                                                       {"java/lang/Long", "java/lang/Number"},
                                                       {"java/lang/Error", "java/lang/Throwable"}};
};

std::string verifyBytes(Bytes file, ToyHierarchy& hierarchy) {
  Arena arena;
  return refusalOf([&] { verifyClass(parseClassFile(file, "T", FormatChecks::All, arena), hierarchy); });
}

// `code` is a whole method, or the body of one whose locals are an int, a String, an int[] and a long.
std::vector<uint8_t> assembleForVerifier(int version, std::string_view code) {
  const std::string text = fmt::format(
      ".bytecode {}|.class T|.super java/util/AbstractList|.field own I|{}{}|.end method", version,
      code.starts_with(".method") ? "" : ".method static m(ILjava/lang/String;[IJ)V|", code);
  return assembleJasmin(withLineBreaks(text), "").front().file;
}

std::string verifyText(int version, std::string_view code) {
  ToyHierarchy hierarchy;
  return verifyBytes(assembleForVerifier(version, code), hierarchy);
}

struct VerifierCase {
  std::string_view code;
  std::string_view verdict;
};

void checkVerdicts(std::initializer_list<int> versions, std::initializer_list<VerifierCase> cases) {
  for (const int version : versions) {
    for (const VerifierCase& each : cases) {
      const std::string verdict = verifyText(version, each.code);
      CHECK_MESSAGE(verdict.contains(each.verdict), fmt::format("{} in {}: {}", each.code, version, verdict));
    }
  }
}

}  // namespace

// HotSpot accepts and refuses the same in each of the next four tests.
TEST_CASE("both ways of verifying check what each instruction takes") {
  checkVerdicts(
      {49, 52},
      {
          {"iload_0|aload_1|iadd|return", "Type 'java/lang/String' is not assignable to integer"},
          {"iload_0|monitorenter|return", "not assignable to reference type"},
          {"aload_0|return", "Bad local variable type"},
          {"iinc 1 1|return", "Bad local variable type"},
          {"iload 4|return", "Bad local variable type"},
          {"iconst_0|istore 4|lload_3|return", "Bad local variable type"},
          {"lconst_0|lstore_0|aload_1|return", "Bad local variable type"},
          {"lconst_0|lstore_2|lload_3|return", "Bad local variable type"},
          {".limit locals 5|lconst_0|lstore 4|return", "Illegal local variable number"},
          {"pop|return", "underflow"},
          {".limit stack 1|lconst_0|return", "overflow"},
          {".limit stack 1|iconst_0|dup|return", "overflow"},
          {"lconst_0|pop|return", "split a long"},
          {"lconst_0|iconst_0|pop2|return", "split a long"},
          {"lconst_0|iconst_0|swap|return", "split a long"},
          {"lconst_0|iconst_0|dup_x1|return", "split a long"},
          {"iconst_0|lconst_0|dup_x2|return", "split a long"},
          {"iconst_0|lconst_0|iconst_0|dup2_x2|return", "split a long"},
          {"lconst_0|dconst_0|dup2_x2|return", "accepted"},
          {"nop", "falls through code end"},
          {"goto End|End:", "Illegal target"},
          {"iconst_0|ireturn", "does not expect a return value"},
          {".method static m()I|return", "expects a return value"},
          {".method static m()J|iconst_0|ireturn", "Bad return type"},
          {".method static m()Ljava/lang/Number;|ldc \"\"|areturn", "Bad return type"},
          {"aload_1|athrow", "not assignable to 'java/lang/Throwable'"},
          {"aload_1|arraylength|return", "in arraylength"},
          {"aload_2|iconst_0|aaload|return", "in aaload"},
          {"aload_2|iconst_0|baload|return", "in baload"},
          {"aload_2|iconst_0|fconst_0|fastore|return", "in fastore"},
          {"aconst_null|iconst_0|aaload|athrow", "accepted"},
          {"iconst_1|anewarray [I|iconst_0|aaload|iconst_0|iaload|return", "accepted"},
          {"iconst_1|anewarray T|iconst_0|iconst_0|aastore|return", "Bad type on operand stack"},
          {"iconst_1|iconst_1|multianewarray [I 2|return", "Illegal dimension"},
          {"new [I|return", "Illegal new"},
          {"aload_2|putstatic T/f Ljava/lang/Cloneable;|return", "accepted"},
          {"aload_2|putstatic T/f [Ljava/lang/Object;|return", "Bad type on operand stack"},
          {"aload_2|putstatic T/f [J|return", "Bad type on operand stack"},
          {"getstatic T/f [[I|putstatic T/f [Ljava/lang/Object;|return", "accepted"},
          {"getstatic T/f [Ljava/lang/Long;|putstatic T/f [Ljava/lang/Number;|return", "accepted"},
          {"getstatic T/f [Ljava/lang/Number;|putstatic T/f [Ljava/lang/Long;|return", "Bad type"},
          {"aload_1|invokeinterface java/lang/Runnable/run()V|return", "accepted"},
          {"aload_1|invokeinterface java/lang/Runnable/run()V 2|return", "Inconsistent args count"},
          {"aload_1|getfield T/own I|return", "not assignable to 'T'"},
          {"aload_1|invokevirtual T/size()I|return", "not assignable to 'T'"},
          {"aload_1|invokespecial java/lang/String/length()I|return", "Bad invokespecial"},
          {"aload_1|invokespecial java/lang/Object/hashCode()I|return", "not assignable to 'T'"},
          {"invokestatic T/<init>()V|return", "Illegal call to internal method"},
          {".catch java/lang/String from A to B using B|A: return|B: athrow", "not a subclass of Throwable"},
      });
}

TEST_CASE("objects are initialized once before use, and protected members are protected") {
  checkVerdicts(
      {49, 52},
      {
          {"new T|invokevirtual T/size()I|return", "Type uninitialized 0 is not assignable"},
          {"new T|checkcast T|return", "Type uninitialized 0 is not assignable"},
          {"new T|iconst_0|putfield T/own I|return", "Type uninitialized 0 is not assignable"},
          {"new T|invokespecial java/lang/Object/<init>()V|return", "Call to wrong <init>"},
          {"new T|dup|invokespecial T/<init>()V|invokespecial T/<init>()V|return", "when invoking <init>"},
          {"new T|new T|invokespecial T/<init>()V|getfield T/own I|return", "uninitialized 0"},
          {"new T|dup|astore_0|invokespecial T/<init>()V|aload_0|getfield T/own I|return", "accepted"},
          {".method <init>()V|return", "Constructor must call"},
          {".method <init>()V|aconst_null|astore_0|return", "Constructor must call"},
          {".method <init>()V|aload_0|invokespecial java/lang/Object/<init>()V|return", "Bad <init>"},
          {".method <init>()V|aload_0|getfield T/own I|aconst_null|athrow", "uninitializedThis"},
          {".method <init>()V|aload_0|iconst_0|putfield T/modCount I|aconst_null|athrow",
           "uninitializedThis"},
          {".method <init>()V|aload_0|iconst_0|putfield T/own I|aconst_null|athrow", "accepted"},
          {".method m()V|aload_0|getfield java/util/AbstractList/modCount I|return", "accepted"},
          {"getstatic T/f Ljava/util/ArrayList;|getfield java/util/AbstractList/modCount I|return",
           "protected"},
          {"aload_1|invokevirtual java/lang/Object/clone()Ljava/lang/Object;|return", "protected"},
          {"aload_2|invokevirtual java/lang/Object/clone()Ljava/lang/Object;|return", "accepted"},
          {"new java/util/AbstractList|invokespecial java/util/AbstractList/<init>()V|return", "protected"},
      });
}

TEST_CASE("stack maps must be there, and be true") {
  checkVerdicts(
      {52}, {
                {"iload_0|ifeq A|A: return", "Expecting a stackmap frame at branch target 4"},
                {"return|return", "Expecting a stack map frame"},
                {"goto A|A:|.stack|locals Integer|.end stack|iload_0|return", "accepted"},
                {"goto A|A:|.stack|locals Integer|.end stack|aload_1|return", "Bad local variable type"},
                {"goto A|A:|.stack|locals Float|.end stack|return", "Inconsistent stackmap frames"},
                {"nop|.stack|locals Top Object T|.end stack|return", "does not match stack map"},
                {"iconst_0|.stack|.end stack|return", "stack size doesn't match"},
                {"return|.stack|.end stack|iadd|return", "underflow"},
                {"sipush 1|.stack|offset 1|.end stack|return", "bad offset"},
                {"A: return|.stack|locals Uninitialized A|.end stack|return", "ClassFormatError"},
                {"return|.stack|locals Long Long Long|.end stack|return", "ClassFormatError"},
                {".method <init>()V|goto A|A:|.stack|.end stack|return", "flags are not assignable"},
                {".method <init>()V|goto A|A:|.stack|locals UninitializedThis|.end stack|aconst_null|athrow",
                 "accepted"},
                {"aload_2|putstatic T/f Ljava/lang/Runnable;|return", "Bad type on operand stack"},
                {".catch all from A to B using B|A: fconst_0|fstore_0|return|B:|.stack|locals Integer|"
                 "stack Object java/lang/Throwable|.end stack|athrow",
                 "Inconsistent stackmap frames"},
                {".catch all from A to B using C|fconst_0|A: fstore_0|B: return|C:|.stack|locals Integer|"
                 "stack Object java/lang/Throwable|.end stack|athrow",
                 "accepted"},
                {"jsr A|A: return", "Bad instruction"},
            });
  checkVerdicts({50}, {{"iload_0|ifeq A|A: return", "accepted"}, {"jsr A|A: pop2", "underflow"}});
  checkVerdicts({51},
                {{"invokestatic interface java/util/List/of()Ljava/util/List;|return", "Illegal type"}});
  checkVerdicts({48}, {{"ldc T|return", "Illegal type at constant pool"}});
}

TEST_CASE("inference merges paths, and follows subroutines") {
  checkVerdicts(
      {49},
      {
          {"return|iadd|athrow|nop", "accepted"},
          {".limit locals 5|return|iload 9", "Illegal local variable number"},
          {"A: iconst_0|goto A", "Inconsistent stack height"},
          {"iconst_0|iload_0|ifeq A|pop|aconst_null|A: return", "Mismatched stack types"},
          {"iload_0|ifeq A|iconst_0|istore_1|A: return", "accepted"},
          {"A: aload_1|istore_0|goto A", "Bad type on operand stack"},
          {"A: aload_1|pop|iconst_0|istore_1|goto A", "Bad local variable type"},
          {"getstatic T/f Ljava/lang/Long;|iload_0|ifeq A|pop|getstatic T/f Ljava/lang/Integer;|"
           "A: putstatic T/f Ljava/lang/Number;|return",
           "accepted"},
          {"getstatic T/f Ljava/lang/Long;|iload_0|ifeq A|pop|aload_1|A: putstatic T/f "
           "Ljava/lang/Number;|return",
           "'java/lang/Long'"},
          {"getstatic T/f [Ljava/lang/Long;|iload_0|ifeq A|pop|getstatic T/f [Ljava/lang/Integer;|"
           "A: iconst_0|aaload|putstatic T/f Ljava/lang/Number;|return",
           "accepted"},
          {"getstatic T/f [B|iload_0|ifeq A|pop|getstatic T/f [Z|A: iconst_0|baload|return", "in baload"},
          {"aload_2|iload_0|ifeq A|pop|aload_1|A: putstatic T/f Ljava/lang/Runnable;|return", "accepted"},
          {".catch all from A to B using B|A: iconst_0|istore_1|return|B: aload_1|return",
           "Bad local variable"},
          {".catch all from A to B using C|new T|dup|astore_0|A: invokespecial T/<init>()V|B: return|"
           "C: aload_0|invokespecial T/<init>()V|return",
           "Bad local variable type"},
          {".method <init>(I)V|iload_1|ifeq A|aload_0|invokespecial java/util/AbstractList/<init>()V|A: "
           "return",
           "Constructor must call"},
          // A subroutine leaves alone the locals that it does not touch, whatever each caller has there.
          {"jsr S|aload_1|pop|iconst_0|istore_1|jsr S|iload_1|return|S: astore_2|ret 2", "accepted"},
          {"jsr S|aload_1|return|S: astore_2|iconst_0|istore_1|ret 2", "Bad local variable type"},
          {"jsr S|return|S: astore_2|aload_2|return", "Bad local variable type"},
          {"jsr S|return|S: athrow", "return address is not assignable"},
          {"jsr S|return|S: pop|ret 1", "Register 1 does not contain"},
          {"jsr S|return|S: astore_2|aconst_null|astore_2|ret 2", "Register 2 does not contain"},
          {"ret 0", "Register 0 does not contain"},
          {"jsr S|ret 2|S: astore_2|ret 2", "Register 2 does not contain"},
          {"jsr S|return|S: astore_2|jsr S|ret 2", "Recursive call"},
          {"goto A|S: astore_2|ret 2|A: jsr S", "falls through code end"},
          {"aload_2|putstatic T/f Ljava/lang/Runnable;|return", "accepted"},
      });
}

TEST_CASE("a verify error says where it is") {
  CHECK(verifyText(49, "jsr S|return|S: astore_2|fload_0|ret 2") ==
        "VerifyError: Bad local variable type\nException Details:\n  Location:\n"
        "    T.m(ILjava/lang/String;[IJ)V @5: fload_0\n  Reason:\n    Type integer is not assignable to "
        "float\n");
}

TEST_CASE("an operand may not be an int on one path and a reference on another") {
  checkVerdicts({52}, {{"iconst_0|.stack|stack Top|.end stack|return", "an operand has the type top"}});
}

TEST_CASE("instructions are decoded only as far as the code goes") {
  const auto verifyRaw = [](std::initializer_list<uint8_t> bytes, Bytes stackMaps = {}) {
    ClassWriter writer(0, "T");
    CodeBuilder code(writer.pool());
    code.raw().append(bytes);
    code.setMaxStack(2);
    code.setMaxLocals(2);
    code.attributes().add("StackMapTable", stackMaps);
    writer.addMethod(AccessFlags::kStatic, "m", "(J)V", code);
    ToyHierarchy hierarchy;
    return verifyBytes(writer.finish(), hierarchy);
  };
  CHECK(verifyRaw({0xca}).contains("Bad instruction"));
  CHECK(verifyRaw({0xc4}).contains("Bad wide"));
  CHECK(verifyRaw({0xc4, 0x60, 0, 0}).contains("Bad wide"));
  CHECK(verifyRaw({0x11, 0}).contains("middle of an instruction"));
  CHECK(verifyRaw({0xab, 0, 0, 0, 0, 0, 0, 0}).contains("middle of an instruction"));
  CHECK(verifyRaw({0xab, 0, 0, 0, 0, 0, 0, 0, 0x20, 0, 0, 0}).contains("number of cases"));
  CHECK(verifyRaw({0xaa, 0, 0, 0, 0, 0, 0, 0, 0x80, 0, 0, 0, 0x7f, 0xff, 0xff, 0xff})
            .contains("number of cases"));
  CHECK(verifyRaw({0xaa, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0}).contains("low must be"));
  CHECK(verifyRaw({0xa7, 0, 1}).contains("Illegal target"));
  CHECK(verifyRaw({0xa7, 0xff, 0xff}).contains("Illegal target"));
  CHECK(verifyRaw({0x03, 0xbc, 12}).contains("Bad type in newarray"));
  CHECK(verifyRaw({0x12, 1}).contains("Illegal type at constant pool entry 1"));
  CHECK(verifyRaw({0xb2, 0xff, 0xff}).contains("Illegal type at constant pool entry 65535"));

  using Table = std::vector<uint8_t>;
  CHECK(verifyRaw({0, 0xb1}, Table{0, 1, 250, 0, 1}) == "accepted");
  CHECK(verifyRaw({0, 0xb1}, Table{0, 1, 249, 0, 1}).contains("bad chop"));
  CHECK(verifyRaw({0, 0xb1}, Table{0, 1, 128}).contains("reserved frame type"));
  CHECK(verifyRaw({0, 0xb1}, Table{0, 1, 65, 7, 0, 1}).contains("bad class index"));
  CHECK(verifyRaw({0, 0xb1}, Table{0, 2, 1}).contains("beyond the end"));
}

TEST_CASE("the verifier loads a class only when a use depends on it") {
  using Names = std::set<std::string>;
  const auto loadedBy = [](std::string_view code) {
    ToyHierarchy hierarchy;
    CHECK(verifyBytes(assembleForVerifier(49, code), hierarchy) == "accepted");
    return hierarchy.loaded;
  };
  CHECK(loadedBy("getstatic T/f LA;|dup|putstatic T/f LA;|putstatic T/f Ljava/lang/Object;|return").empty());
  CHECK(loadedBy("getstatic T/f LA;|iload_0|ifeq J|pop|getstatic T/f LB;|J: checkcast C|return").empty());
  CHECK(loadedBy("getstatic T/f LA;|putstatic T/f Ljava/util/List;|return") == Names{"java/util/List"});
  CHECK(loadedBy("getstatic T/f [Ljava/lang/Long;|putstatic T/f [Ljava/lang/Number;|return") ==
        Names{"java/lang/Long", "java/lang/Number"});
}

TEST_CASE("a descriptor cannot name a hidden class") {
  ToyHierarchy hierarchy;
  hierarchy.hidden = "T+0x1";
  CHECK(verifyBytes(assembleForVerifier(52, ".method m()I|aload_0|getfield T/own I|ireturn"), hierarchy) ==
        "accepted");
  CHECK(verifyBytes(assembleForVerifier(52, ".method m(LT;)I|aload_1|getfield T/own I|ireturn"), hierarchy)
            .contains("Type 'T' is not assignable to 'T+0x1'"));
}

TEST_CASE("large methods pass, and those past a limit are refused") {
  const auto numbered = [](std::string_view pattern, int count) {
    std::string text;
    for (int i = 0; i < count; ++i) text += fmt::format(fmt::runtime(pattern), i, i + 1, i + 10);
    return text;
  };
  CHECK(verifyText(52, repeated("nop|", 65534) + "return") == "accepted");
  CHECK(verifyText(49, "iconst_0|istore 500|" + numbered("iload_0|ifeq L{0}|L{0}:", 15000) + "return") ==
        "accepted");
  // Twelve thousand copies of a subroutine, each with a handler of its own.
  CHECK(verifyText(49, ".catch all from A to B using B|" + repeated("jsr_w S|", 12000) +
                           "return|S: astore_0|A: iconst_0|istore_1|ret 0|B: athrow") == "accepted");
  // Two thousand classes meet in one local.
  CHECK(verifyText(49, "Top: iload_0|tableswitch 0|" + numbered("L{0}|", 2000) + "default: L0|" +
                           numbered("L{0}: getstatic T/f LC{0};|astore_1|goto Top|", 2000)) == "accepted");

  CHECK(verifyText(49, "iconst_0|istore 65000|" + numbered("iload_0|ifeq L{0}|L{0}:", 1000) +
                           repeated("nop|", 60000) + "return")
            .contains("Too many locals and branch targets"));
  CHECK(verifyText(52,
                   "iconst_0|istore 65000|" + repeated("new T|invokespecial T/<init>()V|", 10000) + "return")
            .contains("Too complex to verify"));
  const auto nested = [&](std::string_view calls, int depth) {
    return verifyText(49, "jsr S0|return|" +
                              numbered(fmt::format("S{{0}}: astore {{2}}|{}ret {{2}}|", calls), depth) +
                              fmt::format("S{}: astore_0|ret 0", depth));
  };
  CHECK(nested("jsr S{1}|", 63) == "accepted");
  CHECK(nested("jsr S{1}|", 64).contains("nested more than 64 deep"));
  CHECK(nested("jsr S{1}|jsr S{1}|", 40).contains("more than 1 MB"));
}

TEST_CASE("each copy of a subroutine has its own handlers, and the original's lines") {
  const std::vector bytes = assembleForVerifier(
      49, ".catch all from A to B using B|.line 1|jsr S|jsr S|return|.line 2|S: astore_1|A: ret 1|B: athrow");
  Arena arena;
  const ClassFile file = parseClassFile(bytes, "T", FormatChecks::All, arena);
  const Code original = decodeCode(*file.methods[0].attributes.find(file.pool, "Code"), arena);
  const Code code = inlineSubroutines(original, 49, arena);
  REQUIRE(code.handlers.size() == 2);
  CHECK(code.handlers[0].end <= code.handlers[1].start);
  CHECK(code.lineNumber(code.encodeLineTable(file.pool), kInlinedCallLength) == 1);
  for (const ExceptionHandler& handler : code.handlers) {
    CHECK(code.originalBci[handler.start] == original.handlers[0].start);
    CHECK(Bytecode{code.bytecode[handler.handler]} == Bytecode::Athrow);
    CHECK(code.lineNumber(code.encodeLineTable(file.pool), handler.handler) == 2);
  }
  CHECK(inlineSubroutines(code, 49, arena).bytecode.data() == code.bytecode.data());
}

}  // namespace demi
