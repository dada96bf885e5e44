#include "runtime/jdk/inner_classes.h"

#include "core/classfile/byte_reader.h"
#include "runtime/jdk/traits.h"

namespace demi {

std::optional<InnerClass> findInnerClass(const Class& type, FunctionRef<bool(const InnerClass&)> matches) {
  const auto attribute = findAttribute(type, type.attributes, "InnerClasses");
  if (!attribute) return std::nullopt;
  AttributeReader reader(*attribute);
  for (uint16_t left = reader.u2(); left > 0; --left) {
    const InnerClass entry{reader.u2(), reader.u2(), reader.u2(), reader.u2()};
    if (entry.inner != 0 && matches(entry)) return entry;
  }
  return std::nullopt;
}

std::optional<InnerClass> ownInnerClassEntry(const Class& type) {
  return findInnerClass(type, [&](const InnerClass& entry) {
    return entry.inner == type.thisIndex || type.pool.className(entry.inner) == type.name;
  });
}

int32_t modifiersOfClass(const Class& type) {
  constexpr int32_t kVisibility = AccessFlags::kPublic | AccessFlags::kPrivate | AccessFlags::kProtected;
  constexpr int32_t kAbstractFinal = AccessFlags::kAbstract | AccessFlags::kFinal;
  constexpr int32_t kModifiers = kVisibility | kAbstractFinal | AccessFlags::kStatic |
                                 AccessFlags::kInterface | AccessFlags::kSynthetic |
                                 AccessFlags::kAnnotation | AccessFlags::kEnum;
  constexpr uint16_t kExplicitAbstractVersion = 50;
  if (type.isPrimitive()) return AccessFlags::kPublic | kAbstractFinal;
  if (type.isArray()) return (modifiersOfClass(*type.component) & kVisibility) | kAbstractFinal;
  const std::optional<InnerClass> entry = ownInnerClassEntry(type);
  const AccessFlags access = entry ? AccessFlags{entry->access} : type.access;
  const bool isImplicitlyAbstract = access.isInterface() && type.majorVersion < kExplicitAbstractVersion;
  return (access.bits & kModifiers) | (isImplicitlyAbstract ? AccessFlags::kAbstract : 0);
}

}  // namespace demi
