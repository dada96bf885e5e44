#include "runtime/api/hosted_vm.h"

#include <csignal>

#include "core/base/clock.h"
#include "runtime/api/call_scope.h"
#include "runtime/natives/internal/signal.h"
#include "runtime/objects/fields.h"
#include "runtime/os/native_stack.h"
#include "runtime/thread_protocol/thread_protocol.h"
#include "runtime/threads/mapping_faults.h"
#include "runtime/threads/thread_registry.h"

demi_vm::demi_vm(const demi_config& config)
    : settings(demi::settingsFor(config)),
      vm(settings.config),
      serial(vm.threads().serial()),
      callMillis(config.callMillis),
      budgetNanos(demi::nanosOfBudget(config.cancelMillis, demi::kNanosPerMilli)) {
  references = std::make_shared<demi::ReferenceTable>(vm, serial);
  demi::JavaThread& main = vm.boot();
  if (!demi::isOnOwnStack()) main.forgetNativeLimit();
  vm.threads().makeIdle(main, false);
}

// What the members' destructors free is in use until the last thread has left.
demi_vm::~demi_vm() {
  vm.terminate();
  while (visits != 0) demi::Parker().park(demi::deadlineAfterMillis(1));
  vm.threads().awaitTermination();
}

demi::JavaThread* demi_vm::idleThread() const {
  if (demi::isInheritedVm(serial))
    demi::refuse("The VM belongs to the process that this one was forked from");
  demi::JavaThread* thread = demi::attachedThread(serial);
  if (thread != nullptr && !thread->isBlocked()) demi::refuse("This callback must not call into the VM");
  return thread;
}

bool demi_vm::isInCallback() {
  const demi::JavaThread* thread = idleThread();
  return (thread != nullptr && thread->isInUse()) || fiberStacks.isLentToCaller();
}

demi::JavaThread* demi_vm::attachCaller() {
  if (vm.isTerminating()) return nullptr;
  demi::JavaThread* thread = vm.threadProtocol().attachHostThread();
  if (thread == nullptr && !vm.isTerminating()) {
    throw demi::ApiError(DEMI_ERROR_OUT_OF_MEMORY,
                         "There is too little heap, or too little stack, for this thread to join the VM");
  }
  return thread;
}

demi::Handle demi_vm::instanceOf(demi::JavaThread& thread, demi_ref reference,
                                 demi::jdk::ClassRow type) const {
  demi::Handle object = handleOf(thread, reference);
  if (demi::isInstanceOf(object, type)) return object;
  demi::refuse(fmt::format("The object is {}, not {}", object ? object.type().javaName() : "null",
                           demi::withDots(type.name())));
}

demi::Class& demi_vm::classOf(demi::JavaThread& thread, demi_ref mirror) const {
  return demi::classOfMirror(instanceOf(thread, mirror, demi::jdk::kClass));
}

namespace demi {
namespace {

// Runs `action`, which must not throw, where Java code has room: on the caller's stack, unless that is a
// coroutine's.
demi_error* onSuitableStack(demi_vm* vm, FunctionRef<demi_error*()> action) noexcept try {
  if (isOnOwnStack() || vm == nullptr || isInheritedVm(vm->serial)) return action();
  demi_error* error = nullptr;
  const auto run = [&] { error = action(); };
  // A callback goes on as the same Java thread, even by way of another VM.
  if (SideStack::runOnEarlier(vm->serial, run)) return error;
  const demi_vm::Visit visit(*vm);
  vm->fiberStacks.lendTo(run);
  return error;
} catch (...) {
  return errorFromCaught();
}

demi_error* enterOnThisStack(demi_vm* vm, FunctionRef<void(JavaThread&)> action,
                             const std::optional<uint64_t>& millis, const void* identity) noexcept try {
  const JavaArithmeticScope arithmetic;
  JavaThread* thread = required(vm, "vm").idleThread();
  const uint64_t limit = millis.value_or(vm->callMillis);
  // Most calls need none, and threads would contend for the count.
  std::optional<demi_vm::Visit> visit;
  if (thread == nullptr || limit != 0) visit.emplace(*vm);
  // Joining runs Java code, which takes locks that a guest may hold.
  const DeadlineScope deadline(vm->watchdog, limit);
  if (thread == nullptr) thread = vm->attachCaller();
  if (thread == nullptr || vm->vm.isTerminating()) return errorFromEnding(vm->vm);

  thread->alarmKeeper = &vm->watchdog;
  thread->takesHostCalls.set(true);
  const HostCallScope running(*thread);
  const CallScope call(*thread, identity);
  try {
    action(*thread);
    return nullptr;
  } catch (const PendingException&) {
    return errorFromPending(*vm, *thread);
  }
} catch (...) {
  return errorFromCaught();
}

}  // namespace
}  // namespace demi

