#include "runtime/jdk/fit.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/arena.h"
#include "core/classfile/byte_reader.h"
#include "core/classfile/class_file.h"
#include "core/classfile/jimage.h"
#include "core/classfile/specified_names.h"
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

// Throws BadImage and BadClassFile.
std::optional<std::string> checkClass(const JImage& image, const TableEntry& entry, Version version) {
  const ClassRow row(entry.id);
  const std::optional resource = image.findClass(row.name());
  if (!resource) {
    if (!entry.isRequiredIn(version) || image.moduleOf(packageOf(row.name())).empty()) return std::nullopt;
    return fmt::format("there is no class {}", withDots(row.name()));
  }
  if (entry.kind == RowKind::Class && membersOf(row).empty()) return std::nullopt;

  Arena arena;
  const ClassFile file =
      parseClassFile(image.contents(*resource, arena), row.name(), FormatChecks::Bounds, arena);
  if (entry.kind == RowKind::Error) {
    for (const std::string_view descriptor : {kWithoutMessage, kWithMessage}) {
      if (auto misfit = checkMember(file, "<init>", descriptor, false)) return misfit;
    }
  }
  return checkMembers(row, file, version, false);
}

}  // namespace

std::optional<std::string> findMisfit(const JImage& image, Version version) {
  for (const TableEntry& entry : allEntries()) {
    if (!entry.isClass() || !entry.versions.has(version)) continue;
    const auto unreadable = [&](const std::runtime_error& error) {
      return fmt::format("{} cannot be read: {}", withDots(ClassRow(entry.id).name()), error.what());
    };
    try {
      if (auto misfit = checkClass(image, entry, version)) return misfit;
    } catch (const BadImage& error) {
      return unreadable(error);
    } catch (const BadClassFile& error) {
      return unreadable(error);
    }
  }
  return std::nullopt;
}

std::optional<std::string> findMissingField(ClassRow row, const ClassFile& file, Version version) {
  return checkMembers(row, file, version, true);
}

std::optional<uint32_t> fingerprintOf(const JImage& image) try {
  // This class holds the version of every module, and the hashes of most.
  const std::optional descriptors =
      image.find(kBaseModule, "jdk/internal/module/SystemModules$default.class");
  if (!descriptors) return std::nullopt;
  return static_cast<uint32_t>(std::hash<std::string_view>{}(asText(descriptors->stored)) +
                               image.bytes().size());
} catch (const BadImage&) {
  return std::nullopt;
}

}  // namespace demi::jdk
