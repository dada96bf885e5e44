#include "runtime/thread_protocol/undertaker.h"

#include "core/model/root_table.h"
#include "runtime/parts/vm.h"
#include "runtime/threads/thread_registry.h"

namespace demi {
namespace {

// A host that has joined a thread expects Java to see it gone, so the thread waits for that, but only so
// long.
constexpr int64_t kLongestFarewellMillis = 100;
// If more than this many are waiting for the undertaker, it is being held up.
constexpr size_t kMostAwaitedDepartures = 8;

}  // namespace

void Undertaker::handOver(JavaThread& departing, BareRef threadObject) {
  bool isHeldUp = false;
  try {
    const Lock lock(mutex_);
    isHeldUp = waiting_.size() > kMostAwaitedDepartures;
    waiting_.push_back(vm_.globalRoots().add(threadObject));
    if (!hasThread_) {
      const ThreadRegistry::StartOptions options{.isDaemon = true, .isHidden = true};
      hasThread_ = vm_.threads().start(JavaThread::withStackOf(vm_, 0), options) != nullptr;
    }
  } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): the next thread to leave tries again
  }
  const int64_t deadline = deadlineAfterMillis(isHeldUp ? 0 : kLongestFarewellMillis);
  const BlockingScope blocking(departing);
  Lock lock(mutex_);
  while (hasThread_ && finished_.wait(lock, deadline)) {
  }
}

BareRef Undertaker::takeNext() {
  const Lock lock(mutex_);
  if (waiting_.empty()) {
    hasThread_ = false;
    finished_.notifyAll();
    return {};
  }
  const BareRef next = *waiting_.front();
  vm_.globalRoots().remove(waiting_.front());
  waiting_.pop_front();
  return next;
}

}  // namespace demi
