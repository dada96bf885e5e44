#pragma once

#include <deque>
#include <unordered_map>

#include "core/base/mutex.h"
#include "core/model/handle.h"
#include "core/model/root_table.h"

namespace demi {

class JavaThread;

// The locks that are contended or waited on, found by their objects' identity hashes.
//
// A lock is inflated for exactly as long as some thread is queued on it. A monitor knows only that it is
// held, not by whom: that, and the depth, are on the owner's lock stack. So any thread can inflate a lock
// under its owner, who finds out when the exit's compare-and-swap fails.
class MonitorTable : Pinned {
 public:
  // For a lock that the thread does not hold. Throws, without the lock, if the VM terminates.
  void acquire(JavaThread& thread, const Handle& object);
  // The rest are for a lock that it holds.
  void release(JavaThread& thread, Ref object);
  // Releases the lock until notified, interrupted or `deadline`, and takes it again. True if it was notified.
  bool wait(JavaThread& thread, const Handle& object, int64_t deadline);
  void notify(JavaThread& thread, Ref object, bool all);

  // These two run in a pause. The first finds the lock that a thread is queued on, or null.
  Ref awaitedBy(const JavaThread& thread) const;
  void visitRoots(RootVisitor visit);

 private:
  struct Monitor {
    Ref object;
    bool isHeld;
    std::deque<JavaThread*> entrants;
    std::deque<JavaThread*> waiters;
  };
  using Monitors = std::unordered_multimap<int32_t, Monitor>;

  Monitors::iterator find(JavaThread& thread, Ref object);
  // nullptr if the lock is free.
  Monitor* inflate(JavaThread& thread, Ref object);
  bool tryAcquire(JavaThread& thread, Ref object);
  // After any change: wakes the next entrant of a free lock, or deflates one that nobody is queued on.
  void settle(JavaThread& thread, Ref object);
  void leaveQueues(JavaThread& thread, Ref object);

  Mutex mutex_;
  Monitors monitors_;
};

// Changes an object's lock bits if they are `from`.
bool swapLockBits(Object* object, uint32_t from, uint32_t to);

}  // namespace demi
