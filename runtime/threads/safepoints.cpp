// ThreadRegistry's pauses. Its header explains the handshake.
#include <algorithm>

#include "core/base/clock.h"
#include "core/base/log.h"
#include "core/base/membarrier.h"
#include "runtime/parts/vm.h"
#include "runtime/threads/thread_registry.h"

namespace demi {

void ThreadRegistry::resetPollWord(JavaThread& thread) const {
  const bool isArmed = isPauseWanted_ || vm_.isTerminating() || stoppingFaults_ != 0 ||
                       thread.owesMappingError() || thread.hold_ != JavaThread::Hold::None;
  thread.pollWord.setInOrder(isArmed ? Thread::kPollArmed : thread.stack.nativeLimit);
}

void ThreadRegistry::armPolls(const JavaThread* current) {
  for (JavaThread* thread : threads_) resetPollWord(*thread);
  if (std::ranges::any_of(threads_,
                          [=](JavaThread* thread) { return thread != current && !thread->needsFence_; })) {
    runMembarrier(Membarrier::Data);
  }
}

bool ThreadRegistry::isPausedByCaller() const {
  return isPauseWanted_ && pthread_equal(pauseOwner_, pthread_self()) != 0;
}

void ThreadRegistry::shiftFenceToPauses(JavaThread& thread) {
  if (!enableMembarrier(Membarrier::Data)) return;
  const Lock lock(mutex_);
  thread.needsFence_ = false;
}

void ThreadRegistry::noteBlocked(JavaThread& thread) {
  const Lock lock(mutex_);
  endMappingFault(thread);
  blocked_.notifyOne();
}

void ThreadRegistry::awaitPauseEnd(JavaThread& thread) {
  Lock lock(mutex_);
  if (isPausedByCaller()) return;
  ++aheadOfNextPause_;
  waitBlocked(&thread, lock, [] { return true; });
  admitNextPause();
  if (thread.hold_ == JavaThread::Hold::None) return;
  thread.hold_ = JavaThread::Hold::Reached;
  waitBlocked(&thread, lock, [this] { return vm_.isTerminating(); });
}

void ThreadRegistry::admitNextPause() {
  if (--aheadOfNextPause_ == 0) changed_.notifyAll();
}

void ThreadRegistry::waitBlocked(JavaThread* thread, Lock& lock, FunctionRef<bool()> isOver,
                                 int64_t deadline) {
  if (thread != nullptr) endMappingFault(*thread);
  if (thread != nullptr) __atomic_store_n(&thread->isBlocked_, true, __ATOMIC_SEQ_CST);
  blocked_.notifyOne();
  for (bool isLate = false; isPauseWanted_ || stoppingFaults_ != 0 || (!isLate && !isOver());)
    isLate |= !changed_.wait(lock, isLate ? kNoDeadline : deadline);
  if (thread != nullptr) __atomic_store_n(&thread->isBlocked_, false, __ATOMIC_SEQ_CST);
}

// False if the caller has stopped the world already.
bool ThreadRegistry::beginPause(JavaThread* current) {
  Lock lock(mutex_);
  if (isPausedByCaller()) return false;
  waitBlocked(current, lock, [this] { return aheadOfNextPause_ == 0; });
  isPauseWanted_ = true;
  pauseOwner_ = pthread_self();
  pauser_ = current;
  armPolls(current);
  const auto isStopped = [current](JavaThread* thread) {
    return thread == current || __atomic_load_n(&thread->isBlocked_, __ATOMIC_SEQ_CST);
  };
  while (!std::ranges::all_of(threads_, isStopped)) blocked_.wait(lock);
  return true;
}

void ThreadRegistry::endPause() {
  const Lock lock(mutex_);
  isPauseWanted_ = false;
  for (JavaThread* thread : threads_) resetPollWord(*thread);
  changed_.notifyAll();
}

void ThreadRegistry::stopTheWorld(JavaThread* current, std::string_view reason, FunctionRef<void()> action) {
  notePossibleSafepoint();
  const int64_t wanted = monotonicNanos();
  if (!beginPause(current)) {
    action();
    notePossibleSafepoint();
    return;
  }
  const int64_t reached = monotonicNanos();
  try {
    action();
  } catch (...) {
    endPause();
    throw;
  }
  const int64_t done = monotonicNanos();
  endPause();
  notePossibleSafepoint();
  vm_.log().info(LogTag::Safepoint,
                 "Safepoint \"{}\", Reaching safepoint: {} ns, At safepoint: {} ns, Total: {} ns", reason,
                 reached - wanted, done - reached, done - wanted);
}

void ThreadRegistry::withoutPauses(FunctionRef<void()> action) {
  notePossibleSafepoint();
  const auto leave = [this] {
    const Lock lock(mutex_);
    admitNextPause();
  };
  {
    Lock lock(mutex_);
    ++aheadOfNextPause_;
    while (isPauseWanted_) changed_.wait(lock);
  }
  try {
    const NoSafepointScope noSafepoint;
    action();
  } catch (...) {
    leave();
    throw;
  }
  leave();
  notePossibleSafepoint();
}

}  // namespace demi
