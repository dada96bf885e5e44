#include "runtime/threads/monitor_table.h"

#include <algorithm>

#include "core/base/clock.h"
#include "runtime/threads/java_thread.h"
#include "runtime/threads/monitors.h"

namespace demi {
namespace {

uint32_t lockBitsOf(const Object* object) {
  return __atomic_load_n(&object->classWord, __ATOMIC_ACQUIRE) & Object::kLockMask;
}

void parkOnEvent(JavaThread& thread, int64_t deadline) {
  const BlockingScope blocking(thread);
  thread.event.park(deadline);
}

bool isQueued(const std::deque<JavaThread*>& queue, const JavaThread& thread) {
  return std::ranges::find(queue, &thread) != queue.end();
}

}  // namespace

bool swapLockBits(Object* object, uint32_t from, uint32_t to) {
  // The rest of the word changes only in a pause.
  const uint32_t rest = __atomic_load_n(&object->classWord, __ATOMIC_RELAXED) & ~Object::kLockMask;
  uint32_t expected = rest | from;
  return __atomic_compare_exchange_n(&object->classWord, &expected, rest | to, false, __ATOMIC_SEQ_CST,
                                     __ATOMIC_RELAXED);
}

MonitorTable::Monitors::iterator MonitorTable::find(JavaThread& thread, Ref object) {
  const auto [first, last] = monitors_.equal_range(identityHash(thread, object));
  const auto found =
      std::find_if(first, last, [&](const auto& entry) { return entry.second.object == object; });
  DEMI_CHECK(found != last);
  return found;
}

MonitorTable::Monitor* MonitorTable::inflate(JavaThread& thread, Ref object) {
  Object* header = thread.heap.decode(object);
  if (lockBitsOf(header) == Object::kInflated) return &find(thread, object)->second;
  if (!swapLockBits(header, Object::kLocked, Object::kInflated)) return nullptr;
  return &monitors_.emplace(identityHash(thread, object), Monitor{.object = object, .isHeld = true})->second;
}

void MonitorTable::settle(JavaThread& thread, Ref object) {
  const auto entry = find(thread, object);
  const Monitor& monitor = entry->second;
  if (!monitor.entrants.empty()) {
    if (!monitor.isHeld) monitor.entrants.front()->event.unpark();
  } else if (monitor.waiters.empty()) {
    swapLockBits(thread.heap.decode(object), Object::kInflated,
                 monitor.isHeld ? Object::kLocked : Object::kUnlocked);
    monitors_.erase(entry);
  }
}

// If the lock is held, this leaves the thread among its entrants. A newcomer may overtake those.
bool MonitorTable::tryAcquire(JavaThread& thread, Ref object) {
  const Lock lock(mutex_);
  Monitor* monitor = nullptr;
  while ((monitor = inflate(thread, object)) == nullptr) {
    if (swapLockBits(thread.heap.decode(object), Object::kUnlocked, Object::kLocked)) return true;
  }
  if (monitor->isHeld) {
    if (!isQueued(monitor->entrants, thread)) monitor->entrants.push_back(&thread);
    return false;
  }
  monitor->isHeld = true;
  std::erase(monitor->entrants, &thread);
  settle(thread, object);
  return true;
}

void MonitorTable::leaveQueues(JavaThread& thread, Ref object) {
  const Lock lock(mutex_);
  Monitor& monitor = find(thread, object)->second;
  std::erase(monitor.entrants, &thread);
  std::erase(monitor.waiters, &thread);
  settle(thread, object);
}

void MonitorTable::acquire(JavaThread& thread, const Handle& object) {
  if (tryAcquire(thread, object.ref())) return;
  const StatusScope status(thread, ThreadStatus::Blocked);
  do {
    if (thread.isTerminating()) {
      leaveQueues(thread, object.ref());
      thread.poll();
    }
    parkOnEvent(thread, kNoDeadline);
  } while (!tryAcquire(thread, object.ref()));
}

void MonitorTable::release(JavaThread& thread, Ref object) {
  const Lock lock(mutex_);
  // The last thread in the queues may have left since the caller looked.
  if (swapLockBits(thread.heap.decode(object), Object::kLocked, Object::kUnlocked)) return;
  find(thread, object)->second.isHeld = false;
  settle(thread, object);
}

bool MonitorTable::wait(JavaThread& thread, const Handle& object, int64_t deadline) {
  const StatusScope status(thread,
                           deadline == kNoDeadline ? ThreadStatus::Waiting : ThreadStatus::TimedWaiting);
  Monitor* monitor = nullptr;
  {
    const Lock lock(mutex_);
    monitor = inflate(thread, object.ref());
    monitor->waiters.push_back(&thread);
    monitor->isHeld = false;
    settle(thread, object.ref());
  }
  bool isNotified = false;
  for (;; parkOnEvent(thread, deadline)) {
    const Lock lock(mutex_);
    isNotified = !isQueued(monitor->waiters, thread);
    if (isNotified) break;
    if (thread.isInterrupted(false) || thread.isTerminating() || monotonicNanos() >= deadline) {
      std::erase(monitor->waiters, &thread);
      monitor->entrants.push_back(&thread);
      break;
    }
  }
  acquire(thread, object);
  return isNotified;
}

void MonitorTable::notify(JavaThread& thread, Ref object, bool all) {
  if (lockBitsOf(thread.heap.decode(object)) != Object::kInflated) return;
  const Lock lock(mutex_);
  Monitor& monitor = *inflate(thread, object);
  for (bool more = true; more && !monitor.waiters.empty(); more = all) {
    monitor.entrants.push_back(monitor.waiters.front());
    monitor.waiters.pop_front();
    monitor.entrants.back()->setStatus(ThreadStatus::Blocked);
  }
  settle(thread, object);
}

Ref MonitorTable::awaitedBy(const JavaThread& thread) const {
  for (const auto& [hash, monitor] : monitors_) {
    if (isQueued(monitor.entrants, thread) || isQueued(monitor.waiters, thread)) return monitor.object;
  }
  return Ref::Null;
}

void MonitorTable::visitRoots(RootVisitor visit) {
  for (auto& [hash, monitor] : monitors_) visit(monitor.object);
}

}  // namespace demi
