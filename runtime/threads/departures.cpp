// ThreadRegistry's part in the end of a host's thread.
//
// Ending a java.lang.Thread runs Java code, which locks the thread's group and then the Thread itself. A
// guest can hold either lock for ever, and no deadline covers a thread that is no longer in a call. So the
// host's thread leaves its Thread object to another, the undertaker, which exists only while there are such
// objects. It takes each as its own in turn, and ends it in the usual way.
#include "core/base/clock.h"
#include "core/model/root_table.h"
#include "runtime/jdk/well_known.h"
#include "runtime/parts/vm.h"
#include "runtime/threads/monitors.h"
#include "runtime/threads/thread_registry.h"

namespace demi {
namespace {

// A host that has joined a thread expects Java to see it gone, so the thread waits for that, but only so
// long.
constexpr int64_t kLongestFarewellMillis = 100;
// If more than this many are waiting for the undertaker, it is being held up.
constexpr size_t kMostAwaitedDepartures = 8;

}  // namespace

void ThreadRegistry::abandonIdle(JavaThread& thread) {
  thread.hostCalls_.set(1);
  thread.leaveBlocked();
  thread.pendingException = Ref::Null;
  if (thread.threadObject == Ref::Null || thread.isTerminating()) {
    detach(thread);
    return;
  }
  while (!thread.stack.heldLocks().empty()) tryExitMonitor(thread, thread.stack.heldLocks().back().object);
  thread.setStatus(ThreadStatus::Terminated);
  joinFinished(&thread);
  {
    Lock lock(mutex_);
    thread.object().set<JavaThread*>(vm_.wellKnown()[KnownField::ThreadEetop], nullptr);
    const bool isHeldUp = departed_.size() > kMostAwaitedDepartures;
    try {
      departed_.push_back(vm_.globalRoots().add(std::exchange(thread.threadObject, Ref::Null)));
      if (undertaker_ == nullptr) startUndertaker();
    } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): the next thread to leave tries again
    }
    const int64_t deadline = deadlineAfterMillis(isHeldUp ? 0 : kLongestFarewellMillis);
    waitBlocked(&thread, lock, [&] { return undertaker_ == nullptr; }, deadline);
  }
  remove(thread);
}

void ThreadRegistry::startUndertaker() {
  auto undertaker = newThreadWithStack(0);
  undertaker->isDaemon_ = true;
  makeRoomForThread();
  if (!createOsThread(*undertaker)) return;
  undertaker_ = undertaker.release();
  add(*undertaker_);
}

void ThreadRegistry::endDeparted(JavaThread& undertaker) {
  for (;;) {
    {
      const Lock lock(mutex_);
      undertaker.threadObject = Ref::Null;
      if (departed_.empty()) {
        undertaker_ = nullptr;
        changed_.notifyAll();
        return;
      }
      undertaker.threadObject = *departed_.front();
      vm_.globalRoots().remove(departed_.front());
      departed_.pop_front();
    }
    endThreadObject(undertaker);
  }
}

}  // namespace demi
