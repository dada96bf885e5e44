#include "runtime/jdk/intrinsic_rows.h"

#include <doctest/doctest.h>

#include <algorithm>
#include <vector>

#include "core/base/arena.h"
#include "core/base/os_memory.h"
#include "core/classfile/class_file.h"
#include "core/classfile/jimage.h"
#include "runtime/jdk/rows.h"
#include "tests/runtime/jdk/installed_jdk.h"

namespace demi::test {
namespace {

class InstalledClasses {
 public:
  std::vector<MemberInfo> methodsOf(jdk::ClassRow type) {
    const Bytes bytes = image_.contents(image_.findClass(type.name()).value_or(JImage::Resource{}), arena_);
    return parseClassFile(bytes, type.name(), FormatChecks::Bounds, arena_).methods;
  }

 private:
  MappedFile file_{findJdk().home + "/lib/modules"};
  JImage image_{file_.bytes()};
  Arena arena_;
};

TEST_CASE("each row of an intrinsic names a method of the installed JDK") {
  InstalledClasses classes;
  for (const jdk::IntrinsicRow& row : jdk::intrinsicRows()) {
    if (!row.versions.has(test::installedVersion()) || row.versions.overlaps(jdk::kOptional)) continue;
    INFO(std::string(row.holder.name()), " ", std::string(row.name), std::string(row.descriptor));
    CHECK(std::ranges::any_of(classes.methodsOf(row.holder), [&](const MemberInfo& method) {
      return method.name.view() == row.name && method.descriptor.view() == row.descriptor;
    }));
  }
}

TEST_CASE("each of Unsafe's native methods that take an object and an offset first is known as an accessor") {
  InstalledClasses classes;
  size_t accessors = 0;
  for (const MemberInfo& method : classes.methodsOf(jdk::kUnsafe)) {
    const std::string name(method.name.view());
    if (!method.access.isNative() || !method.descriptor.view().starts_with("(Ljava/lang/Object;J") ||
        name.ends_with("Memory0"))
      continue;
    INFO(name);
    CHECK(jdk::parseUnsafeAccessor(name, method.descriptor.view()).has_value());
    ++accessors;
  }
  // Plain and volatile loads and stores of nine types, and two kinds of exchange of three.
  CHECK(accessors == (4 * 9) + (2 * 3));
}

TEST_CASE("an accessor's name gives its verb, type and ordering") {
  using enum UnsafeAccessor::Verb;
  using ir::MemoryOrder;
  const auto means = [](std::string_view name, std::string_view descriptor, UnsafeAccessor expected) {
    const std::optional found = jdk::parseUnsafeAccessor(name, descriptor);
    return found && found->verb == expected.verb && found->type == expected.type &&
           found->order == expected.order;
  };
  CHECK(means("getCharUnaligned", "(Ljava/lang/Object;J)C", {Get, JavaType::Char, MemoryOrder::Plain}));
  CHECK(means("putLongRelease", "(Ljava/lang/Object;JJ)V", {Put, JavaType::Long, MemoryOrder::Release}));
  CHECK(means("getAndAddIntAcquire", "(Ljava/lang/Object;JI)I",
              {GetAndAdd, JavaType::Int, MemoryOrder::Volatile}));
  CHECK(means("weakCompareAndSetIntPlain", "(Ljava/lang/Object;JII)Z",
              {CompareAndSet, JavaType::Int, MemoryOrder::Volatile}));

  CHECK_FALSE(jdk::parseUnsafeAccessor("getInt", "(J)I"));
  CHECK_FALSE(jdk::parseUnsafeAccessor("getCharUnaligned", "(Ljava/lang/Object;JZ)C"));
  CHECK_FALSE(jdk::parseUnsafeAccessor("getAndAddByte", "(Ljava/lang/Object;JB)B"));
  CHECK_FALSE(jdk::parseUnsafeAccessor("getAndBitwiseOrInt", "(Ljava/lang/Object;JI)I"));
}

}  // namespace
}  // namespace demi::test