demi_error* demi::enterVm(demi_vm* vm, FunctionRef<void(JavaThread&)> action,
                          const std::optional<uint64_t>& millis, const void* identity) noexcept {
  if (isKnownToBeOnOwnStack()) [[likely]]
    return enterOnThisStack(vm, action, millis, identity);
  return onSuitableStack(vm, [&] { return enterOnThisStack(vm, action, millis, identity); });
}

char* demi::exportText(std::string_view text) {
  char* copy = new char[text.size() + 1];
  copy[text.copy(copy, text.size())] = '\0';
  return copy;
}

void demi_free(char* text) { delete[] text; }  // NOLINT(readability-non-const-parameter): as free() has it

const char* demi_version() { return DEMI_VERSION; }

demi_error* demi_create(const demi_config* config, demi_vm** vm) try {
  demi::required(vm, "vm");
  const demi::JavaArithmeticScope arithmetic;
  try {
    demi::runWithAmpleStack([&] { *vm = new demi_vm(config != nullptr ? *config : demi_config{}); });
    return nullptr;
  } catch (const demi::SnapshotError& error) {
    throw demi::ApiError(DEMI_ERROR_SNAPSHOT, error.what());
  } catch (const std::runtime_error& error) {
    throw demi::ApiError(DEMI_ERROR_CONFIG, error.what());
  }
} catch (...) {
  return demi::errorFromCaught();
}

demi_error* demi_shut_down(demi_vm* vm) try {
  if (demi::required(vm, "vm").isInCallback())
    demi::refuse("A VM cannot be shut down from inside one of its callbacks");
  const demi_vm::Visit visit(*vm);
  demi_error* error = nullptr;
  demi::runWithAmpleStack([&] {
    const demi::JavaArithmeticScope arithmetic;
    const demi::DeadlineScope deadline(vm->watchdog, vm->callMillis);
    if (demi::JavaThread* thread = vm->idleThread(); thread != nullptr && !demi::isOnOwnStack())
      thread->forgetNativeLimit();
    if (!vm->vm.shutDown()) error = demi::errorFromEnding(vm->vm);
  });
  return error;
} catch (...) {
  return demi::errorFromCaught();
}

bool demi_cancel(demi_vm* vm, const demi_method* method) try {
  demi::required(vm, "vm").idleThread();
  const demi_vm::Visit visit(*vm);
  return !vm->vm.isTerminating() && demi::cancelCalls(vm->vm, method);
} catch (...) {
  return false;
}

void demi_terminate(demi_vm* vm) {
  if (vm != nullptr && !demi::isInheritedVm(vm->serial)) vm->vm.terminate();
}

bool demi_is_finished(const demi_vm* vm) { return vm == nullptr || vm->vm.isTerminating(); }

demi_error* demi_destroy(demi_vm* vm) try {
  if (vm == nullptr) return nullptr;
  if (vm->isInCallback()) demi::refuse("A VM cannot be destroyed from inside one of its callbacks");
  demi::runWithAmpleStack([vm] { delete vm; });
  return nullptr;
} catch (...) {
  return demi::errorFromCaught();
}

demi_error* demi_deliver_signal(demi_vm* vm, int number, bool* handled) {
  using namespace demi;
  return enterVm(vm, [&](JavaThread& thread) {
    required(handled, "handled");
    if (number <= 0 || number >= NSIG) refuse(fmt::format("There is no signal {}", number));
    *handled = dispatchSignal(thread, number);
  });
}

bool demi_handle_bus_error(void* address) { return demi::survivesMappingFault(address); }
