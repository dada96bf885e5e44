#pragma once

#include "core/model/slot.h"
#include "runtime/objects/stack_walk.h"

namespace demi {

// Whatever runs Java code, as the floors below the interpreter and the JIT see it.
class Executor {
 public:
  // Runs exactly `method`: its compiled code if it has any, and otherwise in the interpreter. An exception is
  // left in Thread::pendingException. The references in `arguments` are taken before the first safepoint.
  virtual Slot call(JavaThread& thread, Method& method, const Slot* arguments) noexcept = 0;
  // Visits one unbroken run of compiled frames, from the newest, which called out at `exit`. False if the
  // visitor stopped the walk.
  virtual bool walkCompiledFrames(const CompiledExit& exit, FrameVisitor visit) = 0;

 protected:
  ~Executor() = default;
};

}  // namespace demi
