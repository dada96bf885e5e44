#include "runtime/support/stack_walk.h"

#include "runtime/interpreter/frame.h"
#include "runtime/threads/java_thread.h"
#include "runtime/tiering/tiering.h"
#include "runtime/vm.h"

namespace demi {
namespace {

void walkSegmentsFrom(const StackTop& top, FunctionRef<bool(InterpreterFrame&)> visitInterpreted,
                      FunctionRef<bool(const CompiledExit&)> visitCompiled) {
  InterpreterFrame* frame = top.frame;
  const CompiledExit* exit = &top.exit;
  for (const CompiledActivation* activation = top.activation;; activation = activation->outer) {
    const InterpreterFrame* older = activation != nullptr ? activation->interpreterTop : nullptr;
    for (; frame != older; frame = frame->caller) {
      if (!frame->isReplaced && !visitInterpreted(*frame)) return;
    }
    if (activation == nullptr || !visitCompiled(*exit)) return;
    exit = &activation->outerExit;
  }
}

}  // namespace

StackTop::StackTop(const JavaThread& thread)
    : frame(thread.topFrame), activation(thread.topActivation), exit(thread.exit) {}

void walkSegments(JavaThread& thread, FunctionRef<bool(InterpreterFrame&)> visitInterpreted,
                  FunctionRef<bool(const CompiledExit&)> visitCompiled) {
  walkSegmentsFrom(StackTop(thread), visitInterpreted, visitCompiled);
}

void walkStackFrom(JavaThread& thread, const StackTop& top, FrameVisitor visit) {
  walkSegmentsFrom(
      top, [&](const InterpreterFrame& frame) { return visit({.method = frame.method, .bci = frame.bci()}); },
      [&](const CompiledExit& exit) { return thread.vm.tiering().walkFrames(thread, exit, visit); });
}

void walkStack(JavaThread& thread, FrameVisitor visit) { walkStackFrom(thread, StackTop(thread), visit); }

}  // namespace demi
