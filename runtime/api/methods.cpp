// Calls from the host into Java.
//
// callInGeneral can make any call, and report any fault. callQuickly is for the usual one: the thread called
// this VM last, from its own stack, there is no deadline, and the method has been compiled. It throws
// nothing, so its state stays in registers, and it hands over whatever it finds unusual before that has had
// any effect.
#include "runtime/api/call_scope.h"
#include "runtime/api/hosted_vm.h"
#include "runtime/loader/class_loading.h"
#include "runtime/objects/calls.h"
#include "runtime/os/native_stack.h"
#include "runtime/tiering/call_plan.h"

struct demi_method final : demi::HeldMember {
  demi_method(demi_vm& owner, demi_ref mirror, demi::Method& found, demi::HostSignature types)
      : HeldMember(owner, mirror),
        method(found),
        signature(std::move(types)),
        plan(owner.vm, found),
        count(signature.parameters.size()),
        isConstructor(found.isConstructor()),
        mayBeQuick(!isConstructor && owner.callMillis == 0) {}

  demi::Method& method;
  const demi::HostSignature signature;
  const demi::CallPlan plan;
  const size_t count;  // of the host's arguments
  const bool isConstructor;
  const bool mayBeQuick;
};

namespace demi {
namespace {

constexpr size_t kMaxArgumentSlots = 256;

void checkCall(const demi_vm* vm, const demi_method* target, const demi_value* arguments, size_t count) {
  if (&required(target, "method").vm != vm) refuse("The method is not one of this VM's");
  if (count != target->count) {
    refuse(fmt::format("{} needs {} arguments{}, not {}", target->method.sourceName(), target->count,
                       target->method.isStatic() || target->isConstructor ? "" : " with its receiver",
                       count));
  }
  if (count != 0) required(arguments, "arguments");
}

// The class whose code a call is for, which may be a plugin's.
const Class& calledClassOf(JavaThread& thread, const demi_method& target, const demi_value* arguments) {
  if (target.method.isStatic() || target.isConstructor) return *target.method.holder;
  const Slot receiver = target.signature.parameters[0].accept(target.vm, thread, *arguments, "Argument", 1);
  if (receiver.as<BareRef>() == Ref::Null) refuse("The receiver is null");
  return thread.heap.classOf(receiver.as<BareRef>());
}

Slot invoke(JavaThread& thread, const demi_method& target, const demi_value* arguments) {
  Method* method = &target.method;
  std::optional<ContextLoaderScope> context;
  if (const Class& called = calledClassOf(thread, target, arguments);
      ContextLoaderScope::isNeededFor(called)) {
    target.vm.jdbcDrivers.prepare(thread);
    target.vm.jdbcDrivers.noteCallOf(thread, *called.loader);
    context.emplace(thread, called);
  }
  if (method->isStatic() || target.isConstructor) initializeClass(thread, *method->holder);
  const Handle made = target.isConstructor ? newInstanceFor(thread, *method) : Handle();

  std::array<Slot, kMaxArgumentSlots> slots;
  size_t next = 0;
  {
    const NoSafepointScope noSafepoint;
    if (made) slots[next++] = toSlot(made);
    for (size_t position = 1; const DeclaredType& parameter : target.signature.parameters) {
      slots[next] = parameter.accept(target.vm, thread, *arguments++, "Argument", position++);
      next += parameter.isWide() ? 2 : 1;
    }
    if (!method->isStatic() && !made) method = &thread.heap.classOf(slots[0].as<BareRef>()).select(*method);
  }
  const Slot result = callWithSlots(thread, *method, std::span(slots).first(next));
  return made ? toSlot(made) : result;
}

// NOLINTNEXTLINE(bugprone-exception-escape): enterVm catches what the action throws
[[gnu::noinline]] demi_error* callInGeneral(demi_vm* vm, const demi_method* target,
                                            const demi_value* arguments, size_t count, demi_value* result,
                                            int64_t budgetNanos, const uint64_t* millis = nullptr) noexcept {
  const auto action = [=](JavaThread& thread) {
    checkCall(vm, target, arguments, count);
    if (budgetNanos != 0 && !CallScope::limitNewest(thread, vm->watchdog, budgetNanos))
      throw std::runtime_error(std::string(kNoWatchdog));
    const Slot value = invoke(thread, *target, arguments);
    if (thread.hostCall->isDisturbed()) throw PendingException{};
    if (result != nullptr) *result = target->signature.result.give(*vm, value);
  };
  return enterVm(vm, action, millis != nullptr ? std::optional(*millis) : std::nullopt, target);
}

// Fills in the words, and returns the method to call with them, or nullptr.
[[gnu::always_inline]] inline Method* prepareQuickCall(JavaThread& thread, const demi_method& target,
                                                       const demi_value* arguments, Slot* words) noexcept {
  const NoSafepointScope noSafepoint;
  const uint16_t* place = target.plan.places().data();
  for (const DeclaredType& parameter : target.signature.parameters) {
    if (!parameter.tryAccept(target.vm, thread, *arguments++, words[*place++])) return nullptr;
  }
  Method& method = target.method;
  if (method.isStatic()) return method.holder->isInitialized() ? &method : nullptr;
  const auto receiver = words[0].as<BareRef>();
  return receiver != Ref::Null ? &thread.heap.classOf(receiver).select(method) : nullptr;
}

// The outcomes that take memory: an exception, or a reference.
[[gnu::noinline]] demi_error* finishQuickCall(JavaThread& thread, const demi_method& target, Slot value,
                                              demi_value* result) noexcept try {
  if (thread.pendingException == Ref::Null) completes(thread, [&] { thread.meetDemands(); });
  if (thread.pendingException != Ref::Null || thread.hostCall->isDisturbed())
    return errorFromPending(target.vm, thread);
  if (result != nullptr) *result = target.signature.result.give(target.vm, value);
  return nullptr;
} catch (...) {
  return errorFromCaught();
}

[[gnu::noinline]] Slot callPlugin(JavaThread& thread, const demi_method& target, const Class& called,
                                  Method& callee, const Slot* words) noexcept {
  target.vm.jdbcDrivers.noteCallOf(thread, *called.loader);
  const ContextLoaderScope context(thread, called);
  return target.plan.call(thread, callee, words);
}

[[gnu::always_inline]] inline demi_error* callQuickly(JavaThread& thread, const demi_method& target,
                                                      const demi_value* arguments, demi_value* result,
                                                      int64_t budgetNanos) noexcept {
  {
    const JavaArithmeticScope arithmetic;
    const HostCallScope running(thread);
    const CallScope call(thread, &target);
    std::array<Slot, ArgumentWords::kMost> words;
    Method* callee = prepareQuickCall(thread, target, arguments, words.data());
    // The poll of a finished VM is armed for good.
    if (callee != nullptr && CallPlan::canCall(thread, *callee) && !thread.isPollArmed() &&
        (budgetNanos == 0 || CallScope::limitNewest(thread, target.vm.watchdog, budgetNanos))) [[likely]] {
      const Class& called =
          callee->isStatic() ? *callee->holder : thread.heap.classOf(words[0].as<BareRef>());
      const Slot value = ContextLoaderScope::isNeededFor(called)
                             ? callPlugin(thread, target, called, *callee, words.data())
                             : target.plan.call(thread, *callee, words.data());
      const demi_type type = target.signature.result.type;
      if (thread.pendingException != Ref::Null || thread.isPollArmed() || type == DEMI_REF ||
          result == nullptr) [[unlikely]]
        return finishQuickCall(thread, target, value, result);
      result->type = type;
      result->as.j = value.as<int64_t>();
      return nullptr;
    }
  }
  return callInGeneral(&target.vm, &target, arguments, target.count, result, budgetNanos);
}

[[gnu::always_inline]] inline demi_error* callWithBudget(demi_vm* vm, const demi_method* method,
                                                         const demi_value* arguments, size_t count,
                                                         demi_value* result, int64_t budgetNanos) noexcept {
  const bool isUsual = method != nullptr && &method->vm == vm && method->mayBeQuick &&
                       count == method->count && (arguments != nullptr || count == 0) &&
                       recentAttachment.vmSerial == vm->serial && recentAttachment.thread->isBlocked() &&
                       recentAttachment.thread->takesHostCalls.get() && isKnownToBeOnOwnStack();
  if (!isUsual) [[unlikely]]
    return callInGeneral(vm, method, arguments, count, result, budgetNanos);
  return callQuickly(*recentAttachment.thread, *method, arguments, result, budgetNanos);
}

}  // namespace
}  // namespace demi

