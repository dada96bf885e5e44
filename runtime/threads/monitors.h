#pragma once

#include <cstdint>

#include "core/base/function_ref.h"
#include "core/model/handle.h"

// Java's locks, on objects that are not null. See LockStack for the uncontended protocol.
namespace demi {

class JavaThread;

// May block. Throws, without the lock, if the thread holds too many or the VM terminates.
void enterMonitor(JavaThread& thread, BareRef object);
// The same for the newest Java frame's own lock, with no C++ around it that has more to do. A virtual thread
// may then unmount while it waits: see Mount::unmountToEnter.
void enterMonitorOrUnmount(JavaThread& thread, BareRef object);
// The common cases of that: false for any other.
bool tryEnterMonitor(JavaThread& thread, BareRef object);
// For an object that no other thread has seen, once ExecutionStack::growLockStack has made room. Cannot fail.
void lockUnsharedObject(JavaThread& thread, BareRef object, uint32_t times);
// False if the thread does not hold the lock.
bool tryExitMonitor(JavaThread& thread, BareRef object);
// These three throw IllegalMonitorStateException if the thread does not hold the lock.
void exitMonitor(JavaThread& thread, BareRef object);
void notifyMonitor(JavaThread& thread, BareRef object, bool all);
// For Object.wait alone, where a virtual thread may unmount. 0 is no time limit. Throws InterruptedException.
void waitOnMonitor(JavaThread& thread, const Handle& object, int64_t millis);
// The end of that, around a `wait` of MonitorTable's.
void waitWithoutLock(JavaThread& thread, const Handle& object, FunctionRef<bool()> wait);

bool holdsLock(JavaThread& thread, BareRef object);
int32_t identityHash(JavaThread& thread, BareRef object);

class MonitorScope : Pinned {
 public:
  MonitorScope(JavaThread& thread, const Handle& object);
  ~MonitorScope();

 private:
  JavaThread& thread_;
  Handle object_;
};

}  // namespace demi
