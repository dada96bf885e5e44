// Holds every row of the natives' tables against the JDK: the one that JAVA_HOME names, or else the build's.
#include "runtime/vm/native_tables.h"

#include <doctest/doctest.h>
#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "core/base/arena.h"
#include "core/base/function_ref.h"
#include "core/base/os_memory.h"
#include "core/classfile/class_file.h"
#include "core/classfile/jimage.h"
#include "runtime/jdk/loaded_jdk.h"
#include "runtime/natives/native.h"
#include "tests/core/aborts.h"
#include "tests/runtime/jdk/installed_jdk.h"
#include "tests/runtime/vm/booted_vm.h"

namespace demi {
namespace {

class TableCheck {
 public:
  explicit TableCheck(const NativeTables& tables) {
    for (const auto kind : {tables.natives, tables.replacements}) {
      forEachRow(kind, [&](std::string_view type, const NativeMethod& row) {
        if (!described_.insert(keyOf(type, row.name(), row.descriptor())).second)
          note(type, row, "has two rows");
      });
    }
    forEachRow(tables.natives,
               [&](std::string_view type, const NativeMethod& row) { check(type, row, true); });
    forEachRow(tables.replacements,
               [&](std::string_view type, const NativeMethod& row) { check(type, row, false); });
  }

  // A line for each.
  const std::string& faults() const { return faults_; }
  size_t rowCount() const { return described_.size(); }

 private:
  static std::string keyOf(std::string_view type, std::string_view name, std::string_view descriptor) {
    return fmt::format("{}.{}{}", type, name, descriptor);
  }

  static void forEachRow(std::span<const NativeClass* const> tables,
                         FunctionRef<void(std::string_view type, const NativeMethod&)> visit) {
    for (const NativeClass* table : tables) {
      for (const NativeMethod& row : *table->methods) {
        if (row.versions().has(test::installedVersion())) visit(table->name, row);
      }
    }
  }

  void note(std::string_view type, const NativeMethod& row, std::string_view fault) {
    faults_ += fmt::format("{} {}\n", keyOf(type, row.name(), row.descriptor()), fault);
  }

  std::vector<MemberInfo> methodsNamed(std::string_view type, std::string_view name) {
    const std::optional resource = image_.findClass(type);
    if (!resource) return {};
    std::vector methods =
        parseClassFile(image_.contents(*resource, arena_), type, FormatChecks::Bounds, arena_).methods;
    std::erase_if(methods, [&](const MemberInfo& method) { return method.name.view() != name; });
    return methods;
  }

  void check(std::string_view type, const NativeMethod& row, bool mustBeNative) {
    const std::vector namesakes = methodsNamed(type, row.name());
    const auto method = std::ranges::find(namesakes, row.descriptor(),
                                          [](const MemberInfo& info) { return info.descriptor.view(); });
    const bool exists = method != namesakes.end();
    if (exists && method->access.isNative() == mustBeNative && !method->access.isAbstract()) {
      if (!row.fits(method->access.isStatic()))
        note(type, row, method->access.isStatic() ? "is static" : "has a receiver");
    } else if (!row.versions().overlaps(jdk::kOptional)) {
      note(type, row, !exists ? "does not exist" : mustBeNative ? "is not native" : "has no bytecode");
    } else {
      // This update may lack it. But if it has a native of that name without a row, that is the one meant.
      for (const MemberInfo& other : namesakes) {
        if (other.access.isNative() && !described_.contains(keyOf(type, row.name(), other.descriptor.view())))
          note(type, row, fmt::format("should be {}", other.descriptor.view()));
      }
    }
  }

