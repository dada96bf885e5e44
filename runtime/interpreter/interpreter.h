#pragma once

#include "runtime/threads/interpreter_frame.h"

// The ways into the interpreter. None throws: a Java exception is left in Thread::pendingException.
namespace demi {

class JavaThread;

// Unused slots above the newest frame, with room for any method's arguments. The collector does not see them.
Slot* freeSlots(JavaThread& thread);

// Runs any method, native and abstract ones too, on `arguments`, which are at freeSlots. This counts the call
// but does not look for compiled code.
Slot interpret(JavaThread& thread, Method& method, Slot* arguments) noexcept;

// Calls a native method, or the VM's replacement for a method, locking if it is synchronized. It pushes no
// frame, and takes the references out of `arguments`, which may lie anywhere, before the first safepoint.
Slot callNative(JavaThread& thread, Method& method, const Slot* arguments) noexcept;

// For deoptimization, which then fills in the locals and pushes the operands at `sp`. Neither overflows.
// placeFrame also empties the operand stack and clears isReplaced.
InterpreterFrame& pushFrame(JavaThread& thread, Method& method, uint32_t bci, bool isEntry);
void placeFrame(InterpreterFrame& frame, uint32_t bci);
// Pushes the result of the call at its pc, if the call's descriptor has one, and moves on.
void finishCall(InterpreterFrame& frame, Slot result);
// Moves a frame on from the call at its pc, whose result has been pushed.
void advancePastCall(InterpreterFrame& frame);
// Runs the newest frame from its pc, until an entry frame returns. A pending exception is thrown at that pc.
Slot resumeInterpreter(JavaThread& thread) noexcept;

}  // namespace demi
