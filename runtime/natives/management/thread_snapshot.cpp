#include "runtime/natives/management/thread_snapshot.h"

#include <algorithm>
#include <unordered_map>

#include "core/model/class.h"
#include "gc/heap.h"
#include "runtime/natives/resources/charges.h"
#include "runtime/objects/exceptions.h"
#include "runtime/objects/fields.h"
#include "runtime/parts/vm.h"
#include "runtime/thread_protocol/thread_protocol.h"
#include "runtime/threads/monitor_table.h"
#include "runtime/threads/safepoints.h"

namespace demi {
namespace {

// As on HotSpot, that is a thread in a native method or in the host's code, unless it waits for the VM
// itself.
bool isInNative(JavaThread& target, const Handle& object) {
  if (isInstanceOf(object, jdk::kReferenceHandler)) return false;
  bool isNative = !target.isInUse() && target.osThreadId.get() != 0;
  walkStack(target, [&](const JavaFrame& frame) {
    isNative = frame.method->access.isNative();
    return false;
  });
  return isNative;
}

ThreadSnapshot snapshotOf(JavaThread& current, JavaThread& target, const ThreadSnapshots::Details& details) {
  const Handle object(current, target.threadObject);
  const auto status = getField<ThreadStatus>(platformFieldsOf(object), jdk::kThreadStatus);
  const bool isParked = status == ThreadStatus::Parked || status == ThreadStatus::TimedParked;
  const Handle monitor = isParked ? Handle() : Handle(current, current.vm.monitors().awaitedBy(target));
  return {.object = object,
          .status = status,
          .isInNative = &target != &current && status == ThreadStatus::Runnable && isInNative(target, object),
          .blockedCount = target.lockStalls.count(),
          .blockedNanos = target.lockStalls.nanos(),
          .waitedCount = target.waitStalls.count(),
          .waitedNanos = target.waitStalls.nanos(),
          .awaited = isParked ? getField(object, jdk::kThreadParkBlocker) : monitor,
          .isParked = isParked,
          .trace = Backtrace::ofThread(current, target, details.maxDepth),
          .monitors = details.monitors
                          ? findHeldMonitors(current, ThreadFrames::ofPlatformThread(current, target), true,
                                             details.maxDepth, monitor)
                          : std::vector<HeldMonitor>()};
}

}  // namespace

ThreadSnapshots::ThreadSnapshots(JavaThread& current, const Details& details,
                                 FunctionRef<bool(const Handle&)> isWanted)
    : charge_(current.vm.nativeMemory()) {
  bool isComplete = false;
  current.vm.safepoints().stopTheWorld(&current, "ThreadDump", [&] {
    for (const Handle& object : current.vm.threadProtocol().liveThreadObjects(current)) {
      auto* target = getField<JavaThread*>(object, jdk::kThreadEetop);
      if (current.isTerminating() || !add(current, *target, isWanted(object) ? details : Details())) return;
    }
    findOwners();
    isComplete = !details.synchronizers || findSynchronizers(current, isWanted);
  });
  current.poll();
  if (!isComplete) throwNativeMemoryLimit(current);
}

bool ThreadSnapshots::add(JavaThread& current, JavaThread& target, const Details& details) {
  // A frame takes a word, in a vector that may be half empty.
  constexpr size_t kBytesPerFrame = 16;
  constexpr size_t kBytesPerThread = kKB;
  const size_t affordable = (charge_.quota.limit() - charge_.quota.used()) / kBytesPerFrame;
  const ThreadSnapshot& added = threads_.emplace_back(snapshotOf(
      current, target, {.maxDepth = std::min(details.maxDepth, affordable), .monitors = details.monitors}));
  const bool isCut = added.trace.depth() == affordable;
  return !isCut && charge_.tryAdd(kBytesPerThread + (added.trace.depth() * kBytesPerFrame) +
                                  (added.monitors.capacity() * sizeof(HeldMonitor)));
}

// Nothing but the heap knows of them.
bool ThreadSnapshots::findSynchronizers(JavaThread& current, FunctionRef<bool(const Handle&)> isWanted) {
  const Class* ownable = current.vm.jdk().find(jdk::kOwnableSynchronizer);
  if (ownable == nullptr) return true;
  const NoSafepointScope noSafepoint;
  std::unordered_map<Ref, ThreadSnapshot*> wanted;
  for (ThreadSnapshot& thread : threads_) {
    if (isWanted(thread.object)) wanted[thread.object.ref()] = &thread;
  }
  bool isAffordable = true;
  current.vm.heap().forEachReachable([&](Ref ref, const Class& type) {
    if (!isAffordable || !type.isSubtypeOf(*ownable)) return;
    const auto owner = wanted.find(getField(Handle(current, ref), jdk::kSynchronizerOwner).ref());
    if (owner == wanted.end()) return;
    owner->second->synchronizers.emplace_back(current, current.heap.keepAlive(ref));
    isAffordable = charge_.tryAdd(2 * sizeof(Handle));
  });
  return isAffordable;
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
    for (const LockStack::Entry& entry :
         getField<JavaThread*>(thread.object, jdk::kThreadEetop)->stack.heldLocks()) {
      // A lock that Object.wait has given up is still on the lock stack.
      const bool isLost = !thread.isParked && entry.object == thread.awaited.ref();
      if (!isLost && monitorOwners.contains(entry.object)) monitorOwners[entry.object] = thread.object;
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
