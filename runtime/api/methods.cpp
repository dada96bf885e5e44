// Calls from the host into Java.
#include "runtime/api/hosted_vm.h"
#include "runtime/loader/class_loading.h"
#include "runtime/support/calls.h"

struct demi_method final : demi::HeldMember {
  demi_method(demi_vm& owner, demi_ref mirror, demi::Method& found, demi::Signature types)
      : HeldMember(owner, mirror),
        method(found),
        signature(std::move(types)),
        isConstructor(found.isConstructor()) {}

  demi::Method& method;
  demi::Signature signature;
  bool isConstructor;
};

namespace demi {
namespace {

constexpr size_t kMaxArgumentSlots = 256;

// Returns the end of the slots that it filled.
[[gnu::always_inline]] inline Slot* acceptArguments(JavaThread& thread, const demi_method& target,
                                                    const demi_value* arguments, Slot* slots) {
  size_t position = 0;
  for (const DeclaredType& parameter : target.signature.parameters) {
    *slots = parameter.accept(target.vm, thread, arguments[position], "Argument", position + 1);
    slots += parameter.isWide() ? 2 : 1;
    ++position;
  }
  return slots;
}

[[gnu::noinline]] Slot instantiate(JavaThread& thread, const demi_method& target, const demi_value* arguments,
                                   Slot* slots) {
  const Handle object = newInstanceFor(thread, target.method);
  slots[0] = Slot::of(object.ref());
  callWithSlots(thread, target.method, {slots, acceptArguments(thread, target, arguments, slots + 1)});
  return Slot::of(object.ref());
}

[[gnu::always_inline]] inline Slot invoke(JavaThread& thread, const demi_method& target,
                                          const demi_value* arguments) {
  std::array<Slot, kMaxArgumentSlots>
      slots;  // NOLINT(cppcoreguidelines-pro-type-member-init): filled as far as it is read
  Method* method = &target.method;
  if (!method->holder->isInitialized() && (method->isStatic() || target.isConstructor))
    initializeClass(thread, *method->holder);
  if (target.isConstructor) return instantiate(thread, target, arguments, slots.data());

  const Slot* end = acceptArguments(thread, target, arguments, slots.data());
  if (!method->isStatic()) {
    if (slots[0].as<Ref>() == Ref::Null) refuse("The receiver is null");
    method = &thread.heap.classOf(slots[0].as<Ref>()).select(*method);
  }
  return callWithSlots(thread, *method, {slots.cbegin(), end});
}

demi_error* callFromHost(demi_vm* vm, uint64_t millis, const demi_method* method, const demi_value* arguments,
                         size_t count, demi_value* result) {
  const auto action = [=](JavaThread& thread) {
    const Signature& signature = required(method, "method").signature;
    if (&method->vm != vm) refuse("The method is not one of this VM's");
    if (count != signature.parameters.size()) [[unlikely]] {
      refuse(fmt::format("{} needs {} arguments, not {}", method->method.sourceName(),
                         signature.parameters.size(), count));
    }
    if (count != 0) required(arguments, "arguments");
    const Slot value = invoke(thread, *method, arguments);
    if (result != nullptr) *result = signature.result.give(*vm, value);
  };
  return enterVm(vm, action, millis);
}

}  // namespace
}  // namespace demi

demi_error* demi_find_method(demi_vm* vm, demi_ref type, const char* name, const char* descriptor,
                             demi_method** method) {
  using namespace demi;
  return enterVm(vm, [&](JavaThread& thread) {
    required(method, "method");
    Class& holder = vm->classOf(thread, type);
    Method& found = matchMethod(thread, holder, &required(name, "name"), descriptor);
    if (found.isConstructor() && (!holder.isConcrete() || holder.kind == ClassKind::Mirror)) {
      refuse(holder.javaName() + " cannot be instantiated");
    }
    Signature signature = Signature::of(thread, found, !found.isStatic() && !found.isConstructor());
    if (found.isConstructor()) signature.result = {.type = DEMI_REF, .referenceType = &holder};

    auto held =
        std::make_unique<demi_method>(*vm, vm->references->add(holder.mirror), found, std::move(signature));
    *method = held.get();
    vm->members.add(std::move(held));
  });
}

void demi_release_method(demi_method* method) {
  if (method != nullptr) method->vm.members.remove(method);
}

demi_error* demi_call(demi_vm* vm, const demi_method* method, const demi_value* arguments, size_t count,
                      demi_value* result) {
  return demi::callFromHost(vm, demi::kConfiguredLimit, method, arguments, count, result);
}

demi_error* demi_call_within(demi_vm* vm, uint64_t millis, const demi_method* method,
                             const demi_value* arguments, size_t count, demi_value* result) {
  return demi::callFromHost(vm, millis == demi::kConfiguredLimit ? 0 : millis, method, arguments, count,
                            result);
}
