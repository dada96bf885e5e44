#pragma once

#include <vector>

#include "core/model/handle.h"
#include "core/model/slot.h"

namespace demi {

class SnapshotReader;
class SnapshotWriter;
class CompiledFrame;
class JavaThread;
struct InterpreterFrame;
enum class JavaType : uint8_t;

// The objects whose allocation the compiler did away with, on their way out of a deoptimized frame.
// Allocating may collect, so they are only noted while the frame is read, and made once the interpreter's
// frames stand.
//
// If the heap has no room for them, no bytecode may run that could read one. So the frames that lack none go
// on, and an OutOfMemoryError is thrown in each that lacks one, as soon as it is the youngest. The handler
// that it reaches there can run, since the compiler eliminates no object that such a handler needs.
class EliminatedObjects {
 public:
  // Notes which objects the frame lacks, and their contents.
  void read(JavaThread& thread, const CompiledFrame& frame);
  // `slot` is null until the object with that index has been made. Callers' slots come first.
  void awaitIn(InterpreterFrame& frame, Slot& slot, size_t index) {
    places_.push_back({.frame = &frame, .slot = &slot, .object = index});
  }

  // Returns whether the thread's newest frame may be resumed. If not, that is `outermost`, which has not
  // caught the error, and which the caller pops with the exception pending.
  bool materialize(JavaThread& thread, InterpreterFrame& outermost) noexcept;
  // The first half of that: false, with OutOfMemoryError pending, if they could not all be made.
  bool tryMake(JavaThread& thread) noexcept;

  // What read() has noted, for a thread in a snapshot.
  void save(SnapshotWriter& out) const;
  void restore(SnapshotReader& in, JavaThread& thread);

 private:
  struct WaitingSlot {
    InterpreterFrame* frame;
    Slot* slot;
    size_t object;
  };

  struct Part {
    uint32_t offset;
    JavaType type;
    Slot primitive;
    Handle reference;
    ptrdiff_t eliminated;  // the index of an earlier object, or -1
  };

  struct Description {
    Class* type;
    Handle mirror;  // keeps the class loaded
    int32_t length;
    uint32_t lockDepth = 0;
    std::vector<Part> parts;
  };

  // What valueOf gives without allocating, or null.
  static Handle findCachedBox(JavaThread& thread, const Part& number, const Handle& cache);
  static Handle make(JavaThread& thread, const Description& description, const std::vector<Handle>& earlier);
  static bool unwindWithout(JavaThread& thread, std::span<const WaitingSlot> missing,
                            const InterpreterFrame& outermost, const Handle& error);

  std::vector<Description> descriptions_;
  std::vector<WaitingSlot> places_;
};

}  // namespace demi
