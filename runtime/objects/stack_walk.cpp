#include "runtime/objects/stack_walk.h"

#include "runtime/objects/executor.h"
#include "runtime/parts/vm.h"
#include "runtime/threads/interpreter_frame.h"
#include "runtime/threads/java_thread.h"
#include "runtime/threads/mount.h"

namespace demi {
namespace {

void walkFrames(const Vm& vm, const StackTop& newest, const Mount* mount, FrameVisitor visit) {
  const auto interpreted = [&](const InterpreterFrame& frame) {
    return visit({.method = frame.method, .bci = frame.bci()});
  };
  const auto compiled = [&](const CompiledExit& exit) {
    return vm.executor().walkCompiledFrames(exit, visit);
  };
  walkSegments(newest, mount, {.interpreted = interpreted, .compiled = compiled},
               [&](const Mount& reached) { return reached.walkFrozenFrames(visit); });
}

}  // namespace

bool walkSegments(const StackTop& newest, const StackTop& end, SegmentVisitors visit) {
  const NoSafepointScope noSafepoint;
  InterpreterFrame* frame = newest.frame;
  const CompiledExit* exit = &newest.exit;
  for (const CompiledActivation* activation = newest.activation;; activation = activation->outer) {
    const bool isLast = activation == end.activation;
    for (const InterpreterFrame* older = isLast ? end.frame : activation->interpreterTop; frame != older;
         frame = frame->caller) {
      if (!frame->isReplaced && !visit.interpreted(*frame)) return false;
    }
    if (isLast) return true;
    if (!visit.compiled(*exit)) return false;
    exit = &activation->outerExit;
  }
}

bool walkSegments(const StackTop& newest, const Mount* mount, SegmentVisitors visit,
                  FunctionRef<bool(const Mount&)> visitFrozen) {
  const NoSafepointScope noSafepoint;
  const StackTop* top = &newest;
  for (; mount != nullptr; mount = mount->outer) {
    if (!walkSegments(*top, mount->carrierTop, visit) || !visitFrozen(*mount)) return false;
    if (mount->isVirtualThread) return true;
    top = &mount->carrierTop;
  }
  return walkSegments(*top, {}, visit);
}

void walkSegments(const ExecutionStack& stack, FunctionRef<bool(InterpreterFrame&)> visitInterpreted,
                  FunctionRef<bool(const CompiledExit&)> visitCompiled) {
  walkSegments(stack.top(), {}, {.interpreted = visitInterpreted, .compiled = visitCompiled});
}

void walkStack(const Vm& vm, const ExecutionStack& stack, FrameVisitor visit) {
  walkFrames(vm, stack.top(), stack.mount, visit);
}

void walkPlatformStack(const Vm& vm, const ExecutionStack& stack, FrameVisitor visit) {
  const Mount* carried = virtualThreadOn(stack);
  if (carried == nullptr) return walkStack(vm, stack, visit);
  walkFrames(vm, carried->carrierTop, carried->outer, visit);
}

void walkStack(JavaThread& thread, FrameVisitor visit) { walkStack(thread.vm, thread.stack, visit); }

}  // namespace demi
