#pragma once

#include "core/model/method.h"
#include "core/model/slot.h"

namespace demi {

// A method's activation on the interpreter's own stack: its locals, then this, then its operands. A call's
// arguments become the callee's first locals where they lie.
struct InterpreterFrame {
  Method* method;
  MethodBody* body;
  InterpreterFrame* caller;
  Slot* locals;
  // The next two are up to date whenever the interpreter calls out. During a call, `pc` is at the call and
  // `sp` has lost the arguments.
  uint32_t* pc;  // in the quickened code, which has one word per byte of bytecode; null in a native method
  Slot* sp;      // one past the top operand
  // What the call's own descriptor says. A method handle may drop the result of the method that it reaches.
  uint8_t resultSlots;
  bool isEntry;  // returning from it returns to C++
  // Compiled code entered by on-stack replacement has taken over, so walks and the collector skip this frame.
  bool isReplaced;
  // The answer that findCallerClass has left here, if it has.
  bool knowsCallerClass;
  ClassId callerClass;

  Slot* operands() { return reinterpret_cast<Slot*>(this + 1); }
  // Of a synchronized method. It is null if the lock could not be taken, and then none of the method runs.
  Ref& lockedObject() const { return locals[body->localCount - 1].reference(); }
  uint32_t bci() const { return pc == nullptr ? 0 : static_cast<uint32_t>(pc - body->quickened.get()); }
};

}  // namespace demi
