#pragma once

#include "runtime/threads/interpreter_frame.h"

// A frame may exit only monitors that it has entered, and must have exited them all when it ends. Most
// methods are known to keep to that. These are for the frames of the others, which
// MethodBody::hasUnbalancedLocks marks. Each is the thread's newest, and notes its monitors in
// ExecutionStack::checkedLocks, a synchronized method's own among them.
namespace demi {

class JavaThread;

// These two throw as enterMonitor and exitMonitor do.
void enterCheckedMonitor(JavaThread& thread, InterpreterFrame& frame, BareRef object);
void exitCheckedMonitor(JavaThread& thread, InterpreterFrame& frame, BareRef object);

// At a return: unlocks a synchronized method. False if the instruction must throw instead.
bool unlockForCheckedReturn(JavaThread& thread, InterpreterFrame& frame) noexcept;

// When the pending exception leaves the frame: exits all its monitors. If they were not just those that it
// should have held, an IllegalMonitorStateException takes the exception's place.
void unlockForCheckedUnwinding(JavaThread& thread, InterpreterFrame& frame) noexcept;

}  // namespace demi
