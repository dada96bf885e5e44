#include "runtime/jdk/loaded_jdk.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/snapshot_reader.h"
#include "core/base/snapshot_writer.h"
#include "core/model/class.h"
#include "runtime/jdk/layouts.h"
#include "runtime/jdk/table.h"

namespace demi {
namespace {

[[noreturn]] void failOnField(const jdk::MemberSpelling& field, std::string_view cause) {
  DEMI_UNREACHABLE(
      fmt::format("the row for {}.{} {}", withDots(field.holder.name()), field.name, cause).c_str());
}

}  // namespace

void LoadedJdk::checkField(jdk::FieldRow row, const Class& type) const {
  const jdk::MemberSpelling field = nameOf(row);
  const Class* holder = find(field.holder);
  const bool isSubtype = holder != nullptr && type.isSubtypeOf(*holder);
  if (isSubtype && (*this)[row] != 0) return;

  const auto isForThisVersion = [&](const jdk::TableEntry& entry) {
    return entry.id == row.id && entry.versions.has(version_);
  };
  if (std::ranges::none_of(jdk::allEntries(), isForThisVersion))
    failOnField(field, fmt::format("is not for JDK {}", std::to_underlying(version_)));
  if (!isSubtype) failOnField(field, "is used on an instance of " + type.javaName());
  failOnField(field, "names a field that this update of the JDK lacks");
}

// A null handle leads to no VM, so one version's name for the field has to do.
void LoadedJdk::failOnNull(jdk::FieldRow row) {
  failOnField(row.nameIn(jdk::Version::Jdk17), "is used on null");
}

uint32_t LoadedJdk::protectionDomainOffset() const {
  return isAtLeast(jdk::Version::Jdk25) ? (*this)[jdk::kClassProtectionDomain]
                                        : jdk::kHiddenProtectionDomainOffset;
}

uint32_t LoadedJdk::signersOffset() const {
  return isAtLeast(jdk::Version::Jdk25) ? (*this)[jdk::kClassSigners] : jdk::kHiddenSignersOffset;
}

Method* LoadedJdk::find(jdk::MethodRow row) {
  Published<void*>& meaning = meanings_[indexOf(row)];
  if (void* known = meaning.get()) return static_cast<Method*>(known);
  const auto [holder, name, descriptor] = nameOf(row);
  const Class* type = find(holder);
  Method* method = type != nullptr ? type->findMethod(name, descriptor) : nullptr;
  if (method != nullptr) meaning.set(method);
  return method;
}

Class& LoadedJdk::primitiveArray(JavaType element) const { return *primitive(element).arrayClass.get(); }

void LoadedJdk::record(jdk::ClassRow row, Class& type) {
  for (const jdk::TableEntry& member : jdk::membersOf(row)) {
    if (!member.isField() || !member.versions.has(version_)) continue;
    if (const Field* field = type.findField(member.name.view(), member.descriptor.view()))
      offsets_[std::to_underlying(member.id)] = field->offset;
  }
  meanings_[indexOf(row)].set(&type);
}

void LoadedJdk::recordPrimitive(Class& type) { primitives_[std::to_underlying(type.elementType)] = &type; }

void LoadedJdk::save(SnapshotWriter& out) const {
  out.put(offsets_);
  for (const Published<void*>& meaning : meanings_) out.putPointer(meaning.get());
  for (const Class* type : primitives_) out.putPointer(type);
}

void LoadedJdk::restore(SnapshotReader& in) {
  in.take(offsets_);
  in.take(meanings_);
  in.take(primitives_);
}

}  // namespace demi
