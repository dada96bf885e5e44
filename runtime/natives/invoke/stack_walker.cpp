#include "core/model/class.h"
#include "runtime/continuations/frozen_stack.h"
#include "runtime/invoke/member_name.h"
#include "runtime/jdk/layouts.h"
#include "runtime/jdk/traits.h"
#include "runtime/natives/native.h"
#include "runtime/objects/allocation.h"
#include "runtime/objects/exceptions.h"
#include "runtime/objects/fields.h"
#include "runtime/objects/stack_walk.h"
#include "runtime/objects/strings.h"
#include "runtime/threads/mount.h"
#include "runtime/tiering/stack_cursor.h"

namespace demi {
namespace {

// The frames below one call of StackWalker, which stay on the stack for as long as Java asks for batches of
// them. Java holds its address as the walk's anchor.
class FrameStream : Pinned {
 public:
  // Both handles may be null. With a continuation, which is not running, the frames are those. Otherwise they
  // are the thread's own, as far as the innermost continuation of `scope`.
  FrameStream(JavaThread& thread, int64_t mode, const Handle& scope, const Handle& continuation)
      : thread_(thread), mode_(mode), cursor_(thread, mountOf(thread, scope)), continuation_(continuation) {}

  void goOnWith(const Handle& continuation) {
    continuation_ = continuation;
    frozenFramesSeen_ = 0;
  }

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
    for (const JavaFrame& frame : frames) describe(buffer, end++, frame);
    return end;
  }

 private:
  static constexpr int64_t kClassesOnly = 0x2;
  static constexpr int64_t kFindCaller = 0x4;
  static constexpr int64_t kShowHidden = 0x20;

  static const Mount* mountOf(JavaThread& thread, const Handle& scope) {
    const Mount* mount = thread.stack.mount;
    while (mount != nullptr && getField(mount->continuation, jdk::kContinuationScope) != scope)
      mount = mount->outer;
    return mount;
  }

  void resume(FrameVisitor visit) {
    if (!continuation_) return cursor_.resume(visit);
    size_t frames = 0;
    FrozenStack(thread_, continuation_).walk([&](const JavaFrame& frame) {
      if (++frames <= frozenFramesSeen_) return true;
      frozenFramesSeen_ = frames;
      return visit(frame);
    });
  }

  static bool isWalkerClass(const Class& type) {
    return jdk::kStackWalker.matches(type) || jdk::kAbstractStackWalker.matches(type) ||
           (type.super != nullptr && jdk::kAbstractStackWalker.matches(*type.super));
  }

  void describe(const Handle& buffer, int32_t index, const JavaFrame& frame) {
    Method& method = *frame.method;
    const bool isClassOnly = (mode_ & kClassesOnly) != 0;
    const Handle info = buffer.element(index);
    if (thread_.vm.jdk().isAtLeast(jdk::Version::Jdk25)) {
      using namespace jdk::member_flags;
      setField(info, jdk::kStackFrameInfoMemberName,
               isClassOnly ? mirrorOf(thread_, *method.holder) : newResolvedName(method));
      // Java keeps a bit of its own there.
      constexpr int32_t kMemberBits = (1 << kKindShift) - 1;
      setField(info, jdk::kFrameInfoFlags,
               (getField(info, jdk::kFrameInfoFlags) & ~kMemberBits) | method.access.bits |
                   (isCallerSensitive(method) ? kIsCallerSensitive : 0) |
                   (isHiddenFrame(method) ? kIsHidden : 0));
    } else if (isClassOnly) {
      buffer.setElement(index, mirrorOf(thread_, *method.holder));
    } else {
      initMemberName(thread_, getField(info, jdk::kStackFrameInfoMemberName), method);
    }
    if (!isClassOnly) setField(info, jdk::kStackFrameInfoBci, static_cast<int32_t>(frame.bci));
  }

  Handle newResolvedName(Method& method) {
    const Handle name = newInstance(thread_, initializeBootClass(thread_, jdk::kResolvedMethodName));
    name.set(Object::kVmPointerOffset, &method);
    setField(name, jdk::kResolvedMethodHolder, mirrorOf(thread_, *method.holder));
    return name;
  }

