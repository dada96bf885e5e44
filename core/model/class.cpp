#include "core/model/class.h"

namespace demi {

bool Class::isSubtypeOutsideDisplay(const Class& other) const {
  if (this == &other) return true;
  if (other.isArray()) {
    return kind == ClassKind::ReferenceArray && other.kind == ClassKind::ReferenceArray &&
           component->isSubtypeOf(*other.component);
  }
  for (const Class* ancestor = super; ancestor != nullptr; ancestor = ancestor->super) {
    if (ancestor == &other) return true;
  }
  return false;
}

Method* Class::findMethod(std::string_view methodName, std::string_view descriptor) const {
  const uint32_t hash = Method::hashSignature(methodName, descriptor);
  for (Method& method : methods) {
    if (method.signatureHash == hash && method.name() == methodName && method.descriptor() == descriptor) {
      return &method;
    }
  }
  return nullptr;
}

Field* Class::findField(std::string_view fieldName, std::string_view descriptor) const {
  for (Field& field : fields) {
    if (field.name() == fieldName && (descriptor.empty() || field.descriptor() == descriptor)) return &field;
  }
  return nullptr;
}

Method& Class::selectSpecial(Method& method, Class& named) {
  // Only a super call can select another method: one that a class in between declares.
  if (method.isConstructor() || named.isInterface() || &named == this || !isSubtypeOf(named)) return method;
  for (const Class* ancestor = super; ancestor != &named; ancestor = ancestor->super) {
    Method* found = ancestor->findMethod(method.name(), method.descriptor());
    if (found != nullptr && !found->isStatic()) return *found;
  }
  return method;
}

bool Class::isInSamePackage(const Class& other) const {
  return loader == other.loader && packageOf(name) == packageOf(other.name);
}

std::string Class::javaName() const {
  std::string text = withDots(name);
  const Class* element = this;
  while (element->isArray()) element = element->component;
  if (element->isHidden) text[text.rfind('+')] = '/';
  return text;
}

std::string Class::descriptor() const {
  return isPrimitive() ? std::string(1, descriptorOf(elementType)) : descriptorOfClass(name);
}

std::string_view Class::sourceFile() const {
  const auto attribute = attributes.find(pool, "SourceFile");
  return attribute ? pool.text(AttributeReader(*attribute).u2()) : std::string_view{};
}

}  // namespace demi
