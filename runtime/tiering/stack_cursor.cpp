#include "runtime/tiering/stack_cursor.h"

#include "runtime/threads/interpreter_frame.h"
#include "runtime/threads/mount.h"
#include "runtime/tiering/compiled_frame.h"

namespace demi {

StackCursor::StackCursor(JavaThread& thread, const Mount* last)
    : thread_(thread), last_(last), mount_(thread.stack.mount), next_(thread.stack.top()) {}

void StackCursor::resume(FrameVisitor visit) {
  const NoSafepointScope noSafepoint;
  for (; mount_ != nullptr; mount_ = mount_->outer, visited_ = 0) {
    size_t frames = 0;
    const auto visitFrozen = [&](const JavaFrame& frame) { return visitIfNew(++frames, frame, visit); };
    if (!resumeUntil(mount_->carrierTop, visit) || !mount_->walkFrozenFrames(visitFrozen) || mount_ == last_)
      return;
  }
  resumeUntil({}, visit);
}

bool StackCursor::resumeUntil(const StackTop& end, FrameVisitor visit) {
  for (;; next_.activation = next_.activation->outer) {
    const bool isLast = next_.activation == end.activation;
    const InterpreterFrame* older = isLast ? end.frame : next_.activation->interpreterTop;
    while (next_.frame != older) {
      const InterpreterFrame& frame = *std::exchange(next_.frame, next_.frame->caller);
      if (!frame.isReplaced && !visit({.method = frame.method, .bci = frame.bci()})) return false;
    }
    if (isLast) return true;
    if (!resumeCompiled(visit)) return false;
    next_.exit = next_.activation->outerExit;
  }
}

// The frame's code may have moved since, but what is kept here is only where it lies on the stack.
bool StackCursor::resumeCompiled(FrameVisitor visit) {
  for (CompiledFrame frame(thread_, next_.exit); frame; frame.moveToCaller(), visited_ = 0) {
    next_.exit = frame.exit();
    size_t scopes = 0;
    if (!frame.walkScopes([&](const JavaFrame& scope) { return visitIfNew(++scopes, scope, visit); }))
      return false;
  }
  return true;
}

bool StackCursor::visitIfNew(size_t number, const JavaFrame& frame, FrameVisitor visit) {
  if (number <= visited_) return true;
  visited_ = number;
  return visit(frame);
}

}  // namespace demi
