#pragma once

#include "runtime/threads/interpreter_frame.h"

namespace demi {

class JavaThread;

// Slots that a frame may use beyond max_stack: for an appendix, or an exception in a method that pushes
// nothing.
inline constexpr uint32_t kSpareOperands = 2;

inline Slot* endOfFrame(InterpreterFrame& frame) {
  return frame.operands() + frame.body->code.maxStack + kSpareOperands;
}

enum class Start : uint8_t { AtEntry, AtPc };

// The dispatch loop. Runs the thread's newest frame until an entry frame returns or throws.
Slot dispatch(JavaThread& thread, Start start) noexcept;

// Calls a method that has no quickened code and never will: native, replaced or abstract. `arguments` are on
// the interpreter's stack, with nothing in use above them.
Slot callWithoutBytecode(JavaThread& thread, Method& method, Slot* arguments) noexcept;

// Whether the interpreter runs the method's bytecode, which it then has in quickened form.
bool prepareToInterpret(Method& method) noexcept;

void setPendingStackOverflow(JavaThread& thread) noexcept;

}  // namespace demi
