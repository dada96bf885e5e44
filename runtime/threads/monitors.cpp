#include "runtime/threads/monitors.h"

#include <algorithm>

#include "runtime/parts/vm.h"
#include "runtime/threads/java_thread.h"
#include "runtime/threads/monitor_table.h"
#include "runtime/threads/mount.h"

namespace demi {
namespace {

// Most locks are held for less time than sleeping would take. Each try takes the header's cache line from the
// owner, so the gaps between them double.
constexpr int kShortestSpin = 8;
constexpr int kLongestSpin = 256;
// Unmounting is cheaper than sleeping, and the owner may well be unmounted itself.
constexpr int kLongestSpinOfMount = 16;

void spin(int turns) {
  for (int i = 0; i < turns; ++i) {
#ifdef __x86_64__
    __builtin_ia32_pause();
#else
    asm volatile("isb");
#endif
  }
}

LockStack::Entry* newestEntry(JavaThread& thread, BareRef object) {
  const std::span held = thread.stack.heldLocks();
  const auto found =
      std::ranges::find(held.rbegin(), held.rend(), static_cast<Ref>(object), &LockStack::Entry::object);
  return found == held.rend() ? nullptr : &*found;
}

bool tryLockHeader(const JavaThread& thread, BareRef object) {
  return swapLockBits(thread.heap.object(object), Object::kUnlocked, Object::kLocked);
}

void pushLock(JavaThread& thread, BareRef object, bool isReentry) {
  *thread.stack.locks.next++ = {.object = object, .isReentry = isReentry ? 1U : 0U};
}

// `mount` is nullptr unless the thread may unmount.
void enterMonitorSlowly(JavaThread& thread, BareRef object, Mount* mount) {
  if (thread.stack.heldLocks().size() >= thread.stack.mostLocks())
    thread.throwError(ThreadError::StackOverflow);
  // Searching a deep lock stack takes a while, and code may do it thousands of times between two polls.
  if (thread.isTerminating()) thread.throwError(ThreadError::Termination);
  thread.stack.growLockStack(1);
  if (holdsLock(thread, object)) return pushLock(thread, object, true);
  for (int turns = kShortestSpin; turns <= (mount != nullptr ? kLongestSpinOfMount : kLongestSpin);
       turns *= 2) {
    if (tryLockHeader(thread, object)) return pushLock(thread, object, false);
    spin(turns);
  }
  const Handle handle(thread, object);
  if (mount != nullptr) mount->unmountToEnter(handle);
  thread.vm.monitors().acquire(thread, handle);
  pushLock(thread, handle.ref(), false);
}

}  // namespace

bool tryEnterMonitor(JavaThread& thread, BareRef object) {
  const NoSafepointScope noSafepoint;
  if (thread.stack.locks.next >= thread.stack.locks.limit) return false;
  const bool isReentry = thread.stack.locks.next[-1].object == object;
  if (!isReentry && !tryLockHeader(thread, object)) return false;
  pushLock(thread, object, isReentry);
  return true;
}

void enterMonitor(JavaThread& thread, BareRef object) {
  if (!tryEnterMonitor(thread, object)) enterMonitorSlowly(thread, object, nullptr);
  notePossibleSafepoint();
}

void enterMonitorOrUnmount(JavaThread& thread, BareRef object) {
  if (!tryEnterMonitor(thread, object)) enterMonitorSlowly(thread, object, thread.stack.mount);
  notePossibleSafepoint();
}

void lockUnsharedObject(JavaThread& thread, BareRef object, uint32_t times) {
  for (uint32_t i = 0; i < times; ++i) pushLock(thread, object, !tryLockHeader(thread, object));
}

bool tryExitMonitor(JavaThread& thread, BareRef object) {
  const NoSafepointScope noSafepoint;
  LockStack::Entry* entry = newestEntry(thread, object);
  if (entry == nullptr) return false;
  const bool isLast = entry->isReentry == 0;
  thread.stack.locks.next = std::copy(entry + 1, thread.stack.locks.next, entry);
  if (isLast && !swapLockBits(thread.heap.object(object), Object::kLocked, Object::kUnlocked)) {
    thread.vm.monitors().release(thread, object);
  }
  return true;
}

void exitMonitor(JavaThread& thread, BareRef object) {
  if (!tryExitMonitor(thread, object)) thread.throwError(ThreadError::NotLockOwner);
}

void notifyMonitor(JavaThread& thread, BareRef object, bool all) {
  if (!holdsLock(thread, object)) thread.throwError(ThreadError::NotLockOwner);
  thread.vm.monitors().notify(thread, object, all);
}

void waitOnMonitor(JavaThread& thread, const Handle& object, int64_t millis) {
  if (!holdsLock(thread, object.ref())) thread.throwError(ThreadError::NotLockOwner);
  if (thread.isInterrupted(true)) thread.throwError(ThreadError::Interrupted);
  if (thread.stack.mount != nullptr && thread.stack.mount->unmountToWait(object, millis)) return;
  waitWithoutLock(thread, object, [&] {
    return thread.vm.monitors().wait(thread, object, millis == 0 ? kNoDeadline : deadlineAfterMillis(millis));
  });
}

void waitWithoutLock(JavaThread& thread, const Handle& object, FunctionRef<bool()> wait) {
  bool isNotified = false;
  try {
    // The lock stack keeps its entries meanwhile: no other thread reads them.
    isNotified = wait();
  } catch (const PendingException&) {
    const auto isLost = [&](const LockStack::Entry& entry) { return entry.object == object.ref(); };
    thread.stack.locks.next =
        std::remove_if(thread.stack.heldLocks().data(), thread.stack.locks.next, isLost);
    throw;
  }
  thread.poll();
  // A notification must not be lost to an interrupt, which can wait.
  if (!isNotified && thread.isInterrupted(true)) thread.throwError(ThreadError::Interrupted);
  if (!isNotified) thread.meetCancellation(CancellationPoint::Wait);
}

bool holdsLock(JavaThread& thread, BareRef object) { return newestEntry(thread, object) != nullptr; }

int32_t identityHash(JavaThread& thread, BareRef object) {
  const NoSafepointScope noSafepoint;
  uint32_t* word = &thread.heap.decode(object)->hashWord;
  uint32_t seen = __atomic_load_n(word, __ATOMIC_RELAXED);
  if ((seen & Object::kHashMask) == 0) {
    const uint32_t hashed = seen | thread.nextIdentityHash();
    if (__atomic_compare_exchange_n(word, &seen, hashed, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED))
      seen = hashed;
  }
  return static_cast<int32_t>(seen & Object::kHashMask);
}

MonitorScope::MonitorScope(JavaThread& thread, const Handle& object) : thread_(thread), object_(object) {
  enterMonitor(thread, object.ref());
}

MonitorScope::~MonitorScope() { tryExitMonitor(thread_, object_.ref()); }

}  // namespace demi
