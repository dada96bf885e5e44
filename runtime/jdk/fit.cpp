#include "runtime/jdk/fit.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/arena.h"
#include "core/base/function_ref.h"
#include "core/classfile/byte_reader.h"
#include "core/classfile/class_file.h"
#include "core/classfile/jimage.h"
#include "core/classfile/specified_names.h"
#include "runtime/boot_paths/boot_paths.h"
#include "runtime/jdk/spellings.h"
#include "runtime/jdk/table.h"

namespace demi::jdk {
namespace {

std::optional<std::string> checkMember(const ClassFile& file, std::string_view name,
                                       std::string_view descriptor, bool isStatic) {
  const bool isMethod = descriptor.starts_with('(');
  const auto isMeant = [&](const MemberInfo& member) {
    return member.name.view() == name && member.descriptor.view() == descriptor &&
           member.access.isStatic() == isStatic;
  };
  if (std::ranges::any_of(isMethod ? file.methods : file.fields, isMeant)) return std::nullopt;
  return fmt::format(
      "{} has no {} '{}{}'", withDots(file.name()), isMethod ? "method" : "field", isStatic ? "static " : "",
      isMethod ? sourceMethodOf("", name, descriptor) : fmt::format("{} {}", sourceTypeOf(descriptor), name));
}

std::optional<std::string> checkMembers(ClassRow row, const ClassFile& file, Version version,
                                        bool onlyFields) {
  for (const TableEntry& member : membersOf(row)) {
    if (!member.isRequiredIn(version) || (onlyFields && !member.isField())) continue;
    if (auto misfit = checkMember(file, member.name.view(), member.descriptor.view(), member.isStatic()))
      return misfit;
  }
  return std::nullopt;
}

std::optional<std::string> checkFile(const TableEntry& entry, const ClassFile& file, Version version) {
  if (entry.kind == RowKind::Error) {
    for (const std::string_view descriptor : {kWithoutMessage, kWithMessage}) {
      if (auto misfit = checkMember(file, "<init>", descriptor, false)) return misfit;
    }
  }
  return checkMembers(ClassRow(entry.id), file, version, false);
}

std::optional<std::string> checkClass(const JImage& image, const TableEntry& entry, Version version) {
  const ClassRow row(entry.id);
  const std::optional resource = image.findClass(row.name());
  if (!resource) {
    if (!entry.isRequiredIn(version) || image.moduleOf(packageOf(row.name())).empty()) return std::nullopt;
    return fmt::format("there is no class {}", withDots(row.name()));
  }
  if (entry.kind == RowKind::Class && membersOf(row).empty()) return std::nullopt;

  Arena arena;
  return checkFile(entry,
                   parseClassFile(image.contents(*resource, arena), row.name(), FormatChecks::Bounds, arena),
                   version);
}

std::string_view superclassOf(const ClassFile& file) {
  return file.superIndex != 0 ? file.pool.className(file.superIndex) : "";
}

// The VM pointer directly follows an object's header, and Object's constructor is never run.
bool isPlainObject(const ClassFile& file) {
  const auto hasWork = [&](const MemberInfo& method) {
    constexpr size_t kCodeLengthOffset = 4;
    const std::optional code = method.attributes.find(file.pool, "Code");
    return method.name.view() == "<init>" &&
           (!code || loadBigEndian<uint32_t>(&(*code)[kCodeLengthOffset]) != 1);
  };
  return file.interfaceIndices.empty() && std::ranges::none_of(file.methods, hasWork) &&
         std::ranges::all_of(file.fields, [](const MemberInfo& field) { return field.access.isStatic(); });
}

std::optional<std::string> checkShape(const ClassFile& patched, const ClassFile& original) {
  constexpr uint16_t kKindFlags = AccessFlags::kInterface | AccessFlags::kAbstract | AccessFlags::kFinal;
  const std::string name = withDots(original.name());
  if (patched.name() != original.name())
    return fmt::format("the file for {} has {}", name, withDots(patched.name()));
  if (superclassOf(patched) != superclassOf(original)) return name + " has another superclass";
  if (((patched.access.bits ^ original.access.bits) & kKindFlags) != 0)
    return name + " differs in being an interface, abstract or final";
  if (original.superIndex == 0 && !isPlainObject(patched))
    return name + " has an interface, an instance field, or code in its constructor";
  return std::nullopt;
}

std::optional<std::string> checkPatchesOf(const JImage& image, const BootPaths& paths,
                                          const TableEntry& entry, Version version) {
  Arena arena;
  const std::string_view rowName = ClassRow(entry.id).name();
  for (std::string_view name = rowName; const std::optional resource = image.findClass(name);) {
    const ClassFile original =
        parseClassFile(image.contents(*resource, arena), name, FormatChecks::Bounds, arena);
    const ClassPath* patch = paths.patchOf(resource->module);
    if (const std::optional found = patch != nullptr ? patch->find(name) : std::nullopt) {
      const ClassFile patched =
          parseClassFile(found->file, name, FormatChecks::All, arena, std::to_underlying(version));
      std::optional misfit = checkShape(patched, original);
      if (!misfit && name == rowName) misfit = checkFile(entry, patched, version);
      if (misfit) return fmt::format("{}, in {}", *misfit, found->location);
    }
    name = superclassOf(original);
  }
  return std::nullopt;
}

// `check` may throw BadImage, BadClassFile and UnreadableFile.
std::optional<std::string> checkEachClass(Version version,
                                          FunctionRef<std::optional<std::string>(const TableEntry&)> check) {
  for (const TableEntry& entry : allEntries()) {
    if (!entry.isClass() || !entry.versions.has(version)) continue;
    try {
      if (auto misfit = check(entry)) return misfit;
    } catch (const std::runtime_error& error) {
      return fmt::format("{} cannot be read: {}", withDots(ClassRow(entry.id).name()), error.what());
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::string> findMisfit(const JImage& image, Version version) {
  return checkEachClass(version, [&](const TableEntry& entry) { return checkClass(image, entry, version); });
}

std::optional<std::string> findMisfitOfPatches(const JImage& image, const BootPaths& paths, Version version) {
  return checkEachClass(
      version, [&](const TableEntry& entry) { return checkPatchesOf(image, paths, entry, version); });
}

std::optional<std::string> findMissingField(ClassRow row, const ClassFile& file, Version version) {
  return checkMembers(row, file, version, true);
}

}  // namespace demi::jdk
