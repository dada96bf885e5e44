#include "runtime/natives/management/thread_snapshot.h"

#include <algorithm>

#include "runtime/loader/well_known.h"
#include "runtime/support/exceptions.h"
#include "runtime/support/fields.h"
#include "runtime/threads/monitor_table.h"
#include "runtime/threads/thread_registry.h"
#include "runtime/vm.h"

namespace demi {
namespace {

ThreadSnapshot snapshotOf(JavaThread& current, JavaThread& target, size_t maxDepth) {
  const Handle object(current, target.threadObject);
  const auto status = object.get<ThreadStatus>(current.vm.wellKnown()[KnownField::ThreadStatus]);
  const bool isParked = status == ThreadStatus::Parked || status == ThreadStatus::TimedParked;
  const Handle awaited = isParked ? getField<Handle>(object, "parkBlocker")
                                  : Handle(current, current.vm.monitors().awaitedBy(target));
  // A lock that Object.wait has given up is still on the lock stack.
  std::vector<Handle> monitors;
  for (const LockStack::Entry& entry : target.heldLocks()) {
    if (entry.isReentry == 0 && (isParked || entry.object != awaited.ref()))
      monitors.emplace_back(current, entry.object);
  }
  return {.object = object,
          .status = status,
          .blockedCount = target.blockedCount.get(),
          .waitedCount = target.waitedCount.get(),
          .awaited = awaited,
          .isParked = isParked,
          .monitors = std::move(monitors),
          .trace = Backtrace(current, target, maxDepth)};
}

Handle ownerOfAwaited(const ThreadSnapshot& waiter, std::span<const ThreadSnapshot> threads) {
  if (waiter.isParked) {
    const bool isOwnable =
        isInstanceOf(waiter.awaited, "java/util/concurrent/locks/AbstractOwnableSynchronizer");
    return isOwnable ? getField<Handle>(waiter.awaited, "exclusiveOwnerThread") : Handle();
  }
  for (const ThreadSnapshot& other : threads) {
    if (std::ranges::count(other.monitors, waiter.awaited) != 0) return other.object;
  }
  return {};
}

}  // namespace

std::vector<ThreadSnapshot> snapshotThreads(JavaThread& current, size_t maxDepth) {
  std::vector<ThreadSnapshot> threads;
  ThreadRegistry& registry = current.vm.threads();
  registry.stopTheWorld(&current, "ThreadDump", [&] {
    for (const Handle& object : registry.liveThreadObjects(current)) {
      auto* target = object.get<JavaThread*>(current.vm.wellKnown()[KnownField::ThreadEetop]);
      threads.push_back(snapshotOf(current, *target, maxDepth));
    }
    for (ThreadSnapshot& thread : threads) thread.owner = ownerOfAwaited(thread, threads);
  });
  return threads;
}

std::vector<Handle> findDeadlocked(std::span<const ThreadSnapshot> threads, bool onlyMonitors) {
  // Each thread waits for at most one other.
  const auto holderOf = [&](const ThreadSnapshot& waiter) -> const ThreadSnapshot* {
    if (waiter.isParked ? onlyMonitors : waiter.status != ThreadStatus::Blocked) return nullptr;
    const auto holder = std::ranges::find(threads, waiter.owner, &ThreadSnapshot::object);
    return holder != threads.end() ? &*holder : nullptr;
  };
  std::vector<Handle> deadlocked;
  for (const ThreadSnapshot& start : threads) {
    const ThreadSnapshot* next = holderOf(start);
    for (size_t steps = 0; next != nullptr && next != &start && steps < threads.size(); ++steps)
      next = holderOf(*next);
    if (next == &start) deadlocked.push_back(start.object);
  }
  return deadlocked;
}

}  // namespace demi
