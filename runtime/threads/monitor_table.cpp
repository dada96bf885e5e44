#include "runtime/threads/monitor_table.h"

#include <algorithm>

#include "core/base/clock.h"
#include "runtime/threads/java_thread.h"
#include "runtime/threads/monitors.h"

namespace demi {
namespace {

// Both of these need the table's mutex, without which the mark is neither set nor cleared. False if the lock
// is free.
bool markContended(BarePtr<Object> object) {
  return swapLockBits(object, Object::kLocked, Object::kContended) ||
         (__atomic_load_n(&object->classWord, __ATOMIC_RELAXED) & Object::kLockMask) == Object::kContended;
}

void clearLockBits(BarePtr<Object> object) {
  __atomic_and_fetch(&object->classWord, ~Object::kLockMask, __ATOMIC_SEQ_CST);
}

void parkOnEvent(JavaThread& thread, int64_t deadline) {
  const BlockingScope blocking(thread);
  thread.event.park(deadline);
}

bool isQueued(const std::list<JavaThread*>& queue, const JavaThread& thread) {
  return std::ranges::find(queue, &thread) != queue.end();
}

}  // namespace

bool swapLockBits(BarePtr<Object> object, uint32_t from, uint32_t to) {
  // The rest of the word changes only in a pause.
  const uint32_t rest = __atomic_load_n(&object->classWord, __ATOMIC_RELAXED) & ~Object::kLockMask;
  uint32_t expected = rest | from;
  return __atomic_compare_exchange_n(&object->classWord, &expected, rest | to, false, __ATOMIC_SEQ_CST,
                                     __ATOMIC_RELAXED);
}

MonitorTable::Monitors::iterator MonitorTable::find(JavaThread& thread, BareRef object) {
  const auto [first, last] = monitors_.equal_range(identityHash(thread, object));
  const auto found =
      std::find_if(first, last, [&](const auto& entry) { return entry.second.object == object; });
  return found != last ? found : monitors_.end();
}

MonitorTable::Monitors::iterator MonitorTable::join(JavaThread& thread, BareRef object,
                                                    Queue Monitor::* queue) {
  auto entry = find(thread, object);
  if (entry != monitors_.end() && isQueued(entry->second.*queue, thread)) return entry;
  // This comes first, so that running out of memory leaves no empty monitor behind.
  Queue self{&thread};
  if (entry == monitors_.end())
    entry = monitors_.emplace(identityHash(thread, object), Monitor{.object = object});
  Queue& joined = entry->second.*queue;
  joined.splice(joined.end(), self);
  return entry;
}

void MonitorTable::settle(JavaThread& thread, Monitors::iterator entry) {
  if (entry == monitors_.end()) return;
  const Monitor& monitor = entry->second;
  if (!monitor.entrants.empty()) {
    if (!markContended(thread.heap.object(monitor.object))) monitor.entrants.front()->event.unpark();
  } else if (monitor.waiters.empty()) {
    monitors_.erase(entry);
  }
}

// If the lock is held, this leaves the thread among its entrants.
bool MonitorTable::tryAcquire(JavaThread& thread, BareRef object) {
  const Lock lock(mutex_);
  const BarePtr header = thread.heap.object(object);
  while (!swapLockBits(header, Object::kUnlocked, Object::kLocked)) {
    if (!markContended(header)) continue;
    join(thread, object, &Monitor::entrants);
    return false;
  }
  const auto entry = find(thread, object);
  if (entry != monitors_.end()) std::erase(entry->second.entrants, &thread);
  settle(thread, entry);
  return true;
}

void MonitorTable::giveUp(JavaThread& thread, BareRef object) {
  const Lock lock(mutex_);
  const auto entry = find(thread, object);
  std::erase(entry->second.entrants, &thread);
  settle(thread, entry);
}

void MonitorTable::acquire(JavaThread& thread, const Handle& object) {
  if (tryAcquire(thread, object.ref())) return;
  const StatusScope status(thread, ThreadStatus::Blocked);
  do {
    if (thread.isTerminating()) {
      giveUp(thread, object.ref());
      thread.poll();
    }
    parkOnEvent(thread, kNoDeadline);
  } while (!tryAcquire(thread, object.ref()));
}

void MonitorTable::release(JavaThread& thread, BareRef object) {
  const Lock lock(mutex_);
  clearLockBits(thread.heap.object(object));
  settle(thread, find(thread, object));
}

bool MonitorTable::wait(JavaThread& thread, const Handle& object, int64_t deadline) {
  const StatusScope status(thread,
                           deadline == kNoDeadline ? ThreadStatus::Waiting : ThreadStatus::TimedWaiting);
  Monitor* monitor = nullptr;
  {
    const Lock lock(mutex_);
    const auto entry = join(thread, object.ref(), &Monitor::waiters);
    monitor = &entry->second;
    clearLockBits(thread.heap.object(object.ref()));
    settle(thread, entry);
  }
  bool isNotified = false;
  for (;; parkOnEvent(thread, deadline)) {
    const Lock lock(mutex_);
    isNotified = !isQueued(monitor->waiters, thread);
    if (isNotified) break;
    if (thread.isInterrupted(false) || thread.isTerminating() || monotonicNanos() >= deadline) {
      monitor->entrants.splice(monitor->entrants.end(), monitor->waiters,
                               std::ranges::find(monitor->waiters, &thread));
      break;
    }
  }
  acquire(thread, object);
  return isNotified;
}

void MonitorTable::notify(JavaThread& thread, BareRef object, bool all) {
  // A waiter would have given it a hash.
  if ((__atomic_load_n(&thread.heap.object(object)->hashWord, __ATOMIC_RELAXED) & Object::kHashMask) == 0)
    return;
  const Lock lock(mutex_);
  const auto entry = find(thread, object);
  if (entry == monitors_.end()) return;
  Monitor& monitor = entry->second;
  for (bool more = true; more && !monitor.waiters.empty(); more = all) {
    monitor.entrants.splice(monitor.entrants.end(), monitor.waiters, monitor.waiters.begin());
    monitor.entrants.back()->beginStall(ThreadStatus::Blocked);
  }
  settle(thread, entry);
}

BareRef MonitorTable::awaitedBy(const JavaThread& thread) const {
  for (const auto& [hash, monitor] : monitors_) {
    if (isQueued(monitor.entrants, thread) || isQueued(monitor.waiters, thread)) return monitor.object;
  }
  return Ref::Null;
}

void MonitorTable::visitRoots(RootVisitor visit) {
  for (auto& [hash, monitor] : monitors_) visit(monitor.object);
}

}  // namespace demi
