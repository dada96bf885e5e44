#pragma once

#include <list>
#include <vector>

#include "codecache/debug_info.h"
#include "core/base/function_ref.h"
#include "runtime/tiering/eliminated_objects.h"

namespace demi {

struct Method;

// The frames of a thread or a continuation as the interpreter would have them, which is plain data. Debug
// info gives that for compiled ones.
class SavedFrames {
 public:
  SavedFrames() = default;
  // Before any object has moved.
  SavedFrames(JavaThread& owner, SnapshotReader& in);

  // Each adds what is older than all so far. `slots` are the locals and then the operands. Only those that
  // are named as references follow their objects between the reading and tryToPush.
  void add(Method& method, uint32_t bci, std::vector<Slot> slots, std::vector<uint32_t> references = {});
  void add(JavaThread& saver, const CompiledFrame& compiled, FunctionRef<bool(Location)> isReference);
  void save(SnapshotWriter& out) const;

  // On an empty stack. False if they do not fit.
  [[nodiscard]] bool tryToPush(JavaThread& thread);
  // Afterwards, the objects that the compiler had done away with. False, with OutOfMemoryError pending.
  [[nodiscard]] bool tryToMakeObjects(JavaThread& thread);

 private:
  struct ObjectSlot {
    uint32_t slot;
    uint32_t object;
  };
  struct Frame {
    Method* method;
    uint32_t bci;
    std::vector<Slot> slots;
    std::vector<uint32_t> references;
    std::vector<ObjectSlot> missing;
    std::vector<Handle> kept;  // once it has been read: what `references` lead to, and its class's mirror
  };
  // One interpreter frame, or all that one compiled frame stands for.
  struct Activation {
    std::list<Frame> frames;  // the oldest first
    EliminatedObjects objects;
  };

  std::list<Activation> activations_;  // the oldest first
};

}  // namespace demi
