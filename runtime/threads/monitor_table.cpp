#include "runtime/threads/monitor_table.h"

#include <algorithm>

#include "core/base/clock.h"
#include "gc/heap_host.h"
#include "runtime/jdk/layouts.h"
#include "runtime/jdk/loaded_jdk.h"
#include "runtime/parts/vm.h"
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

// If the lock is held, this leaves it marked.
bool tryLockOrMark(BarePtr<Object> object) {
  while (!swapLockBits(object, Object::kUnlocked, Object::kLocked)) {
    if (markContended(object)) return false;
  }
  return true;
}

template <class T>
T* fieldOf(JavaThread& thread, const Sleeper& sleeper, jdk::FieldRow field,
           const NoSafepointScope& /*proof*/) {
  return thread.heap.decode(*sleeper.virtualThread)->at<T>(thread.vm.jdk()[field]);
}

// One that is still unmounting finds the flag, and moves itself on.
void notifyVirtualThread(JavaThread& thread, const Sleeper& waiter) {
  using enum jdk::VirtualThreadState;
  const NoSafepointScope noSafepoint;
  __atomic_store_n(fieldOf<bool>(thread, waiter, jdk::kVirtualThreadIsNotified, noSafepoint), true,
                   __ATOMIC_SEQ_CST);
  for (const jdk::VirtualThreadState from : {Wait, TimedWait}) {
    __sync_bool_compare_and_swap(fieldOf<int32_t>(thread, waiter, jdk::kVirtualThreadState, noSafepoint),
                                 std::to_underlying(from), std::to_underlying(Blocked));
  }
}

}  // namespace

bool swapLockBits(BarePtr<Object> object, uint32_t from, uint32_t to) {
  // The rest of the word changes only in a pause.
  const uint32_t rest = __atomic_load_n(&object->classWord, __ATOMIC_RELAXED) & ~Object::kLockMask;
  uint32_t expected = rest | from;
  return __atomic_compare_exchange_n(&object->classWord, &expected, rest | to, false, __ATOMIC_SEQ_CST,
                                     __ATOMIC_RELAXED);
}

MonitorTable::Monitor* MonitorTable::find(JavaThread& thread, BareRef object) {
  const auto [first, last] = monitors_.equal_range(identityHash(thread, object));
  const auto found =
      std::find_if(first, last, [&](const auto& entry) { return *entry.second.object == object; });
  return found != last ? &found->second : nullptr;
}

Sleeper& MonitorTable::join(JavaThread& thread, BareRef object, Queue Monitor::* queue, bool isUnmounted) {
  Queue self(1);
  Sleeper& sleeper = self.front();
  sleeper = {.thread = isUnmounted ? nullptr : &thread,
             .virtualThread = isUnmounted ? roots_.add(thread.currentThread) : nullptr,
             .monitor = find(thread, object),
             .place = self.begin(),
             .isWaiter = queue == &Monitor::waiters};
  const Ref* root = nullptr;
  try {
    if (sleeper.monitor == nullptr) {
      const int32_t hash = identityHash(thread, object);
      root = roots_.add(object);
      sleeper.monitor = &monitors_.emplace(hash, Monitor{.hash = hash, .object = root})->second;
    }
  } catch (const std::bad_alloc&) {
    for (const Ref* added : {root, sleeper.virtualThread}) {
      if (added != nullptr) roots_.remove(added);
    }
    throw;
  }
  Queue& joined = sleeper.monitor->*queue;
  joined.splice(joined.end(), self);
  return sleeper;
}

Sleeper& MonitorTable::beginWaiting(JavaThread& thread, BareRef object, bool isUnmounted) {
  Sleeper& waiter = join(thread, object, &Monitor::waiters, isUnmounted);
  clearLockBits(thread.heap.object(object));
  settle(thread, waiter.monitor);
  return waiter;
}

void MonitorTable::endWaiting(Sleeper& waiter) {
  Monitor& monitor = *waiter.monitor;
  Queue& entrants = waiter.thread != nullptr ? monitor.entrants : monitor.unmountedEntrants;
  entrants.splice(entrants.end(), monitor.waiters, waiter.place);
  waiter.isWaiter = false;
}

void MonitorTable::leave(JavaThread& thread, Sleeper& entrant) {
  Monitor* monitor = entrant.monitor;
  if (entrant.virtualThread != nullptr) roots_.remove(entrant.virtualThread);
  (entrant.thread != nullptr ? monitor->entrants : monitor->unmountedEntrants).erase(entrant.place);
  settle(thread, monitor);
}

void MonitorTable::settle(JavaThread& thread, Monitor* monitor) {
  if (monitor == nullptr) return;
  if (!monitor->entrants.empty() || !monitor->unmountedEntrants.empty()) {
    if (markContended(thread.heap.object(*monitor->object))) return;
    if (!monitor->entrants.empty()) monitor->entrants.front().thread->event.unpark();
    if (!monitor->unmountedEntrants.empty()) wakeVirtualThread(thread, monitor->unmountedEntrants.front());
  } else if (monitor->waiters.empty()) {
    roots_.remove(monitor->object);
    const auto [first, last] = monitors_.equal_range(monitor->hash);
    monitors_.erase(std::find_if(first, last, [&](const auto& entry) { return &entry.second == monitor; }));
  }
}

