#pragma once

#include "runtime/objects/stack_walk.h"

namespace demi {

// A walk of the caller's own stack that can be put aside. Meanwhile the thread may run Java code and collect,
// so long as the frame that was the newest stays in its call.
class StackCursor {
 public:
  // The walk ends with the oldest frame of `last`, unless that is nullptr.
  StackCursor(JavaThread& thread, const Mount* last);

  // From the frame after the last that was visited.
  void resume(FrameVisitor visit);

 private:
  // These return false if the visitor stopped the walk.
  bool resumeUntil(const StackTop& end, FrameVisitor visit);
  bool resumeCompiled(FrameVisitor visit);
  bool visitIfNew(size_t number, const JavaFrame& frame, FrameVisitor visit);

  JavaThread& thread_;
  const Mount* last_;
  const Mount* mount_;  // the one that the next frame belongs to
  StackTop next_;
  // The scopes of the next compiled frame that have been visited, or else the frames of those that are
  // frozen.
  size_t visited_ = 0;
};

}  // namespace demi
