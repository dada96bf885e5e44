#pragma once

#include <demi/demi.h>

#include <list>

#include "runtime/api/config.h"
#include "runtime/api/errors.h"
#include "runtime/api/members.h"
#include "runtime/api/reference_table.h"
#include "runtime/api/watchdog.h"
#include "runtime/support/exceptions.h"
#include "runtime/threads/java_thread.h"
#include "runtime/threads/os_thread.h"
#include "runtime/vm.h"

// A Vm, and what a host holds of it.
struct demi_vm : demi::Pinned {
  // Boots it, and leaves the calling thread idle.
  explicit demi_vm(const demi_config& config);
  ~demi_vm();

  // Throws ApiError if the VM belongs to another process, or the caller is in the middle of the VM's own
  // work. nullptr if the calling thread is not attached.
  demi::JavaThread* idleThread() const {
    if (demi::isInheritedVm(serial)) [[unlikely]]
      demi::refuse("The VM belongs to the process that this one was forked from");
    demi::JavaThread* thread = demi::attachedThread(serial);
    if (thread != nullptr && !thread->isBlocked()) [[unlikely]]
      demi::refuse("This callback must not call into the VM");
    return thread;
  }
  // nullptr if the VM has finished.
  demi::JavaThread* attachCaller();

  demi::Handle handleOf(demi::JavaThread& thread, demi_ref reference) const {
    return {thread, references->get(reference)};
  }
  // Refuses null, and an object that is no instance of the boot loader's class `className`.
  demi::Handle instanceOf(demi::JavaThread& thread, demi_ref reference, std::string_view className) const;
  demi::Class& classOf(demi::JavaThread& thread, demi_ref mirror) const;
  demi_ref referenceTo(const demi::Handle& object) const { return references->add(object.ref()); }

  demi::Settings settings;
  demi::Vm vm;
  const uint64_t serial;
  const uint64_t callMillis;
  demi::Watchdog watchdog{vm};
  // Errors share it, since they may outlive the VM.
  const std::shared_ptr<demi::ReferenceTable> references;
  demi::Members members;
};

namespace demi {

inline constexpr uint64_t kConfiguredLimit = UINT64_MAX;

// The frame of every function that runs in the VM: makes the caller a running thread for the length of
// `action`, and turns whatever that throws into a value.
template <class Action>
demi_error* enterVm(demi_vm* vm, const Action& action, uint64_t millis = kConfiguredLimit) noexcept try {
  JavaThread* thread = required(vm, "vm").idleThread();
  if (thread == nullptr) [[unlikely]]
    thread = vm->attachCaller();
  if (thread == nullptr || vm->vm.isTerminating()) [[unlikely]]
    return errorFromEnding(vm->vm);

  const HostCallScope running(*thread);
  const DeadlineScope deadline(vm->watchdog, millis == kConfiguredLimit ? vm->callMillis : millis);
  try {
    action(*thread);
    return nullptr;
  } catch (const PendingException&) {
    return errorFromPending(*vm, *thread);
  }
} catch (...) {
  return errorFromCaught();
}

// A copy for demi_free.
char* exportText(std::string_view text);

}  // namespace demi
