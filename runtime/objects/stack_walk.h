#pragma once

#include "core/model/thread.h"
#include "runtime/threads/java_frame.h"

// In all of these the stack is the caller's, or no thread can run it meanwhile.
namespace demi {

class JavaThread;
class Vm;

// The frames of the Java thread that is running on a stack, which for a virtual thread leaves out those of
// its carrier. It begins with the newest, which inside a native is that native's own.
void walkStack(const Vm& vm, const ExecutionStack& stack, FrameVisitor visit);
void walkStack(JavaThread& thread, FrameVisitor visit);
// The frames of the platform thread, which leaves out those of a virtual thread that it carries.
void walkPlatformStack(const Vm& vm, const ExecutionStack& stack, FrameVisitor visit);

// A stack as it is laid out: interpreter frames, and between them runs of compiled ones. Each visitor returns
// whether to go on, and runs in a NoSafepointScope.
struct SegmentVisitors {
  FunctionRef<bool(InterpreterFrame&)> interpreted;
  FunctionRef<bool(const CompiledExit&)> compiled;
};

// These return false if a visitor stopped the walk. The first goes from `newest`, and ends before `end`.
bool walkSegments(const StackTop& newest, const StackTop& end, SegmentVisitors visit);
// From `newest`, which lies in `mount` unless that is nullptr, to the end of that Java thread. Frozen frames
// go to a visitor of their own.
bool walkSegments(const StackTop& newest, const Mount* mount, SegmentVisitors visit,
                  FunctionRef<bool(const Mount&)> visitFrozen);
// All that is on the stack itself, whoever's it is.
void walkSegments(const ExecutionStack& stack, FunctionRef<bool(InterpreterFrame&)> visitInterpreted,
                  FunctionRef<bool(const CompiledExit&)> visitCompiled);

}  // namespace demi
