// Holds docs/natives.md, the list of the JDK's native methods that have no implementation, against the JDK:
// the one that JAVA_HOME names, or else the build's.
#include <doctest/doctest.h>
#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <list>
#include <set>
#include <sstream>

#include "core/base/arena.h"
#include "core/base/os_memory.h"
#include "core/base/split.h"
#include "core/classfile/class_file.h"
#include "core/classfile/descriptor.h"
#include "core/classfile/jimage.h"
#include "runtime/jdk/libraries.h"
#include "runtime/os/bare_library.h"
#include "runtime/vm/native_tables.h"
#include "tests/runtime/jdk/installed_jdk.h"

namespace demi {
namespace {

struct JdkNative {
  std::string module;
  std::string type;  // with dots
  std::string name;
  bool isImplemented;

  // An entry of the list is a module, a package with all below it, a class or a method. In java.base, it is
  // one of the last two.
  bool isCoveredBy(std::string_view entry) const {
    if (entry == type || entry == type + '.' + name) return true;
    if (module == "java.base") return false;
    return entry == module || (entry.ends_with(".*") && type.starts_with(entry.substr(0, entry.size() - 1)));
  }
};

bool hasRow(std::string_view type, const MemberInfo& method) {
  return std::ranges::any_of(kNativeTables.natives, [&](const NativeClass* table) {
    return table->name == type && std::ranges::any_of(*table->methods, [&](const NativeMethod& row) {
             return row.name() == method.name.view() && row.descriptor() == method.descriptor.view() &&
                    row.versions().has(test::installedVersion());
           });
  });
}

// JVMS 2.9.3. Calls of these are linked to other code.
bool isPolymorphic(std::string_view type, const MemberInfo& method) {
  return (type == "java/lang/invoke/MethodHandle" || type == "java/lang/invoke/VarHandle") &&
         method.descriptor.view().starts_with("([Ljava/lang/Object;)");
}

// The JDK's own names are all ASCII.
std::string jniSpelling(std::string_view text) {
  std::string spelling;
  for (const char letter : text) {
    switch (letter) {
      case '/': spelling += '_'; break;
      case '_': spelling += "_1"; break;
      case ';': spelling += "_2"; break;
      case '[': spelling += "_3"; break;
      case '$': spelling += "_00024"; break;
      default: spelling += letter;
    }
  }
  return spelling;
}

bool isExported(const std::list<BareLibrary>& libraries, std::string_view type, const MemberInfo& method) {
  const std::string brief = jniSpelling(fmt::format("Java/{}/{}", type, method.name.view()));
  const std::string full =
      brief + "__" + jniSpelling(splitOnce(method.descriptor.view().substr(1), ')').first);
  return std::ranges::any_of(libraries, [&](const BareLibrary& library) {
    return library.find(brief.c_str()) != nullptr || library.find(full.c_str()) != nullptr;
  });
}

std::vector<JdkNative> nativesOfJdk() {
  const std::string folder = findJdk().home + "/lib/";
  std::list<BareLibrary> libraries;
  for (const std::string_view name : splitAll(jdk::kPlainLibraries, ' ')) {
    const std::string path = fmt::format("{}lib{}.so", folder, name);
    if (std::ifstream(path)) libraries.emplace_back(path);
  }
  const MappedFile file(folder + "modules");
  const JImage image(file.bytes());
  std::vector<JdkNative> natives;
  image.forEachClass([&](std::string_view type, const JImage::Resource& resource) {
    Arena arena;
    const Bytes contents = image.contents(resource, arena);
    for (const MemberInfo& method : parseClassFile(contents, type, FormatChecks::Bounds, arena).methods) {
      if (!method.access.isNative()) continue;
      natives.push_back({.module = std::string(resource.module),
                         .type = withDots(type),
                         .name = std::string(method.name.view()),
                         .isImplemented = hasRow(type, method) || isPolymorphic(type, method) ||
                                          isExported(libraries, type, method)});
    }
  });
  return natives;
}

// What is in backticks in the first column of a table.
std::vector<std::string_view> entriesOf(std::string_view page) {
  std::vector<std::string_view> entries;
  for (std::string_view line : splitAll(page, '\n')) {
    if (!skipPrefix(line, "| ")) continue;
    const std::vector parts = splitAll(splitOnce(line, '|').first, '`');
    for (size_t i = 1; i < parts.size(); i += 2) entries.push_back(parts[i]);
  }
  return entries;
}

// The page without entries that have been implemented, and with a row for each method that it lacks. An entry
// that covers nothing may be for another update of the JDK.
std::string corrected(const std::string& page, const std::vector<JdkNative>& natives) {
  const std::vector entries = entriesOf(page);
  std::string result = page;
  for (const std::string_view entry : entries) {
    std::set<bool> outcomes;
    for (const JdkNative& native : natives) {
      if (native.isCoveredBy(entry)) outcomes.insert(native.isImplemented);
    }
    if (outcomes == std::set{true}) result.erase(result.find(fmt::format("`{}`", entry)), entry.size() + 2);
  }
  std::set<std::string> rows;
  for (const JdkNative& native : natives) {
    const auto covers = [&](std::string_view entry) { return native.isCoveredBy(entry); };
    if (!native.isImplemented && std::ranges::none_of(entries, covers))
      rows.insert(fmt::format("| `{}.{}` | Unexplained, in {} |\n", native.type, native.name, native.module));
  }
  for (const std::string& row : rows) result += row;
  return result;
}

TEST_CASE("the missing natives are those that the docs list") {
  const std::vector natives = nativesOfJdk();
  REQUIRE(natives.size() > 1500);
  std::stringstream text;
  text << std::ifstream(DEMI_NATIVES_PAGE).rdbuf();
  const std::string page = text.str();
  const std::string wanted = corrected(page, natives);
  if (std::getenv("DEMI_REWRITE") != nullptr) std::ofstream(DEMI_NATIVES_PAGE) << wanted;

  std::string changes;
  for (const std::string_view line : splitAll(wanted, '\n')) {
    if (!page.contains(line) || line.contains("| Unexplained")) changes += fmt::format("{}\n", line);
  }
  CHECK_MESSAGE(changes == "", "docs/natives.md says how to bring it up to date");
}

TEST_CASE("the list of missing natives is corrected both ways") {
  const std::vector<JdkNative> natives{{"java.base", "a.B", "done", true},
                                       {"java.base", "a.B", "open", false},
                                       {"jdk.other", "a.c.D", "open", false}};
  CHECK(corrected("| `a.B` `jdk.other` `e.F` | `a.B.done` |\n", natives) ==
        "| `a.B` `jdk.other` `e.F` | `a.B.done` |\n");
  CHECK(corrected("| `a.*` `java.base` `a.B.done` | Why |\n", natives) ==
        "| `a.*` `java.base`  | Why |\n| `a.B.open` | Unexplained, in java.base |\n");
}

}  // namespace
}  // namespace demi
