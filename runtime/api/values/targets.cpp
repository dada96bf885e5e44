// What parameters, fields and the results of callbacks are declared to be.
#include "runtime/api/values/targets.h"

#include "compiler/foreign_function.h"
#include "runtime/api/hosted_vm.h"
#include "runtime/loader/class_loading.h"
#include "runtime/loader/class_registry.h"
#include "runtime/objects/calls.h"
#include "runtime/objects/fields.h"
#include "runtime/objects/stack_walk.h"

namespace demi {
namespace {

bool hasJdkLoader(const Class& type) {
  return type.loader->isBoot() || LoaderState::of(*type.loader).isPlatform;
}

uint8_t referenceDimensionsOf(const Class& type) {
  uint8_t count = 0;
  for (const Class* array = &type; array->kind == ClassKind::ReferenceArray; array = array->component)
    ++count;
  return count;
}

demi_target targetOf(demi_vm& vm, JavaThread& thread, const Class& declared, const Class& user) {
  const bool isList = wantsList(thread, declared);
  const Handle loader = hasJdkLoader(user) ? Handle() : javaLoaderOf(thread, *user.loader);
  return {.type = vm.references->add(declared.mirror),
          .loader = vm.referenceTo(loader),
          .wants_list = isList,
          .reference_dimensions = referenceDimensionsOf(declared)};
}

demi_target targetOf(demi_vm& vm, JavaThread& thread, const DeclaredType& declared,
                     const HeldMember& member) {
  if (&member.vm != &vm) refuse("The method or field is not one of this VM's");
  return targetOf(vm, thread, *declared.referenceType, vm.classOf(thread, member.keptClass));
}

Method& runningCallback(JavaThread& thread) {
  Method* newest = nullptr;
  walkStack(thread, [&](const JavaFrame& frame) {
    newest = frame.method;
    return false;
  });
  const ForeignFunction* function = newest != nullptr ? newest->body().foreignFunction.get() : nullptr;
  if (function == nullptr || function->convention != ForeignFunction::Convention::Host)
    refuse("This thread is not in a callback");
  return *newest;
}

}  // namespace

Loader& loaderForHost(JavaThread& thread, const Class& type) {
  return hasJdkLoader(type) ? loaderOf(thread, call(thread, jdk::kGetSystemClassLoader)) : *type.loader;
}

bool wantsList(JavaThread& thread, const Class& type) {
  return !type.isPrimitive() && type.isSubtypeOf(loadBootClass(thread, jdk::kIterable));
}

}  // namespace demi

size_t demi_get_parameter_count(const demi_method* method) {
  return method != nullptr ? demi::hostSignatureOf(*method).parameters.size() : 0;
}

demi_type demi_get_parameter_type(const demi_method* method, size_t index) {
  if (index >= demi_get_parameter_count(method)) return DEMI_VOID;
  return demi::hostSignatureOf(*method).parameters[index].type;
}

demi_type demi_get_field_type(const demi_field* field) {
  return field != nullptr ? field->type.type : DEMI_VOID;
}

demi_error* demi_get_parameter_target(demi_vm* vm, const demi_method* method, size_t index,
                                      demi_target* target) {
  using namespace demi;
  return enterVm(vm, [&](JavaThread& thread) {
    required(target, "target");
    const auto& parameters = hostSignatureOf(required(method, "method")).parameters;
    if (index >= parameters.size()) refuse(fmt::format("The method has {} parameters", parameters.size()));
    *target = targetOf(*vm, thread, parameters[index], heldMemberOf(*method));
  });
}

demi_error* demi_get_field_target(demi_vm* vm, const demi_field* field, demi_target* target) {
  using namespace demi;
  return enterVm(vm, [&](JavaThread& thread) {
    required(target, "target");
    required(field, "field");
    *target = targetOf(*vm, thread, field->type, *field);
  });
}

demi_error* demi_get_result_target(demi_vm* vm, demi_target* target) {
  using namespace demi;
  return enterVm(vm, [&](JavaThread& thread) {
    required(target, "target");
    const Method& method = runningCallback(thread);
    const std::string_view result = MethodDescriptor(method.descriptor()).result();
    *target = targetOf(*vm, thread, loadDescriptor(thread, *method.holder->loader, result), *method.holder);
  });
}
