#pragma once

#include <vector>

#include "core/model/handle.h"
#include "core/model/slot.h"

namespace demi {

class CompiledFrame;
class JavaThread;
struct InterpreterFrame;
enum class JavaType : uint8_t;

// The objects whose allocation the compiler did away with, on their way out of a deoptimized frame.
// Allocating may collect, so they are only noted while the frame is read, and made once the interpreter's
// frames stand.
//
// If the heap has no room for them, no bytecode may run that could read one. An error is thrown in the
// youngest frame instead, and a frame that lacks an object which one of its handlers needs is given up: it
// releases its locks and runs no handler. The frames that lack nothing behave as ever.
class EliminatedObjects {
 public:
  // These two reach no safepoint. `slot` is null until the object with that index has been made. Callers'
  // slots come first.
  void read(JavaThread& thread, const CompiledFrame& frame);
  void awaitIn(InterpreterFrame& frame, Slot& slot, size_t index) {
    places_.push_back({.frame = &frame, .slot = &slot, .object = index});
  }

  // Returns whether the thread's newest frame may be resumed. If not, that is `outermost`, which has been
  // given up, and which the caller pops with the exception pending.
  bool materialize(JavaThread& thread, InterpreterFrame& outermost) noexcept;

 private:
  struct Place {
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
    int32_t lockDepth = 0;
    std::vector<Part> parts;
  };

  // What valueOf gives without allocating, or null.
  static Handle findCachedBox(JavaThread& thread, const Part& number, const Handle& cache);
  static Handle make(JavaThread& thread, const Description& description, const std::vector<Handle>& earlier);
  static bool unwindWithout(JavaThread& thread, std::span<const Place> missing,
                            const InterpreterFrame& outermost, const Handle& error);

  std::vector<Description> descriptions_;
  std::vector<Place> places_;
};

}  // namespace demi
