// Finding fields and methods by name, and the checks on using them (JVMS 5.4.3.2 to 5.4.3.4).
#include <algorithm>

#include "core/model/loader.h"
#include "runtime/jdk/loaded_jdk.h"
#include "runtime/jdk/spellings.h"
#include "runtime/loader/access.h"
#include "runtime/loader/class_loading.h"
#include "runtime/loader/dispatch_tables.h"
#include "runtime/loader/linking.h"
#include "runtime/loader/name_strings.h"
#include "runtime/loader/resolution.h"
#include "runtime/objects/exceptions.h"
#include "runtime/parts/vm.h"

namespace demi {
namespace {

bool isPolymorphicHolder(const Class& type) {
  return type.name.starts_with(jdk::kInvokePrefix) &&
         (jdk::kMethodHandle.matches(type) || jdk::kVarHandle.matches(type));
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
Field* findInInterfaces(const Class& type, std::string_view name, std::string_view descriptor,
                        std::vector<bool>& seen) {
  std::vector<const Class*> pending(type.directInterfaces.rbegin(), type.directInterfaces.rend());
  while (!pending.empty()) {
    const Class* interface = pending.back();
    pending.pop_back();
    seen.resize(std::max<size_t>(seen.size(), interface->interfaceId + 1));
    if (seen[interface->interfaceId]) continue;
    seen[interface->interfaceId] = true;
    if (Field* field = interface->findField(name, descriptor)) return field;
    pending.insert(pending.end(), interface->directInterfaces.rbegin(), interface->directInterfaces.rend());
  }
  return nullptr;
}

std::string_view visibilityOf(AccessFlags access) {
  if (access.isProtected()) return "protected ";
  return access.isPrivate() ? "private " : "";
}

std::string describeRefusal(JavaThread& thread, Class& from, Class& holder, AccessFlags access) {
  return fmt::format("({}){}", describeOrigins(thread, from, holder),
                     access.isPrivate() ? describeNestErrors(thread, from, holder) : "");
}

void checkMethodUse(JavaThread& thread, Class& from, Class& named, Method& method) {
  Class& holder = *method.holder;
  const bool isArrayClone = named.isArray() && jdk::kObjectClone.matches(method);
  if (!isArrayClone && !canAccessMember(thread, from, named, holder, method.access)) {
    throwNew(thread, errors::kIllegalAccess, "class {} tried to access {}{}method '{}' {}", from.javaName(),
             method.access.isAbstract() ? "abstract " : "", visibilityOf(method.access), method.sourceName(),
             describeRefusal(thread, from, holder, method.access));
  }
  if (const auto broken = constrainLoaders(thread, from, holder, method.descriptor())) {
    throwNew(thread, errors::kLinkage,
             "loader constraint violation: when resolving {}method '{}' the class loader {} of the current "
             "class, {}, and "
             "the class loader {} for the method's defining class, {}, have different Class objects for the "
             "type {} used "
             "in the signature ({}; {})",
             named.isInterface() ? "interface " : "",
             sourceMethodOf(named.name, method.name(), method.descriptor()),
             describeLoader(thread, *from.loader), from.name, describeLoader(thread, *holder.loader),
             holder.name, *broken, describeLineage(thread, from), describeLineage(thread, holder));
  }
}

void checkFieldUse(JavaThread& thread, Class& from, Class& named, Field& field) {
  Class& holder = *field.holder;
  if (!canAccessMember(thread, from, named, holder, field.access)) {
    throwNew(thread, errors::kIllegalAccess, "class {} tried to access {}field {}.{} {}", from.javaName(),
             visibilityOf(field.access), holder.javaName(), field.name(),
             describeRefusal(thread, from, holder, field.access));
  }
  if (constrainLoaders(thread, from, holder, field.descriptor())) {
    const std::string type = withDots(classNameOf(field.descriptor()));
    throwNew(thread, errors::kLinkage,
             "loader constraint violation: when resolving field \"{}\" of type {}, the class loader {} of "
             "the current class, "
             "{}, and the class loader {} for the field's defining class, {}, have different Class objects "
             "for type {} ({}; {})",
             field.name(), type, describeLoader(thread, *from.loader), from.javaName(),
             describeLoader(thread, *holder.loader), holder.javaName(), type, describeLineage(thread, from),
             describeLineage(thread, holder));
  }
}

void checkSpecialCall(JavaThread& thread, Class* from, Class& named, Method& method) {
  if (from != nullptr && named.isInterface() && from != &named &&
      std::ranges::count(from->directInterfaces, &named) == 0) {
    throwNew(thread, errors::kIncompatibleClassChange,
             "Interface method reference: '{}', is {} superinterface of {}",
             sourceMethodOf(named.name, method.name(), method.descriptor()),
             thread.vm.jdk().isAtLeast(jdk::Version::Jdk25) ? "not in a direct" : "in an indirect",
             from->javaName());
  }
  const Method& selected = from == nullptr ? method : from->selectSpecial(method, named);
  if (selected.access.isAbstract()) {
    throwNew(thread, errors::kAbstractMethod, "'{}'",
             sourceMethodOf(named.name, method.name(), method.descriptor()));
  }
  if (selected.holder->isInterface() && selected.holder != &named)
    checkDefaultsAgree(thread, named, selected);
}

}  // namespace

void checkDefaultsAgree(JavaThread& thread, const Class& type, const Method& like) {
  std::string names;
  size_t count = 0;
  for (const Method* method : maximallySpecificMethods(type, like.name(), like.descriptor())) {
    if (method->access.isAbstract()) continue;
    if (names.size() < kMaxNameLength) names += fmt::format(" {}.{}", method->holder->name, method->name());
    ++count;
  }
  if (count > 1) throwNew(thread, errors::kIncompatibleClassChange, "Conflicting default methods:{}", names);
}

void checkCall(JavaThread& thread, Class* from, Bytecode bytecode, Class& named, Method& method) {
  if (method.isStatic() != (bytecode == Bytecode::Invokestatic)) {
    std::string_view expectation = "Expected instance not static";
    if (bytecode == Bytecode::Invokestatic) expectation = "Expected static";
    if (bytecode == Bytecode::Invokevirtual) expectation = "Expecting non-static";
    throwNew(thread, errors::kIncompatibleClassChange, "{} method '{}'", expectation, method.sourceName());
  }
  if (bytecode != Bytecode::Invokespecial) return;
  checkSpecialCall(thread, from == nullptr || from->isTrusted ? nullptr : from, named, method);
}

void checkHolderKind(JavaThread& thread, const Class& named, bool wantsInterface) {
  if (named.isInterface() == wantsInterface) return;
  throwNew(thread, errors::kIncompatibleClassChange, "Found {} {}, but {} was expected",
           wantsInterface ? "class" : "interface", named.javaName(), wantsInterface ? "interface" : "class");
}

bool isSignaturePolymorphic(const Method& method) {
  return method.access.isNative() && method.access.hasAny(AccessFlags::kVarargs) &&
         isPolymorphicHolder(*method.holder);
}

Field* lookUpField(Class& type, std::string_view name, std::string_view descriptor) {
  std::vector<bool> seen;  // by interface id
  for (const Class* owner = &type; owner != nullptr; owner = owner->super) {
    if (Field* field = owner->findField(name, descriptor)) return field;
    if (Field* field = findInInterfaces(*owner, name, descriptor, seen)) return field;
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
  if (field == nullptr) {
    if (!thread.vm.jdk().isAtLeast(jdk::Version::Jdk21)) throwNew(thread, errors::kNoSuchField, "{}", name);
    throwNew(thread, errors::kNoSuchField, "Class {} does not have member field '{} {}'", named.javaName(),
             sourceTypeOf(descriptor), name);
  }
  if (from != nullptr) checkFieldUse(thread, *from, named, *field);
  return *field;
}

Method& findUsableMethod(JavaThread& thread, Class* from, Class& named, std::string_view name,
                         std::string_view descriptor) {
  Method* method = lookUpMethod(named, name, descriptor);
  if (method == nullptr)
    throwNew(thread, errors::kNoSuchMethod, "'{}'", sourceMethodOf(named.name, name, descriptor));
  if (from != nullptr) checkMethodUse(thread, *from, named, *method);
  if (method->isConstructor() && method->holder != &named) {
    throwNew(thread, errors::kNoSuchMethod, "{}: method '{}' not found", named.javaName(),
             sourceMethodOf("", name, descriptor));
  }
  return *method;
}

Method& linkMethod(JavaThread& thread, Class* from, Class& named, std::string_view name,
                   std::string_view descriptor) {
  Method& method = findUsableMethod(thread, from, named, name, descriptor);
  linkClass(thread, *method.holder);
  return method;
}

}  // namespace demi
