#pragma once

#include <cstdint>

#include "core/base/function_ref.h"
#include "core/model/thread.h"

namespace demi {

class JavaThread;
class Vm;
struct InterpreterFrame;
struct Method;

// One Java method's activation, be it interpreted, native, compiled or inlined.
struct JavaFrame {
  Method* method;
  uint32_t bci;  // 0 in a native method
};

// Returns whether to go on. Like the visitors of walkSegments, it runs in a NoSafepointScope.
using FrameVisitor = FunctionRef<bool(const JavaFrame&)>;

// From the newest frame, which inside a native is that native's own. The stack is the caller's, or no thread
// can run it meanwhile.
void walkStack(const Vm& vm, const ExecutionStack& stack, FrameVisitor visit);
// The same for the stack that a thread runs.
void walkStack(JavaThread& thread, FrameVisitor visit);

// The same stack as it is laid out: interpreter frames, and between them runs of compiled ones.
void walkSegments(const ExecutionStack& stack, FunctionRef<bool(InterpreterFrame&)> visitInterpreted,
                  FunctionRef<bool(const CompiledExit&)> visitCompiled);

}  // namespace demi
