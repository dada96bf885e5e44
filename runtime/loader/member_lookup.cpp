// Finding fields and methods by name, and the checks on using them (JVMS 5.4.3.2 to 5.4.3.4).
#include <algorithm>

#include "core/model/loader.h"
#include "runtime/loader/access.h"
#include "runtime/loader/class_loading.h"
#include "runtime/loader/dispatch_tables.h"
#include "runtime/loader/linking.h"
#include "runtime/loader/resolution.h"
#include "runtime/support/exceptions.h"

namespace demi {
namespace {

bool isPolymorphicHolder(const Class& type) {
  return type.loader->isBoot() &&
         (type.name == "java/lang/invoke/MethodHandle" || type.name == "java/lang/invoke/VarHandle");
}

Method* findPolymorphic(const Class& type, std::string_view name) {
  if (!isPolymorphicHolder(type)) return nullptr;
  const auto found = std::ranges::find_if(type.methods, [&](const Method& method) {
    return method.name() == name && isSignaturePolymorphic(method);
  });
  return found == type.methods.end() ? nullptr : &*found;
}

Method* findInClasses(const Class& type, std::string_view name, std::string_view descriptor) {
  for (const Class* owner = &type; owner != nullptr; owner = owner->super) {
    Method* method = findPolymorphic(*owner, name);
    if (method == nullptr) method = owner->findMethod(name, descriptor);
    if (method == nullptr) continue;
    // An interface sees only Object's public instance methods.
    const bool isHidden =
        type.isInterface() && owner != &type && (!method->access.isPublic() || method->isStatic());
    return isHidden ? nullptr : method;
  }
  return nullptr;
}

// Depth first, as the specification orders it. `seen` keeps a lattice of interfaces from taking exponential
// time.
Field* findInInterfaces(const Class& type, std::string_view name, std::string_view descriptor) {
  std::vector<const Class*> pending(type.directInterfaces.rbegin(), type.directInterfaces.rend());
  std::vector<const Class*> seen;
  while (!pending.empty()) {
    const Class* interface = pending.back();
    pending.pop_back();
    if (std::ranges::count(seen, interface) != 0) continue;
    seen.push_back(interface);
    if (Field* field = interface->findField(name, descriptor)) return field;
    pending.insert(pending.end(), interface->directInterfaces.rbegin(), interface->directInterfaces.rend());
  }
  return nullptr;
}

std::string_view visibilityOf(AccessFlags access) {
  if (access.isProtected()) return "protected ";
  return access.isPrivate() ? "private " : "";
}

void checkMethodUse(JavaThread& thread, Class& from, Class& named, Method& method) {
  Class& holder = *method.holder;
  const bool isArrayClone = named.isArray() && method.name() == "clone";
  if (!isArrayClone && !canAccessMember(thread, from, named, holder, method.access)) {
    throwNew(thread, errors::kIllegalAccess, "class {} tried to access {}{}method '{}' ({})", from.javaName(),
             method.access.isAbstract() ? "abstract " : "", visibilityOf(method.access), method.sourceName(),
             describeOrigins(thread, from, holder));
  }
  if (const auto broken = constrainLoaders(thread, *from.loader, *holder.loader, method.descriptor())) {
    throwNew(thread, errors::kLinkage,
             "loader constraint violation: when resolving {}method '{}' the class loader {} of the current "
             "class, {}, and "
             "the class loader {} for the method's defining class, {}, have different Class objects for the "
             "type {} used "
             "in the signature ({}; {})",
             named.isInterface() ? "interface " : "",
             sourceMethodOf(named.name, method.name(), method.descriptor()),
             describeLoader(thread, *from.loader), from.name, describeLoader(thread, *holder.loader),
             holder.name, *broken, describeOrigin(thread, from), describeOrigin(thread, holder));
  }
}

void checkFieldUse(JavaThread& thread, Class& from, Class& named, Field& field) {
  Class& holder = *field.holder;
  if (!canAccessMember(thread, from, named, holder, field.access)) {
    throwNew(thread, errors::kIllegalAccess, "class {} tried to access {}field {}.{} ({})", from.javaName(),
             visibilityOf(field.access), holder.javaName(), field.name(),
             describeOrigins(thread, from, holder));
  }
  if (const auto broken = constrainLoaders(thread, *from.loader, *holder.loader, field.descriptor())) {
    throwNew(thread, errors::kLinkage,
             "loader constraint violation: when resolving field \"{}\" of type {}, the class loader {} of "
             "the current class, "
             "{}, and the class loader {} for the field's defining class, {}, have different Class objects "
             "for type {} ({}; {})",
             field.name(), withDots(*broken), describeLoader(thread, *from.loader), from.javaName(),
             describeLoader(thread, *holder.loader), holder.javaName(), withDots(*broken),
             describeOrigin(thread, from), describeOrigin(thread, holder));
  }
}

}  // namespace

bool isSignaturePolymorphic(const Method& method) {
  return method.access.isNative() && method.access.hasAny(AccessFlags::kVarargs) &&
         isPolymorphicHolder(*method.holder);
}

Field* lookUpField(Class& type, std::string_view name, std::string_view descriptor) {
  for (const Class* owner = &type; owner != nullptr; owner = owner->super) {
    if (Field* field = owner->findField(name, descriptor)) return field;
    if (Field* field = findInInterfaces(*owner, name, descriptor)) return field;
  }
  return nullptr;
}

Method* lookUpMethod(Class& type, std::string_view name, std::string_view descriptor) {
  if (Method* method = findInClasses(type, name, descriptor)) return method;
  const std::vector<Method*> candidates = maximallySpecificMethods(type, name, descriptor);
  const auto concrete =
      std::ranges::find_if(candidates, [](const Method* method) { return !method->access.isAbstract(); });
  if (concrete != candidates.end()) return *concrete;
  return candidates.empty() ? nullptr : candidates.front();
}

Field& linkField(JavaThread& thread, Class* from, Class& named, std::string_view name,
                 std::string_view descriptor) {
  Field* field = lookUpField(named, name, descriptor);
  if (field == nullptr) throwNew(thread, errors::kNoSuchField, "{}", name);
  if (from != nullptr) checkFieldUse(thread, *from, named, *field);
  return *field;
}

Method& linkMethod(JavaThread& thread, Class* from, Class& named, std::string_view name,
                   std::string_view descriptor) {
  Method* method = lookUpMethod(named, name, descriptor);
  if (method == nullptr)
    throwNew(thread, errors::kNoSuchMethod, "'{}'", sourceMethodOf(named.name, name, descriptor));
  if (method->isConstructor() && method->holder != &named) {
    throwNew(thread, errors::kNoSuchMethod, "{}: method '{}' not found", named.javaName(),
             sourceMethodOf("", name, descriptor));
  }
  if (from != nullptr) checkMethodUse(thread, *from, named, *method);
  linkClass(thread, *method->holder);
  return *method;
}

}  // namespace demi
