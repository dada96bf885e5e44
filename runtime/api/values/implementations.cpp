// Objects whose methods are the host's. Each has a hidden class of its own, with a native method for each
// callback. So they are called as any bound method is, and unloading the class frees the callbacks' data.
#include "runtime/api/values/implementations.h"

#include <algorithm>

#include "core/classfile/class_writer.h"
#include "runtime/api/callbacks.h"
#include "runtime/api/hosted_vm.h"
#include "runtime/api/values/targets.h"
#include "runtime/jdk/traits.h"
#include "runtime/loader/class_loading.h"
#include "runtime/objects/allocation.h"
#include "runtime/objects/fields.h"

namespace demi {
namespace {

bool hasNamesake(std::span<Method* const> methods, const Method& method) {
  return std::ranges::any_of(methods, [&](const Method* other) {
    return other->name() == method.name() && other->descriptor() == method.descriptor();
  });
}

bool hasPublicInstanceMethod(const Class& type, const Method& like) {
  const Method* found = type.findMethod(like.name(), like.descriptor());
  return found != nullptr && found->access.isPublic() && !found->isStatic();
}

Method& overriddenBy(JavaThread& thread, Class& interface, const demi_override& wanted) {
  if (wanted.callback == nullptr) refuseNull("callback");
  std::string_view name;
  std::vector<Method*> methods;
  if (wanted.name != nullptr) {
    name = wanted.name;
    methods = methodsNamed(interface, name);
  } else {
    methods = abstractMethodsOf(thread, interface);
    if (methods.size() != 1)
      refuse(fmt::format("{} has {} abstract methods, not one", interface.javaName(), methods.size()));
    name = methods[0]->name();
  }
  methods = methodsMatching(methods, wanted.descriptor);
  if (methods.size() != 1) refuseMatches(thread, interface, name, wanted.descriptor, methods);
  Method& method = *methods[0];
  if (method.isStatic() || method.access.isFinal() || !method.access.isPublic() || method.isConstructor())
    refuse(method.sourceName() + " cannot be overridden");
  return method;
}

std::vector<Method*> overriddenBy(JavaThread& thread, Class& interface,
                                  std::span<const demi_override> overrides) {
  if (!interface.isInterface()) refuse(interface.javaName() + " is not an interface");
  if (isSealed(interface) || interface.isHidden) refuse(interface.javaName() + " is sealed or hidden");
  std::vector<Method*> methods;
  for (const demi_override& wanted : overrides) {
    Method& method = overriddenBy(thread, interface, wanted);
    if (hasNamesake(methods, method)) refuse(method.sourceName() + " is overridden twice");
    methods.push_back(&method);
  }
  std::string missing;
  for (const Method* method : abstractMethodsOf(thread, interface)) {
    if (!hasNamesake(methods, *method)) missing += fmt::format(" {}{}", method->name(), method->descriptor());
  }
  if (!missing.empty()) refuse(fmt::format("{} also needs:{}", interface.javaName(), missing));
  return methods;
}

// Its methods are in the order of `methods`. It has no constructor, so Java code cannot make another
// instance.
Handle defineImplementation(JavaThread& thread, const Class& interface, std::span<Method* const> methods) {
  constexpr size_t kLongestSuffix = 200;
  const std::string name =
      fmt::format("Host${}", interface.name.substr(interface.name.rfind('/') + 1, kLongestSuffix));
  ClassWriter writer(AccessFlags::kFinal | AccessFlags::kSuper | AccessFlags::kSynthetic, name);
  writer.addInterface(interface.name);
  for (const Method* method : methods)
    writer.addMethod(AccessFlags::kPublic | AccessFlags::kNative, method->name(), method->descriptor());
  const std::vector<uint8_t> file = writer.finish();
  return mirrorOf(
      thread,
      defineClass(thread, loaderForHost(thread, interface),
                  {.file = file, .name = name, .source = "the host", .isHidden = true, .isGenerated = true}));
}

}  // namespace

std::vector<Method*> abstractMethodsOf(JavaThread& thread, Class& interface) {
  std::vector<Class*> owners{&interface};
  for (const InterfaceTable* table : interface.interfaces) owners.push_back(table->interface);
  std::vector<Method*> found;
  for (const Class* owner : owners) {
    for (Method& method : owner->methods) {
      const auto overrides = [&](const Class* other) {
        return other != owner && other->isSubtypeOf(*owner) && hasPublicInstanceMethod(*other, method);
      };
      if (method.access.isAbstract() && !hasPublicInstanceMethod(thread.vm.jdk()[jdk::kObject], method) &&
          std::ranges::none_of(owners, overrides) && !hasNamesake(found, method))
        found.push_back(&method);
    }
  }
  return found;
}

}  // namespace demi

demi_error* demi_implement(demi_vm* vm, demi_ref type, const demi_override* overrides, size_t count,
                           demi_ref* object) {
  using namespace demi;
  size_t taken = 0;
  const auto takeData = [&] {
    const demi_override& next = overrides[taken++];
    return ownHostData(next.data, next.free_data);
  };
  demi_error* error = enterVm(vm, [&](JavaThread& thread) {
    required(object, "object");
    if (count != 0) required(overrides, "overrides");
    Class& interface = vm->classOf(thread, type);
    const Handle mirror =
        defineImplementation(thread, interface, overriddenBy(thread, interface, std::span(overrides, count)));
    Class& made = classOfMirror(mirror);
    initializeClass(thread, made);
    for (Method& method : made.methods) {
      const demi_callback callback = overrides[taken].callback;
      bindCallback(*vm, thread, method, callback, takeData());
    }
    *object = vm->referenceTo(newInstance(thread, made));
  });
  while (overrides != nullptr && taken < count) takeData().reset();
  return error;
}
