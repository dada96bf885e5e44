#pragma once

#include <cstdint>

#include "core/base/function_ref.h"
#include "core/model/thread.h"

namespace demi {

class JavaThread;
struct CompiledActivation;
struct InterpreterFrame;
struct Method;

// One Java method's activation, be it interpreted, native, compiled or inlined.
struct JavaFrame {
  Method* method;
  uint32_t bci;  // 0 in a native method
};

// Returns whether to go on. It reaches no safepoint.
using FrameVisitor = FunctionRef<bool(const JavaFrame&)>;

// From the newest frame, which inside a native is that native's own. `thread` is the caller, or stopped.
void walkStack(JavaThread& thread, FrameVisitor visit);

// A walk of the caller's own stack that can be put aside. Meanwhile the thread may run Java code and collect,
// so long as the frame that was the newest stays in its call.
class StackCursor {
 public:
  explicit StackCursor(JavaThread& thread);

  // From the frame after the last that was visited.
  void resume(FrameVisitor visit);

 private:
  bool resumeCompiled(FrameVisitor visit);

  JavaThread& thread_;
  const InterpreterFrame* frame_;
  const CompiledActivation* activation_;
  CompiledExit exit_;         // of the next frame in that activation
  size_t visitedScopes_ = 0;  // of that frame
};

// The same stack as it is laid out: interpreter frames, and between them runs of compiled ones.
void walkSegments(JavaThread& thread, FunctionRef<bool(InterpreterFrame&)> visitInterpreted,
                  FunctionRef<bool(const CompiledExit&)> visitCompiled);

}  // namespace demi
