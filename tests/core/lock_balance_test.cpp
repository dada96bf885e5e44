#include "core/classfile/lock_balance.h"

#include <doctest/doctest.h>

#include "core/base/arena.h"
#include "core/classfile/class_file.h"
#include "core/classfile/jasmin.h"
#include "tests/core/refusal.h"

namespace demi {
namespace {

// `body` is that of a method whose locals are two objects and an int.
bool isBalanced(const std::string& body) {
  const std::string text =
      ".class T|.method static m(Ljava/lang/Object;Ljava/lang/Object;I)V|" + body + "|.end method";
  const std::vector bytes = assembleJasmin(withLineBreaks(text), "").front().file;
  Arena arena;
  const ClassFile file = parseClassFile(bytes, "T", FormatChecks::All, arena);
  const Bytes attribute = file.methods.front().attributes.find(file.pool, "Code").value_or(Bytes{});
  return hasBalancedLocks(decodeCode(attribute, arena), file.pool);
}

// What javac makes of a synchronized block.
std::string synchronizedOnFirst(const std::string& inside, const std::string& caught = "all") {
  return ".catch " + caught +
         " from In to Out using Handler|.catch all from Handler to Again using Handler|" +
         "aload_0|dup|astore_3|monitorenter|In:|" + inside +
         "|aload_3|monitorexit|Out:|return|Handler:|astore 4|aload_3|monitorexit|Again:|aload 4|athrow";
}

TEST_CASE("a synchronized block is balanced, unless its handler or its local is tampered with") {
  const std::string call = "invokestatic T/f()V";
  CHECK(isBalanced(synchronizedOnFirst(call)));
  CHECK(isBalanced(synchronizedOnFirst("Loop:|aload_1|astore_0|" + call + "|iload_2|ifne Loop")));
  CHECK(isBalanced(synchronizedOnFirst("aload_1|monitorenter|aload_1|monitorexit")));
  CHECK_FALSE(isBalanced(synchronizedOnFirst(call, "java/lang/Exception")));
  CHECK_FALSE(isBalanced(synchronizedOnFirst("aload_1|astore_3")));
  CHECK_FALSE(isBalanced(synchronizedOnFirst("iload_2|ifeq Kept|aload_1|astore_3|Kept:")));
  CHECK_FALSE(isBalanced(synchronizedOnFirst("aload_3|" + call + "|aload_1|astore_3|" + call + "|astore_3")));
  CHECK_FALSE(isBalanced(synchronizedOnFirst("aload_1|monitorenter|aload_1|monitorexit|iload_2|ifeq Out")));
}

TEST_CASE("a locked object is followed through the operand stack") {
  CHECK(isBalanced("aload_0|dup|monitorenter|iload_2|swap|monitorexit|pop|return"));
  CHECK(isBalanced("aload_0|aload_1|dup_x1|monitorenter|pop|iload_2|ifeq Next|Next:|monitorexit|return"));
  CHECK_FALSE(isBalanced("aload_0|aload_1|dup_x1|monitorenter|monitorexit|pop|return"));
}

TEST_CASE("every path must exit what it entered, in order") {
  CHECK(isBalanced("sipush -15677|pop|return"));  // the bytes of both instructions, as an operand
  CHECK_FALSE(isBalanced("aload_0|monitorenter|return"));
  CHECK_FALSE(isBalanced("aload_0|monitorexit|return"));
  CHECK_FALSE(isBalanced("Loop:|aload_0|monitorenter|goto Loop"));
  CHECK_FALSE(isBalanced("aload_0|monitorenter|aconst_null|athrow"));
  CHECK_FALSE(
      isBalanced(".catch all from In to Out using Out|aload_0|monitorenter|In:|aload_1|monitorenter|"
                 "aload_0|monitorexit|aload_1|monitorexit|return|Out:|aload_0|monitorexit|athrow"));
}

}  // namespace
}  // namespace demi
