#pragma once

#include "runtime/threads/java_thread.h"

// Ends a call from the host with a real Error, and leaves the VM whole.
//
// Whoever wants that *alerts* the thread, which then decides for itself. It throws where the guest's own code
// enters a method, turns a loop or waits. Anywhere else it *watches* for such a place: its frames with the
// guest's code go back to the interpreter, whose polls alone stay armed, so that the JDK's compiled code
// finishes at full speed. An alarm makes it look again now and then, until the call is over.
namespace demi {

// The slow path of JavaThread::meetCancellation.
void meetCancellation(JavaThread& thread, CancellationPoint point);
// False for a handler of the guest's that has caught something since the Error was thrown, and gone on.
bool mayCatchCancellation(JavaThread& thread, Method& method, const ExceptionHandler& handler);
// From the native method that System.exit and Runtime.halt call first: ends the thread's call, or else the
// thread. It returns only if a signal has led there.
void endCallForExit(JavaThread& thread);

// For a thread that has just taken `call` off its chain, and is alerted, has been, or has an alarm to set
// again.
void settleAfter(JavaThread& thread, HostCall& call) noexcept;
// From any thread that is not running in the VM. Whether there was a call with that identity, where null fits
// all.
bool cancelCalls(Vm& vm, const void* identity);

}  // namespace demi
