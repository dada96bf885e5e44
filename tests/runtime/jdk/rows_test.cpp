#include "runtime/jdk/rows.h"

#include <doctest/doctest.h>

#include <algorithm>
#include <vector>

#include "core/base/os_memory.h"
#include "core/classfile/byte_reader.h"
#include "core/classfile/jimage.h"
#include "runtime/jdk/fit.h"
#include "runtime/jdk/table.h"
#include "tests/runtime/jdk/installed_jdk.h"

namespace demi::test {
namespace {

using jdk::Version;

// A copy of the installed JDK's lib/modules.
class ImageCopy {
 public:
  ImageCopy() {
    const MappedFile file(findJdk().home + "/lib/modules");
    bytes_.assign(file.bytes().begin(), file.bytes().end());
  }

  std::string misfit(Version version = installedVersion()) const {
    return jdk::findMisfit(JImage(bytes_), version).value_or("none");
  }

  // The misfit while one constant of a class has another last letter.
  std::string misfitWithout(jdk::ClassRow type, std::string_view constant) {
    const std::string entry = std::string{'\1', '\0', static_cast<char>(constant.size())}.append(constant);
    return misfitWithLastByteChanged(entry, fileOf(type));
  }

  // The same for the name by which the image finds a class.
  std::string misfitWithoutClass(std::string_view simpleName) {
    const std::string entry = std::string(1, '\0').append(simpleName) + '\0';
    const size_t start = asText(bytes_).find(entry);
    REQUIRE(start != std::string_view::npos);
    return misfitWithLastByteChanged(simpleName, Bytes(bytes_).subspan(start));
  }

  std::string misfitWithLastByteChanged(std::string_view text, Bytes within) {
    const size_t start = asText(within).find(text);
    REQUIRE(start != std::string_view::npos);
    uint8_t& last = bytes_[within.data() - bytes_.data() + start + text.size() - 1];
    const uint8_t original = std::exchange(last, '_');
    std::string found = misfit();
    last = original;
    return found;
  }

  Bytes fileOf(jdk::ClassRow type) const {
    return JImage(bytes_).findClass(type.name()).value_or(JImage::Resource{}).stored;
  }

 private:
  std::vector<uint8_t> bytes_;
};

TEST_CASE("every row holds for the installed JDK, and one that does not is named") {
  ImageCopy image;
  CHECK(image.misfit() == "none");

  CHECK(image.misfitWithout(jdk::kThread, "eetop") == "java.lang.Thread has no field 'long eetop'");
  CHECK(image.misfitWithout(jdk::kSoftReference, "clock") ==
        "java.lang.ref.SoftReference has no field 'static long clock'");
  CHECK(image.misfitWithout(jdk::kSystem, "(ZZ)I") ==
        "java.lang.System has no method 'static int initPhase2(boolean, boolean)'");
  CHECK(image.misfitWithout(errors::kVerify, "(Ljava/lang/String;)V") ==
        "java.lang.VerifyError has no method 'void <init>(java.lang.String)'");
  CHECK(image.misfitWithoutClass("ThreadDeath") == "there is no class java.lang.ThreadDeath");
  CHECK(image.misfitWithLastByteChanged("\xca\xfe", image.fileOf(jdk::kFile))
            .starts_with("java.io.File cannot be read: "));
  CHECK(image.misfit(test::installedVersion() == Version::Jdk25 ? Version::Jdk17 : Version::Jdk25) != "none");
}

// findMisfit takes a misspelt package for a module that was left out. The tests' JDK has all of its modules.
TEST_CASE("the installed JDK has the class of every row") {
  const MappedFile file(findJdk().home + "/lib/modules");
  const JImage image(file.bytes());
  std::string missing;
  for (const jdk::TableEntry& entry : jdk::allEntries()) {
    if (!entry.isClass() || !entry.isRequiredIn(installedVersion())) continue;
    const std::string_view name = jdk::ClassRow(entry.id).name();
    if (!image.findClass(name)) missing.append(name) += '\n';
  }
  CHECK(missing == "");
}

TEST_CASE("a class's row is found by its name") {
  for (const jdk::TableEntry& entry : jdk::allEntries()) {
    if (entry.isClass()) CHECK(jdk::classRowNamed(jdk::ClassRow(entry.id).name()) == jdk::ClassRow(entry.id));
  }
  CHECK(jdk::kString.name() == "java/lang/String");
  CHECK(jdk::kString.descriptor() == "Ljava/lang/String;");
  for (const char* name : {"", "String", "java/lang/Strin", "Java/lang/String", "java/util/ArrayList"})
    CHECK_FALSE(jdk::classRowNamed(name));
}

TEST_CASE("a member is called what its row for the version says") {
  const jdk::MemberSpelling old = jdk::kThreadTarget.nameIn(Version::Jdk17);
  CHECK(old.holder == jdk::kThread);
  CHECK(old.name == "target");
  for (const Version version : {Version::Jdk21, Version::Jdk25}) {
    const jdk::MemberSpelling moved = jdk::kThreadTarget.nameIn(version);
    CHECK(moved.holder == jdk::kThreadFieldHolder);
    CHECK(moved.name == "task");
    CHECK(moved.descriptor == "Ljava/lang/Runnable;");
  }
}

TEST_CASE("a method matches by class, name and descriptor") {
  CHECK(jdk::kObjectHashCode.matches("java/lang/Object", "hashCode", "()I"));
  CHECK_FALSE(jdk::kObjectHashCode.matches("java/lang/String", "hashCode", "()I"));
  CHECK_FALSE(jdk::kObjectHashCode.matches("java/lang/Object", "length", "()I"));
  CHECK_FALSE(jdk::kObjectHashCode.matches("java/lang/Object", "hashCode", "()J"));
}

}  // namespace
}  // namespace demi::test
