#pragma once

#include <vector>

#include "core/model/handle.h"

namespace demi {

class JavaThread;

struct HeldMonitor {
  static constexpr int32_t kNoFrame = -1;

  // Compiled code may have done away with an object and its lock. This is then the mirror of its class.
  Handle object;
  bool isElided = false;
  int32_t depth = kNoFrame;  // in the trace of Backtrace::ofThread
};

// In a pause of `current`'s: the monitors of `target`, innermost first, and once for each time that a frame
// has entered one. Then come those that none of the first `maxDepth` frames holds, such as JNI's. `awaited`
// is left out, since the thread has yet to get it, or Object.wait has given it up.
std::vector<HeldMonitor> findHeldMonitors(JavaThread& current, JavaThread& target, size_t maxDepth,
                                          const Handle& awaited);

}  // namespace demi