  // The next frames, fewer than that many only where the stack ends.
  std::vector<JavaFrame> take(int32_t count) {
    std::vector<JavaFrame> frames;
    if (count <= 0) return frames;
    resume([&](const JavaFrame& frame) {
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
  Handle continuation_;
  size_t frozenFramesSeen_ = 0;
  bool hasBegun_ = false;
};

// The JDK never asks for frames to be skipped.
Handle callStackWalkIn(JavaThread& thread, const Handle& walker, int64_t mode, int32_t skipped,
                       const Handle& scope, const Handle& continuation, int32_t batchSize, int32_t start,
                       const Handle& buffer) {
  FrameStream stream(thread, mode, scope, continuation);
  const int32_t end = stream.fill(buffer, start, batchSize);
  return callExactly(thread, jdk::kDoStackWalk, walker, std::bit_cast<int64_t>(&stream), skipped, batchSize,
                     start, end);
}

Handle callStackWalk(JavaThread& thread, const Handle& walker, int64_t mode, int32_t skipped,
                     int32_t batchSize, int32_t start, const Handle& buffer) {
  return callStackWalkIn(thread, walker, mode, skipped, {}, {}, batchSize, start, buffer);
}

FrameStream& streamAt(JavaThread& thread, int64_t anchor) {
  // Java sets the anchor to -1 when the walk ends.
  if (anchor == 0 || anchor == -1) throwNew(thread, errors::kInternal, "doStackWalk: corrupted buffers");
  return *std::bit_cast<FrameStream*>(anchor);
}

void setContinuation(JavaThread& thread, const Handle& /*walker*/, int64_t anchor, const Handle& /*buffer*/,
                     const Handle& continuation) {
  streamAt(thread, anchor).goOnWith(continuation);
}

int32_t fetchStackFrames(JavaThread& thread, const Handle& /*walker*/, int64_t /*mode*/, int64_t anchor,
                         int32_t batchSize, int32_t start, const Handle& buffer) {
  return streamAt(thread, anchor).fill(buffer, start, batchSize);
}

// 25 gives the size of the buffer where the others give that of the batch, and counts the frames that it
// gets.
Handle callCountingStackWalk(JavaThread& thread, const Handle& walker, int32_t mode, int32_t skipped,
                             const Handle& scope, const Handle& continuation, int32_t bufferSize,
                             int32_t start, const Handle& buffer) {
  FrameStream stream(thread, mode, scope, continuation);
  const int32_t end = stream.fill(buffer, start, bufferSize - start);
  return callExactly(thread, jdk::kDoStackWalk, walker, std::bit_cast<int64_t>(&stream), skipped, end - start,
                     start, end);
}

int32_t fetchCountedFrames(JavaThread& thread, const Handle& walker, int32_t mode, int64_t anchor,
                           int32_t /*lastCount*/, int32_t bufferSize, int32_t start, const Handle& buffer) {
  return fetchStackFrames(thread, walker, mode, anchor, bufferSize - start, start, buffer) - start;
}

void expandFrameInfo(JavaThread& thread, const Handle& info) {
  const Method& method = methodOfMemberName(getField(info, jdk::kStackFrameInfoMemberName));
  const Handle name = internString(thread, method.name());
  const Handle type = newString(thread, method.descriptor());
  setField(info, jdk::kStackFrameInfoName, name);
  if (!getField(info, jdk::kStackFrameInfoType)) setField(info, jdk::kStackFrameInfoType, type);
}

}  // namespace

DEMI_NATIVES(StackWalker, "java/lang/StackStreamFactory$AbstractStackWalker") = {
    {"callStackWalk", "(JIII[Ljava/lang/Object;)Ljava/lang/Object;", kNative<callStackWalk>, jdk::k17},
    {"callStackWalk",
     "(JILjdk/internal/vm/ContinuationScope;Ljdk/internal/vm/Continuation;II[Ljava/lang/Object;)"
     "Ljava/lang/Object;",
     kNative<callStackWalkIn>, jdk::k21},
    {"callStackWalk",
     "(IILjdk/internal/vm/ContinuationScope;Ljdk/internal/vm/Continuation;II[Ljava/lang/Object;)"
     "Ljava/lang/Object;",
     kNative<callCountingStackWalk>, jdk::k25},
    {"setContinuation", "(J[Ljava/lang/Object;Ljdk/internal/vm/Continuation;)V", kNative<setContinuation>,
     jdk::kSince21},
    {"fetchStackFrames", "(JJII[Ljava/lang/Object;)I", kNative<fetchStackFrames>, jdk::kUpTo21},
    {"fetchStackFrames", "(IJIII[Ljava/lang/Object;)I", kNative<fetchCountedFrames>, jdk::k25},
};

DEMI_NATIVES(StackFrameInfo, "java/lang/StackFrameInfo") = {
    {"expandStackFrameInfo", "()V", kNative<expandFrameInfo>, jdk::k25},
};

DEMI_NATIVES(StackStreamFactory, "java/lang/StackStreamFactory") = {
    {"checkStackWalkModes", "()Z", kReturn<true>},
};

}  // namespace demi
