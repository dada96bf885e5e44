#pragma once

#include <cstdint>

#include "core/model/handle.h"

// Java's locks, on objects that are not null. See LockStack for the uncontended protocol.
namespace demi {

class JavaThread;

// May block. Throws, without the lock, if the thread holds too many or the VM terminates.
void enterMonitor(JavaThread& thread, Ref object);
// The common cases of that: false for any other. Reaches no safepoint.
bool tryEnterMonitor(JavaThread& thread, Ref object);
// For an object that no other thread has seen, once ExecutionStack::growLockStack has made room. Cannot fail.
void lockUnsharedObject(JavaThread& thread, Ref object, uint32_t times);
// False if the thread does not hold the lock. Reaches no safepoint.
bool tryExitMonitor(JavaThread& thread, Ref object);
// These three throw IllegalMonitorStateException if the thread does not hold the lock.
void exitMonitor(JavaThread& thread, Ref object);
void notifyMonitor(JavaThread& thread, Ref object, bool all);
// 0 is no time limit. Throws InterruptedException.
void waitOnMonitor(JavaThread& thread, const Handle& object, int64_t millis);

bool holdsLock(JavaThread& thread, Ref object);
// Reaches no safepoint.
int32_t identityHash(JavaThread& thread, Ref object);

class MonitorScope : Pinned {
 public:
  MonitorScope(JavaThread& thread, const Handle& object);
  ~MonitorScope();

 private:
  JavaThread& thread_;
  Handle object_;
};

}  // namespace demi
