#pragma once

#include <vector>

#include "runtime/support/backtrace.h"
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
  Handle owner;  // the thread that holds `awaited`
  std::vector<Handle> monitors;
  Backtrace trace;
};

// Of all live threads, in one pause.
std::vector<ThreadSnapshot> snapshotThreads(JavaThread& current, size_t maxDepth);

// The threads on cycles of "waits for a lock held by".
std::vector<Handle> findDeadlocked(std::span<const ThreadSnapshot> threads, bool onlyMonitors);

}  // namespace demi
