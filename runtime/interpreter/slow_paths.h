#pragma once

#include "runtime/threads/interpreter_frame.h"

// What the dispatch loop calls out for. Each takes the thread's newest frame, with its pc and sp saved, and
// leaves an exception pending instead of throwing if it is noexcept.
namespace demi {

class JavaThread;

// A call whose arguments are the frame's top operands, and which the dispatch loop is to make, or else none.
struct PendingCall {
  Method* callee = nullptr;
  uint32_t resultSlots = 0;
};

// Does the instruction at the pc in full generality: resolves, initializes, checks, throws, and quickens it
// for next time. Then it moves the frame on, unless the instruction is a call.
PendingCall executeSlowly(JavaThread& thread, InterpreterFrame& frame) noexcept;

// For a callee that has compiled code or no quickened code. Makes the call and moves the frame on, unless the
// callee only had to be quickened.
PendingCall callOut(JavaThread& thread, InterpreterFrame& frame, PendingCall call) noexcept;

// The method that a linked site calls, with the top operands adjusted for it. nullptr, with nothing changed,
// if the call must throw.
Method* selectLinked(JavaThread& thread, const DynamicLink& link, uint32_t argumentSlots, Slot*& sp);

// Moves the frame on from the call whose result has been pushed, and polls. Without this, nothing would while
// a deep recursion returns, or between the calls of natives in a long method.
void pollAfterCall(JavaThread& thread, InterpreterFrame& frame) noexcept;

// Takes the lock of a synchronized method that is about to start. Throws as enterMonitor does.
void lockMethod(JavaThread& thread, InterpreterFrame& frame);

// At a method's start: locks, polls, and tells the tiering policy if `isNotable`.
void finishEntry(JavaThread& thread, InterpreterFrame& frame, bool isNotable) noexcept;

// Moves the frame to its handler for the pending exception. If it has none, unlocks it and returns false.
bool enterHandler(JavaThread& thread, InterpreterFrame& frame) noexcept;

}  // namespace demi
