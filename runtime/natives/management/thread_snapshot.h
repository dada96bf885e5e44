#pragma once

#include <vector>

#include "core/base/quota.h"
#include "runtime/objects/backtrace.h"
#include "runtime/threads/java_thread.h"

namespace demi {

// What one thread was doing at an instant.
struct ThreadSnapshot {
  Handle object;
  ThreadStatus status;
  uint64_t blockedCount;
  uint64_t waitedCount;
  Handle awaited;  // the monitor that it is queued on, or the blocker that it is parked for
  bool isParked;
  Handle owner;                                   // the thread that holds `awaited`
  const ThreadSnapshot* ownerSnapshot = nullptr;  // null if that thread has ended
  std::vector<Handle> monitors;
  Backtrace trace;
};

// Of all live threads, in one pause. It counts as the VM's native memory for as long as it lives.
class ThreadSnapshots : Pinned {
 public:
  // `depthFor` tells how many frames to record of a thread, given its Java object. Throws OutOfMemoryError.
  ThreadSnapshots(JavaThread& current, FunctionRef<size_t(const Handle&)> depthFor);

  std::span<const ThreadSnapshot> all() const { return threads_; }
  // The threads on cycles of "waits for a lock held by".
  std::vector<Handle> deadlocked(bool onlyMonitors) const;

 private:
  struct ChargedBytes : Pinned {
    explicit ChargedBytes(Quota& nativeMemory) : quota(nativeMemory) {}
    ~ChargedBytes() { quota.refund(bytes); }

    Quota& quota;
    size_t bytes = 0;
  };

  // False if there is not the memory for it.
  bool add(JavaThread& current, JavaThread& target, size_t maxDepth);
  void findOwners();

  ChargedBytes charge_;
  std::vector<ThreadSnapshot> threads_;
};

}  // namespace demi
