#include "runtime/jdk/loaded_jdk.h"

#include "core/model/class.h"
#include "runtime/jdk/table.h"

namespace demi {

bool LoadedJdk::isFieldOf(jdk::FieldRow row, const Class& type) const {
  return (*this)[row] != 0 && type.isSubtypeOf((*this)[nameOf(row).holder]);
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

}  // namespace demi