  MappedFile file_{findJdk().home + "/lib/modules"};
  JImage image_{file_.bytes()};
  Arena arena_;
  std::set<std::string> described_;
  std::string faults_;
};

TEST_CASE("every native's row fits the JDK") {
  const TableCheck check(kNativeTables);
  CHECK(check.faults() == "");
  CHECK(check.rowCount() > 500);
}

int32_t hashOfNothing(JavaThread& /*thread*/, const Handle& /*self*/, const Handle& /*object*/) { return 0; }
bool isInstanceOfNothing(JavaThread& /*thread*/, const Handle& /*object*/) { return false; }

constexpr std::initializer_list<NativeMethod> kWrongOfObject{
    {"notify", "()V", kDoNothing},
    {"notify", "()V", kDoNothing},
    {"notifyAll", "(I)V", kDoNothing},
    {"toString", "()Ljava/lang/String;", kReturnNull},
    {"hashCode", "()J", kReturn<int64_t{0}>, jdk::kAll | jdk::kOptional},
    // This is no fault.
    {"inOtherUpdates", "()V", kDoNothing, jdk::kAll | jdk::kOptional},
    // Of these, only the one for the installed JDK is.
    {"inSomeVersions", "()V", kDoNothing, jdk::k17},
    {"inSomeVersions", "()V", kDoNothing, jdk::kSince21},
};
constexpr std::initializer_list<NativeMethod> kWrongOfClass{
    {"isInstance", "(Ljava/lang/Object;)Z", kNative<isInstanceOfNothing>},
};
constexpr std::initializer_list<NativeMethod> kWrongOfSystem{
    {"identityHashCode", "(Ljava/lang/Object;)I", kNative<hashOfNothing>},
};
constexpr std::initializer_list<NativeMethod> kOnlyGc{{"gc", "()V", kDoNothing}};

TEST_CASE("each way in which a native's row can miss the JDK is found") {
  const NativeClass object{"java/lang/Object", &kWrongOfObject};
  const NativeClass mirror{"java/lang/Class", &kWrongOfClass};
  const NativeClass system{"java/lang/System", &kWrongOfSystem};
  const NativeClass absent{"java/lang/Absent", &kOnlyGc};
  const NativeClass runtime{"java/lang/Runtime", &kOnlyGc};
  const std::array natives{&object, &mirror, &system, &absent};
  const std::array replacements{&runtime};
  CHECK(TableCheck({.natives = natives, .replacements = replacements}).faults() ==
        "java/lang/Object.notify()V has two rows\n"
        "java/lang/Object.notifyAll(I)V does not exist\n"
        "java/lang/Object.toString()Ljava/lang/String; is not native\n"
        "java/lang/Object.hashCode()J should be ()I\n"
        "java/lang/Object.inSomeVersions()V does not exist\n"
        "java/lang/Class.isInstance(Ljava/lang/Object;)Z has a receiver\n"
        "java/lang/System.identityHashCode(Ljava/lang/Object;)I is static\n"
        "java/lang/Absent.gc()V does not exist\n"
        "java/lang/Runtime.gc()V has no bytecode\n");
}

constexpr std::initializer_list<NativeMethod> kOfSomeReleases{
    {"hashCode", "()I", kReturn<25>, jdk::k25},
    {"hashCode", "()I", kReturn<21>, jdk::k21},
    {"notify", "()V", kDoNothing, jdk::k17},
    {"notifyAll", "()V", kDoNothing, jdk::k25},
};

TEST_CASE("a native without a row takes that of a later release, and never that of an earlier one") {
  test::inBootedVm([](const test::BootedVm& b) {
    const NativeClass table{"java/lang/Object", &kOfSomeReleases};
    const std::array natives{&table};
    const auto find = [&](std::string_view name, std::string_view descriptor, jdk::Version version) {
      const Method& method = *b.thread.vm.jdk()[jdk::kObject].findMethod(name, descriptor);
      return NativeTables{.natives = natives}.find(method, version);
    };
    CHECK((find("hashCode", "()I", jdk::Version::Jdk21) == kReturn<21>.function));
    CHECK((find("notifyAll", "()V", jdk::Version::Jdk17) == kDoNothing.function));
    CHECK((find("notify", "()V", jdk::Version::Jdk21) == nullptr));
  });
}

TEST_CASE("binding a native that is wrong about its receiver fails" * doctest::skip(!kAssertions)) {
  const auto bind = [](jdk::ClassRow type, const std::initializer_list<NativeMethod>& rows) {
    test::inBootedVm([&](const test::BootedVm& b) {
      const NativeClass table{type.name(), &rows};
      const std::array natives{&table};
      const Method* method =
          b.thread.vm.jdk()[type].findMethod(rows.begin()->name(), rows.begin()->descriptor());
      NativeTables{.natives = natives}.find(*method, test::installedVersion());
    });
  };
  test::checkAborts("isInstance(Ljava/lang/Object;)Z must take the receiver",
                    [&] { bind(jdk::kClass, kWrongOfClass); });
  test::checkAborts("identityHashCode(Ljava/lang/Object;)I must take no receiver",
                    [&] { bind(jdk::kSystem, kWrongOfSystem); });
}

}  // namespace
}  // namespace demi
