#include "runtime/objects/stack_walk.h"

#include "runtime/objects/executor.h"
#include "runtime/parts/vm.h"
#include "runtime/threads/interpreter_frame.h"
#include "runtime/threads/java_thread.h"

namespace demi {

void walkSegments(const ExecutionStack& stack, FunctionRef<bool(InterpreterFrame&)> visitInterpreted,
                  FunctionRef<bool(const CompiledExit&)> visitCompiled) {
  const NoSafepointScope noSafepoint;
  InterpreterFrame* frame = stack.topFrame;
  const CompiledExit* exit = &stack.exit;
  for (const CompiledActivation* activation = stack.topActivation;; activation = activation->outer) {
    const InterpreterFrame* older = activation != nullptr ? activation->interpreterTop : nullptr;
    for (; frame != older; frame = frame->caller) {
      if (!frame->isReplaced && !visitInterpreted(*frame)) return;
    }
    if (activation == nullptr || !visitCompiled(*exit)) return;
    exit = &activation->outerExit;
  }
}

void walkStack(const Vm& vm, const ExecutionStack& stack, FrameVisitor visit) {
  walkSegments(
      stack,
      [&](const InterpreterFrame& frame) { return visit({.method = frame.method, .bci = frame.bci()}); },
      [&](const CompiledExit& exit) { return vm.executor().walkCompiledFrames(exit, visit); });
}

void walkStack(JavaThread& thread, FrameVisitor visit) { walkStack(thread.vm, thread.stack, visit); }

}  // namespace demi
