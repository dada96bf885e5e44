#pragma once

#include <vector>

#include "core/model/handle.h"
#include "core/model/slot.h"

namespace demi {

class CompiledFrame;
class JavaThread;
enum class JavaType : uint8_t;

// The objects whose allocation the compiler did away with, on their way out of a deoptimized frame.
// Allocating may collect, so they are only noted while the frame is read, and made once the interpreter's
// frames stand.
class EliminatedObjects {
 public:
  // These two reach no safepoint. `slot` is null until the object with that index has been made.
  void read(JavaThread& thread, const CompiledFrame& frame);
  void awaitIn(Slot& slot, size_t index) { slots_.emplace_back(&slot, index); }

  // If the heap has no room, the slots stay null and an OutOfMemoryError is pending.
  void materialize(JavaThread& thread) noexcept;

 private:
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
    std::vector<Part> parts;
  };

  static Handle make(JavaThread& thread, const Description& description, const std::vector<Handle>& earlier);

  std::vector<Description> descriptions_;
  std::vector<std::pair<Slot*, size_t>> slots_;
};

}  // namespace demi
