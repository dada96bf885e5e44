#pragma once

#include <vector>

#include "core/model/root_table.h"
#include "runtime/threads/interpreter_frame.h"

namespace demi {

class SnapshotWriter;

// Visits the references in one stack's interpreter frames. A frame whose layout is not known yet waits for
// finish(), which analyzes each method just once, at however many places it has frames.
class InterpreterRoots {
 public:
  // `mapped` starts empty, and gets a bit for each slot from `base` on. It notes the frames that had to be
  // analyzed, and their references, so that visiting the unchanged stack again needs no memory.
  InterpreterRoots(const Slot* base, std::vector<bool>& mapped, RootVisitor visit)
      : base_(base), mapped_(mapped), visit_(visit) {}

  void add(InterpreterFrame& frame);
  void finish();

 private:
  size_t placeOf(const void* slot) const {
    return static_cast<size_t>(static_cast<const Slot*>(slot) - base_);
  }
  void visitMapped(Slot* first, const void* end);

  const Slot* base_;
  std::vector<bool>& mapped_;
  RootVisitor visit_;
  std::vector<InterpreterFrame*> waiting_;
};

void relocateFrameMaps(SnapshotWriter& out, const MethodBody& body);

}  // namespace demi
