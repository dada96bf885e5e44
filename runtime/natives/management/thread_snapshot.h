#pragma once

#include <vector>

#include "core/base/quota.h"
#include "runtime/natives/management/held_monitors.h"
#include "runtime/objects/backtrace.h"
#include "runtime/threads/java_thread.h"

namespace demi {

// What one thread was doing at an instant.
struct ThreadSnapshot {
  Handle object;
  ThreadStatus status;
  bool isInNative;
  uint64_t blockedCount;
  int64_t blockedNanos;
  uint64_t waitedCount;
  int64_t waitedNanos;
  Handle awaited;  // the monitor that it is queued on, or the blocker that it is parked for
  bool isParked;
  Handle owner;                                   // the thread that holds `awaited`
  const ThreadSnapshot* ownerSnapshot = nullptr;  // null if that thread has ended
  // The rest are empty unless they were asked for.
  Backtrace trace;
  std::vector<HeldMonitor> monitors;
  std::vector<Handle> synchronizers;
};

// Of all live threads, in one pause. It counts as the VM's native memory for as long as it lives.
class ThreadSnapshots : Pinned {
 public:
  struct Details {
    size_t maxDepth = 0;
    bool monitors = false;
    bool synchronizers = false;  // finding them takes a walk over the live heap
  };

  // `isWanted` tells of which threads to record the details, given their Java objects. Throws
  // OutOfMemoryError.
  ThreadSnapshots(JavaThread& current, const Details& details, FunctionRef<bool(const Handle&)> isWanted);

  std::span<const ThreadSnapshot> all() const { return threads_; }
  // The threads on cycles of "waits for a lock held by".
  std::vector<Handle> deadlocked(bool onlyMonitors) const;

 private:
  struct ChargedBytes : Pinned {
    explicit ChargedBytes(Quota& nativeMemory) : quota(nativeMemory) {}
    ~ChargedBytes() { quota.refund(bytes); }

    bool tryAdd(size_t more) {
      if (!quota.tryCharge(more)) return false;
      bytes += more;
      return true;
    }

    Quota& quota;
    size_t bytes = 0;
  };

  // These two return false if there is not the memory for it.
  bool add(JavaThread& current, JavaThread& target, const Details& details);
  bool findSynchronizers(JavaThread& current, FunctionRef<bool(const Handle&)> isWanted);
  void findOwners();

  ChargedBytes charge_;
  std::vector<ThreadSnapshot> threads_;
};

}  // namespace demi
