#pragma once

#include <vector>

#include "core/model/root_table.h"
#include "runtime/interpreter/frame.h"

namespace demi {

// Visits the references in one stack's interpreter frames. A frame whose layout is not known yet waits for
// finish(), which analyzes each method just once, at however many places it has frames.
class InterpreterRoots {
 public:
  explicit InterpreterRoots(RootVisitor visit) : visit_(visit) {}

  void add(InterpreterFrame& frame);
  void finish();

 private:
  RootVisitor visit_;
  std::vector<InterpreterFrame*> waiting_;
};

}  // namespace demi
