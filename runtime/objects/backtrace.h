#pragma once

#include <optional>
#include <vector>

#include "core/model/handle.h"
#include "runtime/objects/stack_walk.h"

// Stack traces. Most are never looked at, so recording one costs a word for each frame, and names and line
// numbers wait until Java asks for them.
namespace demi {

class JavaThread;

// The visible frames of one stack, from the newest. It keeps their classes alive.
class Backtrace {
 public:
  Backtrace() = default;
  // For a throwable that `current` is making. The frames that construct it are left out, and hidden ones.
  static Backtrace ofThrowable(JavaThread& current, const Class& throwable);
  // Of the frames that `walk` gives to its visitor, hidden ones too if asked.
  static Backtrace ofFrames(JavaThread& current, FunctionRef<void(FrameVisitor)> walk, bool showsHidden,
                            size_t maxDepth = SIZE_MAX);
  // For a dump of platform threads, which shows hidden frames too. `target` is `current`, or stands still
  // meanwhile.
  static Backtrace ofThread(JavaThread& current, const JavaThread& target, size_t maxDepth = SIZE_MAX);
  // From what toObject has made, or null.
  explicit Backtrace(Handle stored);

  size_t depth() const { return frames_.size(); }
  // Nothing if the trace is empty, or if its newest frame was hidden.
  std::optional<JavaFrame> origin(JavaThread& thread) const;

  // Fills in the elements of a StackTraceElement[] of depth() elements.
  void describe(JavaThread& thread, const Handle& elements) const;
  Handle toStackTraceElements(JavaThread& thread) const;
  // The form that Throwable.backtrace holds: a long[] of the frames, or, if some of their classes could be
  // unloaded, an Object[] of that and mirrors.
  Handle toObject(JavaThread& thread) const;
  // Whether toObject made `stored` of the same frames.
  bool isStoredIn(const Handle& stored) const;

 private:
  // One word. Bit-fields would be written a piece at a time, which takes as long as walking the frame.
  struct Frame {
    static constexpr int kMethodShift = 24;
    static constexpr int kBciShift = 40;
    static constexpr int kHiddenShift = 63;

    uint64_t bits;  // from the lowest: the class's id, the method's index, the bci and a flag

    static Frame of(const JavaFrame& frame, bool followsHiddenFrame);
    Method& method(const Thread& thread) const;
    uint32_t bci() const { return bitsBetween(kBciShift, kHiddenShift); }
    bool followsHiddenFrame() const { return (bits >> kHiddenShift) != 0; }
    uint32_t bitsBetween(int first, int end) const {
      return static_cast<uint32_t>(bits >> first) & ((1U << (end - first)) - 1);
    }
  };

  void append(JavaThread& thread, const JavaFrame& frame, bool followsHiddenFrame);

  std::vector<Frame> frames_;
  std::vector<Handle> owners_;  // a mirror for each group of classes that could be unloaded
};

// -XX:MaxJavaStackTraceDepth, as a Backtrace takes it.
size_t maxStackTraceDepth(const JavaThread& thread);

// Records the current stack in a Throwable. Runs no Java code, and leaves the trace empty if the heap is
// full.
void fillInStackTrace(JavaThread& thread, const Handle& throwable);

// Fills in a StackTraceElement.
void describeFrame(JavaThread& thread, const Handle& element, Method& method, uint32_t bci);
// What Class.getName() returns.
Handle internedNameOf(JavaThread& thread, const Class& type);

// The thread's own stack as printStackTrace has it. It runs no Java code, and allocates no object.
std::string describeStack(JavaThread& thread);

}  // namespace demi