demi_method* demi::holdMethod(demi_vm& vm, JavaThread& thread, Class& holder, Method& found) {
  if (found.isConstructor() && (!holder.isConcrete() || holder.kind == ClassKind::Mirror)) {
    refuse(holder.javaName() + " cannot be instantiated");
  }
  HostSignature signature = HostSignature::of(thread, found, !found.isStatic() && !found.isConstructor());
  if (found.isConstructor()) signature.result = {.type = DEMI_REF, .referenceType = &holder};

  auto held =
      std::make_unique<demi_method>(vm, vm.references->add(holder.mirror), found, std::move(signature));
  demi_method* method = held.get();
  vm.members.add(std::move(held));
  return method;
}

const demi::HeldMember& demi::heldMemberOf(const demi_method& method) { return method; }
const demi::HostSignature& demi::hostSignatureOf(const demi_method& method) { return method.signature; }

demi_error* demi_find_method(demi_vm* vm, demi_ref type, const char* name, const char* descriptor,
                             demi_method** method) {
  using namespace demi;
  return enterVm(vm, [&](JavaThread& thread) {
    required(method, "method");
    Class& holder = vm->classOf(thread, type);
    Method& found = matchMethod(thread, holder, &required(name, "name"), descriptor);
    *method = holdMethod(*vm, thread, holder, found);
  });
}

void demi_release_method(demi_method* method) { demi::Members::release(method); }

demi_error* demi_call(demi_vm* vm, const demi_method* method, const demi_value* arguments, size_t count,
                      demi_value* result) {
  if (vm != nullptr && vm->budgetNanos != 0) [[unlikely]]
    return demi_call_with_budget(vm, vm->budgetNanos / demi::kNanosPerMicro, method, arguments, count,
                                 result);
  return demi::callWithBudget(vm, method, arguments, count, result, 0);
}

demi_error* demi_call_with_budget(demi_vm* vm, uint64_t micros, const demi_method* method,
                                  const demi_value* arguments, size_t count, demi_value* result) {
  return demi::callWithBudget(vm, method, arguments, count, result,
                              demi::nanosOfBudget(micros, demi::kNanosPerMicro));
}

demi_error* demi_call_within(demi_vm* vm, uint64_t millis, const demi_method* method,
                             const demi_value* arguments, size_t count, demi_value* result) {
  return demi::callInGeneral(vm, method, arguments, count, result, vm != nullptr ? vm->budgetNanos : 0,
                             &millis);
}
