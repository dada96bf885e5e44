#include "runtime/loader/supertypes.h"

#include "runtime/jdk/loaded_jdk.h"
#include "runtime/loader/access.h"
#include "runtime/loader/class_loading.h"
#include "runtime/loader/class_registry.h"
#include "runtime/loader/module_access.h"
#include "runtime/loader/name_strings.h"
#include "runtime/objects/exceptions.h"
#include "runtime/objects/fields.h"
#include "runtime/parts/vm.h"
#include "runtime/threads/java_thread.h"

namespace demi {
namespace {

// Since 25, the message says which rule has been broken.
std::string explainUnpermitted(JavaThread& thread, const Class& type, const Class& parent) {
  const auto moduleName = [&](const Class& each) {
    const Handle module = moduleOf(thread, each);
    const Handle name = module ? getField(module, jdk::kModuleName) : Handle();
    return name ? abridged(thread, name) : "unnamed module";
  };
  const auto packageName = [](const Class& each) {
    return each.name.contains('/') ? packageOf(each.name) : "unnamed";
  };
  if (moduleOf(thread, type) != moduleOf(thread, parent)) {
    return fmt::format(
        "Failed same module check: subclass {} is in module '{}' with loader {}, and sealed class {} is in "
        "module '{}' with loader {}",
        type.javaName(), moduleName(type), describeLoader(thread, *type.loader), parent.javaName(),
        moduleName(parent), describeLoader(thread, *parent.loader));
  }
  if (!type.access.isPublic() && !type.isInSamePackage(parent)) {
    return fmt::format(
        "Failed same package check: non-public subclass {} is in package '{}' with classloader {}, and "
        "sealed class {} is in package '{}' with classloader {}",
        type.javaName(), packageName(type), describeLoader(thread, *type.loader), parent.javaName(),
        packageName(parent), describeLoader(thread, *parent.loader));
  }
  return fmt::format("Failed listed permitted subclass check: class {} is not a permitted subclass of {}",
                     type.javaName(), parent.javaName());
}

void checkPermitted(JavaThread& thread, const Class& type, const Class& parent) {
  const auto permitted =
      parent.majorVersion >= 61 ? parent.attributes.find(parent.pool, "PermittedSubclasses") : std::nullopt;
  if (!permitted) return;
  const bool isNear = moduleOf(thread, type) == moduleOf(thread, parent) &&
                      (type.access.isPublic() || type.isInSamePackage(parent));
  if (isNear && listsClass(parent.pool, *permitted, type.name)) return;
  if (thread.vm.jdk().isAtLeast(jdk::Version::Jdk25))
    throwNew(thread, errors::kIncompatibleClassChange, "{}", explainUnpermitted(thread, type, parent));
  if (!parent.isInterface()) {
    throwNew(thread, errors::kIncompatibleClassChange, "class {} cannot inherit from sealed class {}",
             type.javaName(), parent.javaName());
  }
  throwNew(thread, errors::kIncompatibleClassChange, "class {} cannot {} sealed interface {}",
           type.javaName(), type.isInterface() ? "extend" : "implement", parent.javaName());
}

void checkAccessible(JavaThread& thread, const Class& type, const Class& parent) {
  const std::string_view role = parent.isInterface() ? "superinterface" : "superclass";
  if (!parent.access.isPublic() && !type.isInSamePackage(parent)) {
    const bool isAbstractClass = parent.access.isAbstract() && !parent.isInterface();
    throwNew(thread, errors::kIllegalAccess, "class {} cannot access its {}{} {} ({})", type.javaName(),
             isAbstractClass ? "abstract " : "", role, parent.javaName(),
             describeOrigins(thread, type, parent));
  }
  if (const auto refusal = moduleRefusal(thread, type, parent)) {
    throwNew(thread, errors::kIllegalAccess, "{} {}check failed: {}", role,
             parent.isInterface() ? "" : "access ", *refusal);
  }
}

void checkFinalMethods(JavaThread& thread, const Class& type, const ClassFile& file) {
  for (const MemberInfo& method : file.methods) {
    if (method.access.isPrivate() || method.access.isStatic() || method.name.view() == "<init>") continue;
    thread.poll();
    for (const Class* super = type.super; super != nullptr; super = super->super) {
      const Method* found = super->findMethod(method.name.view(), method.descriptor.view());
      if (found == nullptr || !found->access.isFinal() || found->access.isPrivate() || found->isStatic())
        continue;
      if (found->access.isPackagePrivate() && !type.isInSamePackage(*super)) continue;
      throwNew(thread, errors::kIncompatibleClassChange, "class {} overrides final method {}.{}{}",
               type.javaName(), super->javaName(), method.name.view(), method.descriptor.view());
    }
  }
}

}  // namespace

Supertypes loadSupertypes(JavaThread& thread, Loader& loader, std::string_view name, const ClassFile& file) {
  Supertypes result;
  const auto load = [&](uint16_t index) -> Class& {
    const std::string_view wanted = file.pool.className(index);
    if (wanted == name) throwNew(thread, errors::kClassCircularity, "{}", name);
    return loadClass(thread, loader, wanted);
  };
  for (const uint16_t index : file.interfaceIndices) {
    Class& interface = load(index);
    if (!interface.isInterface()) {
      throwNew(thread, errors::kIncompatibleClassChange,
               "class {} can not implement {}, because it is not an interface ({})", withDots(file.name()),
               interface.javaName(), describeOrigin(thread, interface));
    }
    result.interfaces.push_back(&interface);
  }
  if (file.superIndex == 0) return result;

  Class& super = load(file.superIndex);
  if (super.isInterface()) {
    throwNew(thread, errors::kIncompatibleClassChange, "class {} has interface {} as super class",
             withDots(file.name()), super.javaName());
  }
  if (super.access.isFinal()) {
    throwNew(thread, errors::kIncompatibleClassChange, "class {} cannot inherit from final class {}",
             withDots(file.name()), super.javaName());
  }
  result.super = &super;
  return result;
}

void checkSupertypes(JavaThread& thread, const Class& draft, const ClassFile& file) {
  if (draft.isTrusted) {
    // A patch may have made a method final, and calls of that are not dispatched.
    if (thread.vm.classes().bootPaths.altersJdk()) checkFinalMethods(thread, draft, file);
    return;
  }
  const auto check = [&](const Class& parent) {
    thread.poll();
    checkPermitted(thread, draft, parent);
    checkAccessible(thread, draft, parent);
  };
  if (draft.super == nullptr) {
    if (draft.isInBootModule) return;  // a patch of Object
    throwNew(thread, errors::kClassFormat, "Invalid superclass index 0 in class file {}", draft.name);
  }
  check(*draft.super);
  for (const Class* interface : draft.directInterfaces) check(*interface);
  checkFinalMethods(thread, draft, file);
}

}  // namespace demi