void MonitorTable::wakeVirtualThread(JavaThread& thread, const Sleeper& entrant) {
  const NoSafepointScope noSafepoint;
  if (__atomic_exchange_n(fieldOf<bool>(thread, entrant, jdk::kVirtualThreadIsListed, noSafepoint), true,
                          __ATOMIC_SEQ_CST))
    return;
  thread.heap.store(fieldOf<Ref>(thread, entrant, jdk::kVirtualThreadNext, noSafepoint),
                    std::exchange(wokenVirtualThreads_, *entrant.virtualThread));
  if (unblocker_ != nullptr) unblocker_->event.unpark();
}

BareRef MonitorTable::takeWokenVirtualThreads(JavaThread& thread) {
  for (;; parkOnEvent(thread, kNoDeadline)) {
    const Lock lock(mutex_);
    const bool isOver = wokenVirtualThreads_ != Ref::Null || thread.isTerminating();
    unblocker_ = isOver ? nullptr : &thread;
    if (isOver) break;
  }
  thread.poll();
  const Lock lock(mutex_);
  return std::exchange(wokenVirtualThreads_, Ref::Null);
}

void MonitorTable::acquire(JavaThread& thread, const Handle& object) {
  Sleeper* entrant = nullptr;
  {
    const Lock lock(mutex_);
    if (tryLockOrMark(object.object())) return settle(thread, find(thread, object.ref()));
    entrant = &join(thread, object.ref(), &Monitor::entrants, false);
  }
  acquireAs(thread, *entrant, true);
}

void MonitorTable::acquireAs(JavaThread& thread, Sleeper& entrant, bool mayBeCancelled) {
  std::optional<StatusScope> status;
  while (!tryResume(thread, entrant)) {
    if (!status) status.emplace(thread, ThreadStatus::Blocked);
    try {
      if (thread.isTerminating()) thread.throwError(ThreadError::Termination);
      if (mayBeCancelled) thread.meetCancellation(CancellationPoint::Monitor);
    } catch (...) {
      const Lock lock(mutex_);
      leave(thread, entrant);
      throw;
    }
    parkOnEvent(thread, kNoDeadline);
  }
}

bool MonitorTable::tryResume(JavaThread& thread, Sleeper& sleeper) {
  const Lock lock(mutex_);
  if (sleeper.isWaiter) endWaiting(sleeper);
  if (!tryLockOrMark(thread.heap.object(*sleeper.monitor->object))) return false;
  leave(thread, sleeper);
  return true;
}

void MonitorTable::release(JavaThread& thread, BareRef object) {
  const Lock lock(mutex_);
  clearLockBits(thread.heap.object(object));
  settle(thread, find(thread, object));
}

bool MonitorTable::wait(JavaThread& thread, const Handle& object, int64_t deadline) {
  const StatusScope status(thread,
                           deadline == kNoDeadline ? ThreadStatus::Waiting : ThreadStatus::TimedWaiting);
  Sleeper* waiter = nullptr;
  {
    const Lock lock(mutex_);
    waiter = &beginWaiting(thread, object.ref(), false);
  }
  return finishWaiting(thread, *waiter, deadline);
}

Sleeper& MonitorTable::resumeWaiting(JavaThread& thread, BareRef object) {
  const Lock lock(mutex_);
  return join(thread, object, &Monitor::waiters, false);
}

bool MonitorTable::finishWaiting(JavaThread& thread, Sleeper& waiter, int64_t deadline) {
  bool isNotified = false;
  for (;; parkOnEvent(thread, deadline)) {
    const Lock lock(mutex_);
    isNotified = !waiter.isWaiter;
    if (isNotified) break;
    if (thread.isInterrupted(false) || thread.isTerminating() || monotonicNanos() >= deadline ||
        thread.safepoint.alert.get() == Alert::Due) {
      endWaiting(waiter);
      break;
    }
  }
  acquireAs(thread, waiter, false);
  return isNotified;
}

Sleeper& MonitorTable::enterUnmounted(JavaThread& thread, BareRef object) {
  const Lock lock(mutex_);
  Sleeper& entrant = join(thread, object, &Monitor::unmountedEntrants, true);
  settle(thread, entrant.monitor);
  return entrant;
}

Sleeper& MonitorTable::waitUnmounted(JavaThread& thread, BareRef object) {
  const Lock lock(mutex_);
  return beginWaiting(thread, object, true);
}

void MonitorTable::notify(JavaThread& thread, BareRef object, bool all) {
  // A waiter would have given it a hash.
  if ((__atomic_load_n(&thread.heap.object(object)->hashWord, __ATOMIC_RELAXED) & Object::kHashMask) == 0)
    return;
  const Lock lock(mutex_);
  Monitor* monitor = find(thread, object);
  if (monitor == nullptr) return;
  for (bool more = true; more && !monitor->waiters.empty(); more = all) {
    Sleeper& waiter = monitor->waiters.front();
    endWaiting(waiter);
    if (waiter.thread != nullptr) {
      waiter.thread->beginStall(ThreadStatus::Blocked);
    } else {
      notifyVirtualThread(thread, waiter);
    }
  }
  settle(thread, monitor);
}

BareRef MonitorTable::awaitedBy(const JavaThread& thread) const {
  for (const auto& [hash, monitor] : monitors_) {
    for (const Queue* queue : {&monitor.entrants, &monitor.waiters}) {
      if (std::ranges::find(*queue, &thread, &Sleeper::thread) != queue->end()) return *monitor.object;
    }
  }
  return Ref::Null;
}

void MonitorTable::scanRoots(const RootScanner& scan) {
  scan(roots_);
  scan(wokenVirtualThreads_);
}

}  // namespace demi
