#include "runtime/natives/management/thread_snapshot.h"

#include <algorithm>
#include <unordered_map>

#include "runtime/natives/resources/charges.h"
#include "runtime/objects/exceptions.h"
#include "runtime/objects/fields.h"
#include "runtime/parts/vm.h"
#include "runtime/thread_protocol/thread_protocol.h"
#include "runtime/threads/monitor_table.h"
#include "runtime/threads/safepoints.h"

namespace demi {
namespace {

ThreadSnapshot snapshotOf(JavaThread& current, JavaThread& target, size_t maxDepth) {
  const Handle object(current, target.threadObject);
  const auto status = getField<ThreadStatus>(object, jdk::kThreadStatus);
  const bool isParked = status == ThreadStatus::Parked || status == ThreadStatus::TimedParked;
  const Handle awaited = isParked ? getField(object, jdk::kThreadParkBlocker)
                                  : Handle(current, current.vm.monitors().awaitedBy(target));
  // A lock that Object.wait has given up is still on the lock stack.
  std::vector<Handle> monitors;
  for (const LockStack::Entry& entry : target.stack.heldLocks()) {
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
          .trace = Backtrace(current, target.stack, maxDepth)};
}

}  // namespace

ThreadSnapshots::ThreadSnapshots(JavaThread& current, FunctionRef<size_t(const Handle&)> depthFor)
    : charge_(current.vm.nativeMemory()) {
  bool isComplete = false;
  current.vm.safepoints().stopTheWorld(&current, "ThreadDump", [&] {
    for (const Handle& object : current.vm.threadProtocol().liveThreadObjects(current)) {
      auto* target = getField<JavaThread*>(object, jdk::kThreadEetop);
      if (current.isTerminating() || !add(current, *target, depthFor(object))) return;
    }
    findOwners();
    isComplete = true;
  });
  current.poll();
  if (!isComplete) throwNativeMemoryLimit(current);
}

bool ThreadSnapshots::add(JavaThread& current, JavaThread& target, size_t maxDepth) {
  // A frame takes a word, in a vector that may be half empty.
  constexpr size_t kBytesPerFrame = 16;
  constexpr size_t kBytesPerThread = kKB;
  Quota& quota = charge_.quota;
  const size_t affordable = (quota.limit() - quota.used()) / kBytesPerFrame;
  const ThreadSnapshot& added =
      threads_.emplace_back(snapshotOf(current, target, std::min(maxDepth, affordable)));
  const size_t bytes =
      kBytesPerThread + (added.trace.depth() * kBytesPerFrame) + (added.monitors.capacity() * sizeof(Handle));
  const bool isCut = added.trace.depth() == affordable;
  if (isCut || !quota.tryCharge(bytes)) return false;
  charge_.bytes += bytes;
  return true;
}

void ThreadSnapshots::findOwners() {
  const NoSafepointScope noSafepoint;
  std::unordered_map<Ref, const ThreadSnapshot*> byObject;
  std::unordered_map<Ref, Handle> monitorOwners;
  for (const ThreadSnapshot& thread : threads_) {
    byObject[thread.object.ref()] = &thread;
    monitorOwners[thread.awaited.ref()] = {};
  }
  for (const ThreadSnapshot& thread : threads_) {
    for (const Handle& monitor : thread.monitors) {
      if (monitorOwners.contains(monitor.ref())) monitorOwners[monitor.ref()] = thread.object;
    }
  }
  for (ThreadSnapshot& waiter : threads_) {
    if (!waiter.isParked) {
      waiter.owner = monitorOwners[waiter.awaited.ref()];
    } else if (isInstanceOf(waiter.awaited, jdk::kOwnableSynchronizer)) {
      waiter.owner = getField(waiter.awaited, jdk::kSynchronizerOwner);
    }
    waiter.ownerSnapshot = byObject[waiter.owner.ref()];
  }
}

// Each thread waits for at most one other. So a walk from each finds every cycle, and may stop at a thread
// that an earlier walk has passed.
std::vector<Handle> ThreadSnapshots::deadlocked(bool onlyMonitors) const {
  const auto holderOf = [&](const ThreadSnapshot& waiter) {
    const bool waits = waiter.isParked ? !onlyMonitors : waiter.status == ThreadStatus::Blocked;
    return waits ? waiter.ownerSnapshot : nullptr;
  };
  std::unordered_map<const ThreadSnapshot*, const ThreadSnapshot*> passedFrom;
  std::vector<Handle> found;
  for (const ThreadSnapshot& start : threads_) {
    const ThreadSnapshot* end = &start;
    while (end != nullptr && passedFrom.emplace(end, &start).second) end = holderOf(*end);
    if (end == nullptr || passedFrom[end] != &start) continue;
    found.push_back(end->object);
    for (const ThreadSnapshot* next = holderOf(*end); next != end; next = holderOf(*next))
      found.push_back(next->object);
  }
  return found;
}

}  // namespace demi
