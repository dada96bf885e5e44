#include "runtime/tiering/stack_cursor.h"

#include "runtime/threads/interpreter_frame.h"
#include "runtime/tiering/compiled_frame.h"

namespace demi {

StackCursor::StackCursor(JavaThread& thread)
    : thread_(thread),
      frame_(thread.stack.topFrame),
      activation_(thread.stack.topActivation),
      exit_(thread.stack.exit) {}

void StackCursor::resume(FrameVisitor visit) {
  const NoSafepointScope noSafepoint;
  for (;; activation_ = activation_->outer) {
    const InterpreterFrame* older = activation_ != nullptr ? activation_->interpreterTop : nullptr;
    while (frame_ != older) {
      const InterpreterFrame& frame = *std::exchange(frame_, frame_->caller);
      if (!frame.isReplaced && !visit({.method = frame.method, .bci = frame.bci()})) return;
    }
    if (activation_ == nullptr || !resumeCompiled(visit)) return;
    exit_ = activation_->outerExit;
  }
}

// The frame's code may have moved since, but what is kept here is only where it lies on the stack.
bool StackCursor::resumeCompiled(FrameVisitor visit) {
  for (CompiledFrame frame(thread_, exit_); frame; frame.moveToCaller(), visitedScopes_ = 0) {
    exit_ = frame.exit();
    size_t scopes = 0;
    const auto visitIfNew = [&](const JavaFrame& scope) {
      if (++scopes <= visitedScopes_) return true;
      visitedScopes_ = scopes;
      return visit(scope);
    };
    if (!frame.walkScopes(visitIfNew)) return false;
  }
  return true;
}

}  // namespace demi
