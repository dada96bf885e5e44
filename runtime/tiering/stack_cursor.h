#pragma once

#include "runtime/objects/stack_walk.h"

namespace demi {

struct CompiledActivation;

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

}  // namespace demi
