#pragma once

#include <optional>

#include "core/model/slot.h"

namespace demi {

class JavaThread;
class NMethod;
struct InterpreterFrame;
struct Method;

// The JIT, as the interpreter sees it. The interpreter counts each method's calls and its jumps back to the
// start of a loop, and tells the listener whenever a counter reaches the value that the listener last asked
// for. The method's frame is then the thread's newest, and is complete, so the listener may block.
class HotCodeListener {
 public:
  virtual void onInvocations(JavaThread& thread, Method& method) noexcept = 0;
  // The frame is at the start of a loop. Returns compiled code that can take it over there, or nullptr.
  virtual NMethod* onBackEdges(JavaThread& thread, InterpreterFrame& frame) noexcept = 0;
  // On-stack replacement: runs the rest of the frame in that code. If the code returns or throws, it has
  // unlocked a synchronized method, and the caller pops the frame. Nothing means that it was deoptimized: go
  // on with the thread's newest frame, by first throwing the pending exception if there is one.
  virtual std::optional<Slot> enterOsr(JavaThread& thread, InterpreterFrame& frame,
                                       NMethod& code) noexcept = 0;

 protected:
  ~HotCodeListener() = default;
};

}  // namespace demi
