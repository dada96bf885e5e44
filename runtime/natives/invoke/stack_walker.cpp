#include "core/model/class.h"
#include "runtime/invoke/member_name.h"
#include "runtime/jdk/traits.h"
#include "runtime/natives/native.h"
#include "runtime/objects/exceptions.h"
#include "runtime/objects/fields.h"
#include "runtime/objects/stack_walk.h"
#include "runtime/tiering/stack_cursor.h"

namespace demi {
namespace {

// The frames below one call of StackWalker, which stay on the stack for as long as Java asks for batches of
// them. Java holds its address as the walk's anchor.
class FrameStream : Pinned {
 public:
  FrameStream(JavaThread& thread, int64_t mode) : thread_(thread), mode_(mode), cursor_(thread) {}

  // Returns the index after the last element that it filled.
  int32_t fill(const Handle& buffer, int32_t start, int32_t count) {
    if (start < 0 || count > buffer.length() - start) {
      throwNew(thread_, errors::kIllegalArgument, "not enough space in buffers");
    }
    const bool isFirstBatch = !hasBegun_;
    const std::vector frames = take(count);
    if (isFirstBatch && (mode_ & kFindCaller) != 0 && !frames.empty() &&
        isCallerSensitive(*frames.front().method)) {
      throwNew(thread_, errors::kUnsupportedOperation,
               "StackWalker::getCallerClass called from @CallerSensitive '{}' method",
               frames.front().method->sourceName());
    }
    int32_t end = start;
    for (const JavaFrame& frame : frames) {
      if ((mode_ & kClassesOnly) != 0) {
        buffer.setElement(end, mirrorOf(thread_, *frame.method->holder));
      } else {
        const Handle info = buffer.element(end);
        initMemberName(thread_, getField(info, jdk::kStackFrameInfoMemberName), *frame.method);
        setField(info, jdk::kStackFrameInfoBci, static_cast<int32_t>(frame.bci));
      }
      ++end;
    }
    return end;
  }

 private:
  static constexpr int64_t kClassesOnly = 0x2;
  static constexpr int64_t kFindCaller = 0x4;
  static constexpr int64_t kShowHidden = 0x20;

  static bool isWalkerClass(const Class& type) {
    return jdk::kStackWalker.matches(type) || jdk::kAbstractStackWalker.matches(type) ||
           (type.super != nullptr && jdk::kAbstractStackWalker.matches(*type.super));
  }

  // The next frames, fewer than that many only where the stack ends.
  std::vector<JavaFrame> take(int32_t count) {
    std::vector<JavaFrame> frames;
    if (count <= 0) return frames;
    cursor_.resume([&](const JavaFrame& frame) {
      if (!hasBegun_ && isWalkerClass(*frame.method->holder)) return true;
      if ((mode_ & kShowHidden) == 0 && isHiddenFrame(*frame.method)) return true;
      hasBegun_ = true;
      frames.push_back(frame);
      return std::ssize(frames) < count;
    });
    return frames;
  }

  JavaThread& thread_;
  int64_t mode_;
  StackCursor cursor_;
  bool hasBegun_ = false;
};

// The JDK never asks for frames to be skipped.
Handle callStackWalk(JavaThread& thread, const Handle& walker, int64_t mode, int32_t skipped,
                     int32_t batchSize, int32_t start, const Handle& buffer) {
  FrameStream stream(thread, mode);
  const int32_t end = stream.fill(buffer, start, batchSize);
  return callExactly(thread, jdk::kDoStackWalk, walker, std::bit_cast<int64_t>(&stream), skipped, batchSize,
                     start, end);
}

int32_t fetchStackFrames(JavaThread& thread, const Handle& /*walker*/, int64_t /*mode*/, int64_t anchor,
                         int32_t batchSize, int32_t start, const Handle& buffer) {
  // Java sets the anchor to -1 when the walk ends.
  if (anchor == 0 || anchor == -1) throwNew(thread, errors::kInternal, "doStackWalk: corrupted buffers");
  return std::bit_cast<FrameStream*>(anchor)->fill(buffer, start, batchSize);
}

}  // namespace

DEMI_NATIVES(StackWalker, "java/lang/StackStreamFactory$AbstractStackWalker") = {
    {"callStackWalk", "(JIII[Ljava/lang/Object;)Ljava/lang/Object;", kNative<callStackWalk>},
    {"fetchStackFrames", "(JJII[Ljava/lang/Object;)I", kNative<fetchStackFrames>},
};

DEMI_NATIVES(StackStreamFactory, "java/lang/StackStreamFactory") = {
    {"checkStackWalkModes", "()Z", kReturn<true>},
};

}  // namespace demi
