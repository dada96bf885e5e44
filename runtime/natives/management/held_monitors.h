#pragma once

#include <vector>

#include "runtime/continuations/frame_locals.h"

namespace demi {

class JavaThread;

struct HeldMonitor {
  static constexpr int32_t kNoFrame = -1;

  // Compiled code may have done away with an object and its lock. This is then the mirror of its class.
  Handle object;
  bool isElided = false;
  int32_t depth = kNoFrame;  // in the thread's trace
};

// The frames and locks of one Java thread, in a pause.
class ThreadFrames {
 public:
  // The platform thread itself, without any virtual thread that it carries.
  static ThreadFrames ofPlatformThread(JavaThread& current, JavaThread& target);
  static ThreadFrames ofMountedThread(JavaThread& current, JavaThread& carrier);
  static ThreadFrames ofUnmountedThread(JavaThread& current, const Handle& continuation);

  void walk(LocalsVisitor visit) const;

  std::vector<BareRef> locks;             // from the oldest, and once for each time that it was entered
  const ExecutionStack* stack = nullptr;  // unless it is unmounted

 private:
  ThreadFrames(JavaThread& current, ExecutionStack& on, const StackTop& newest, const Mount* mount,
               std::span<const LockStack::Entry> held);
  ThreadFrames(JavaThread& current, const Handle& continuation)
      : current_(current), continuation_(continuation) {}

  JavaThread& current_;
  StackTop newest_;
  const Mount* mount_ = nullptr;
  Handle continuation_;
};

// In a pause of `current`'s: a thread's monitors, innermost first, and once for each time that a frame has
// entered one. Then come those that none of the first `maxDepth` frames holds, such as JNI's. `awaited` is
// left out, since the thread has yet to get it, or Object.wait has given it up.
std::vector<HeldMonitor> findHeldMonitors(JavaThread& current, const ThreadFrames& frames,
                                          bool countsHiddenFrames, size_t maxDepth, const Handle& awaited);

}  // namespace demi
