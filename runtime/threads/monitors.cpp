#include "runtime/threads/monitors.h"

#include <algorithm>

#include "runtime/support/exceptions.h"
#include "runtime/threads/java_thread.h"
#include "runtime/threads/monitor_table.h"
#include "runtime/vm.h"

namespace demi {
namespace {

// Most locks are held for less time than sleeping would take. Each try takes the header's cache line from the
// owner, so the gaps between them double.
constexpr int kShortestSpin = 8;
constexpr int kLongestSpin = 256;

void spin(int turns) {
  for (int i = 0; i < turns; ++i) {
#ifdef __x86_64__
    __builtin_ia32_pause();
#else
    asm volatile("isb");
#endif
  }
}

LockStack::Entry* newestEntry(JavaThread& thread, Ref object) {
  const std::span held = thread.heldLocks();
  const auto found = std::ranges::find(held.rbegin(), held.rend(), object, &LockStack::Entry::object);
  return found == held.rend() ? nullptr : &*found;
}

[[noreturn]] void throwNotOwner(JavaThread& thread) {
  throwNew(thread, errors::kIllegalMonitorState, "current thread is not owner");
}

}  // namespace

bool tryEnterMonitor(JavaThread& thread, Ref object) {
  if (thread.locks.next == thread.locks.limit) thread.growLockStack();
  const bool isFirst = swapLockBits(thread.heap.decode(object), Object::kUnlocked, Object::kLocked);
  if (!isFirst && !holdsLock(thread, object)) return false;
  *thread.locks.next++ = {.object = object, .isReentry = isFirst ? 0U : 1U};
  return true;
}

void enterMonitor(JavaThread& thread, Ref object) {
  for (int turns = kShortestSpin; turns <= kLongestSpin; turns *= 2) {
    if (tryEnterMonitor(thread, object)) return;
    spin(turns);
  }
  const Handle handle(thread, object);
  thread.vm.monitors().acquire(thread, handle);
  *thread.locks.next++ = {.object = handle.ref(), .isReentry = 0};
}

bool tryExitMonitor(JavaThread& thread, Ref object) {
  LockStack::Entry* entry = newestEntry(thread, object);
  if (entry == nullptr) return false;
  const bool isLast = entry->isReentry == 0;
  thread.locks.next = std::copy(entry + 1, thread.locks.next, entry);
  if (isLast && !swapLockBits(thread.heap.decode(object), Object::kLocked, Object::kUnlocked)) {
    thread.vm.monitors().release(thread, object);
  }
  return true;
}

void exitMonitor(JavaThread& thread, Ref object) {
  if (!tryExitMonitor(thread, object)) throwNotOwner(thread);
}

void notifyMonitor(JavaThread& thread, Ref object, bool all) {
  if (!holdsLock(thread, object)) throwNotOwner(thread);
  thread.vm.monitors().notify(thread, object, all);
}

void waitOnMonitor(JavaThread& thread, const Handle& object, int64_t millis) {
  if (!holdsLock(thread, object.ref())) throwNotOwner(thread);
  if (thread.isInterrupted(true)) throwNew(thread, errors::kInterrupted);
  bool isNotified = false;
  try {
    // The lock stack keeps its entries meanwhile: no other thread reads them.
    isNotified =
        thread.vm.monitors().wait(thread, object, millis == 0 ? kNoDeadline : deadlineAfterMillis(millis));
  } catch (const PendingException&) {
    const auto isLost = [&](const LockStack::Entry& entry) { return entry.object == object.ref(); };
    thread.locks.next = std::remove_if(thread.heldLocks().data(), thread.locks.next, isLost);
    throw;
  }
  thread.poll();
  // A notification must not be lost to an interrupt, which can wait.
  if (!isNotified && thread.isInterrupted(true)) throwNew(thread, errors::kInterrupted);
}

bool holdsLock(JavaThread& thread, Ref object) { return newestEntry(thread, object) != nullptr; }

int32_t identityHash(JavaThread& thread, Ref object) {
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
