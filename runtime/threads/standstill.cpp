// Two reasons, other than a pause, for which ThreadRegistry makes threads stand still; and its part in ending
// a VM while threads are in the C code of JNI libraries.
//
// When a thread touches a mapped file that has shrunk, zeros stand in for the missing pages until that thread
// next polls or blocks: see mapping_faults.h. Any other thread would read those zeros, or write there in
// vain, without ever knowing. So for that moment the others stand still, unless they have faulted too.
//
// When the process is about to exit, C's exit processing destroys the static objects of JNI libraries, and
// Java must not call into them any more. Unwinding the threads would hand errors to C code that expects none,
// so they are held where they are instead.
#include <algorithm>

#include "core/base/clock.h"
#include "core/model/method.h"
#include "runtime/objects/stack_walk.h"
#include "runtime/parts/vm.h"
#include "runtime/threads/mapping_faults.h"
#include "runtime/threads/thread_registry.h"

namespace demi {
namespace {

// Nobody tells the threads that wait here of a change, so they look again this often.
constexpr int64_t kRecheckNanos = 100'000;
// C code may never return, so it is waited for only so long.
constexpr int64_t kForeignCodeMillis = 300;
// Nor need a thread in a critical region of JNI ever stop.
constexpr int64_t kStopForFaultMillis = 2000;

}  // namespace

void ThreadRegistry::beginMappingFault(JavaThread& thread) {
  Lock lock(mutex_);
  thread.owesMappingError_.set(true);
  if (thread.mappingFault_ != JavaThread::MappingFault::None) return;
  // A blocked thread is in C code, which may be waiting for the very threads that it would stop.
  const bool stopsOthers = !thread.isBlocked();
  thread.mappingFault_ =
      stopsOthers ? JavaThread::MappingFault::StopsOthers : JavaThread::MappingFault::Alone;
  if (stopsOthers) ++stoppingFaults_;
  armPolls(&thread);
  const auto isHarmless = [&](const JavaThread* other) {
    return other->mappingFault_ != JavaThread::MappingFault::None || (isPauseWanted_ && other == pauser_) ||
           __atomic_load_n(&other->isBlocked_, __ATOMIC_SEQ_CST);
  };
  const int64_t deadline = deadlineAfterMillis(kStopForFaultMillis);
  while (stopsOthers && !std::ranges::all_of(threads_, isHarmless) && monotonicNanos() < deadline)
    changed_.wait(lock, deadlineAfter(kRecheckNanos));
}

void ThreadRegistry::endMappingFault(JavaThread& thread) {
  const auto fault = std::exchange(thread.mappingFault_, JavaThread::MappingFault::None);
  if (fault == JavaThread::MappingFault::None) return;
  restoreMappedFiles(serial_);
  if (fault == JavaThread::MappingFault::Alone || --stoppingFaults_ != 0) return;
  for (JavaThread* other : threads_) resetPollWord(*other);
  changed_.notifyAll();
}

void ThreadRegistry::settleMappingFault(JavaThread& thread) {
  const Lock lock(mutex_);
  endMappingFault(thread);
  thread.owesMappingError_.set(false);
  resetPollWord(thread);
}

// The thread's poll is armed, so once it is blocked its stack stays as it is while the caller has the lock.
bool ThreadRegistry::isInForeignCode(JavaThread& thread) const {
  if (isPauseWanted_ || !__atomic_load_n(&thread.isBlocked_, __ATOMIC_SEQ_CST)) return true;
  bool isForeign = false;
  walkStack(thread, [&](const JavaFrame& frame) {
    isForeign = frame.method->access.isNative() && frame.method->body().foreignFunction.get() != nullptr;
    return false;
  });
  return isForeign;
}

void ThreadRegistry::holdForExit() {
  const JavaThread* caller = current();
  Lock lock(mutex_);
  for (JavaThread* thread : threads_) {
    if (thread != caller && !thread->isAttachedByJni_) thread->hold_ = JavaThread::Hold::Wanted;
  }
  armPolls(caller);
  const auto isAbroad = [&](JavaThread* thread) {
    return thread->hold_ == JavaThread::Hold::Wanted && isInForeignCode(*thread);
  };
  const int64_t deadline = deadlineAfterMillis(kForeignCodeMillis);
  while (std::ranges::any_of(threads_, isAbroad) && monotonicNanos() < deadline)
    changed_.wait(lock, deadlineAfter(kRecheckNanos));
}

void ThreadRegistry::noteAttachedByJni(JavaThread& thread) {
  const Lock lock(mutex_);
  thread.isAttachedByJni_ = true;
}

bool ThreadRegistry::awaitLastUser() {
  const int64_t deadline = deadlineAfterMillis(kForeignCodeMillis);
  Lock lock(mutex_);
  armPolls(nullptr);
  for (; std::ranges::any_of(threads_, &JavaThread::isInUse);
       changed_.wait(lock, deadlineAfter(kRecheckNanos))) {
    const auto isStuck = [&](JavaThread* thread) { return thread->isInUse() && isInForeignCode(*thread); };
    if (monotonicNanos() > deadline && std::ranges::any_of(threads_, isStuck)) return false;
  }
  return true;
}

bool ThreadRegistry::hasUsers() {
  const Lock lock(mutex_);
  return std::ranges::any_of(threads_, &JavaThread::isInUse);
}

bool ThreadRegistry::hasAttachedThreads() {
  const Lock lock(mutex_);
  return std::ranges::any_of(threads_,
                             [](const JavaThread* thread) { return thread->attachment_ != nullptr; });
}

}  // namespace demi
