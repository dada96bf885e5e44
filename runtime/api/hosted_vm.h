#pragma once

#include <demi/demi.h>

#include <atomic>

#include "runtime/api/config.h"
#include "runtime/api/declared_members.h"
#include "runtime/api/errors.h"
#include "runtime/api/fiber_stacks.h"
#include "runtime/api/jdbc_drivers.h"
#include "runtime/api/reference_table.h"
#include "runtime/api/watchdog.h"
#include "runtime/jdk/rows.h"
#include "runtime/objects/exceptions.h"
#include "runtime/os/floating_point.h"
#include "runtime/threads/attachments.h"
#include "runtime/threads/java_thread.h"
#include "runtime/vm/whole_vm.h"

// A Vm, and what a host holds of it.
struct demi_vm : demi::Pinned {
  // Destroying the VM waits for each thread that is running in it, and for each of these. They are for what a
  // call does before and after that, such as joining the VM and cancelling its deadline.
  class Visit : demi::Pinned {
   public:
    explicit Visit(demi_vm& vm) : visits_(vm.visits) { ++visits_; }
    ~Visit() { --visits_; }

   private:
    std::atomic<uint32_t>& visits_;
  };

  // Boots it, and leaves the calling thread idle.
  explicit demi_vm(const demi_config& config);
  ~demi_vm();

  // Throws ApiError if the VM belongs to another process, or the caller is in the middle of the VM's own
  // work. nullptr if the calling thread is not attached.
  demi::JavaThread* idleThread() const;
  // Whether the calling OS thread is, or has left a fiber in one. Throws as idleThread does.
  bool isInCallback();
  // nullptr if the VM has finished.
  demi::JavaThread* attachCaller();

  demi::Handle handleOf(demi::JavaThread& thread, demi_ref reference) const {
    return {thread, references->get(reference)};
  }
  // Refuses null, and an object that is no instance of the JDK's class `type`.
  demi::Handle instanceOf(demi::JavaThread& thread, demi_ref reference, demi::jdk::ClassRow type) const;
  demi::Class& classOf(demi::JavaThread& thread, demi_ref mirror) const;
  demi_ref referenceTo(const demi::Handle& object) const { return references->add(object.ref()); }

  demi::Settings settings;
  // These two outlast the VM, which frees the data of callbacks, whose owners may then release what they
  // hold. Errors share the first, since they may last longer still.
  std::shared_ptr<demi::ReferenceTable> references;
  demi::Members members;
  demi::WholeVm vm;
  const uint64_t serial;
  const uint64_t callMillis;
  const int64_t budgetNanos;  // of each demi_call, or 0
  demi::JdbcDrivers jdbcDrivers;
  demi::FiberStacks fiberStacks{vm};
  demi::Watchdog watchdog{vm};
  std::atomic<uint32_t> visits = 0;
};

namespace demi {

// The frame of every function that runs in the VM: makes the caller a running thread for the length of
// `action`, and turns whatever that throws into a value. Without `millis`, the config's time limit applies.
// demi_cancel finds it by `identity`.
demi_error* enterVm(demi_vm* vm, FunctionRef<void(JavaThread&)> action,
                    const std::optional<uint64_t>& millis = std::nullopt,
                    const void* identity = nullptr) noexcept;

// A budget as CallScope::limitNewest takes it.
inline int64_t nanosOfBudget(uint64_t count, int64_t nanosEach) {
  constexpr int64_t kLongest = INT64_MAX / 2;
  return static_cast<int64_t>(std::min<uint64_t>(count, kLongest / nanosEach)) * nanosEach;
}

// A copy for demi_free.
char* exportText(std::string_view text);

}  // namespace demi
