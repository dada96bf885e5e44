#pragma once

#include <utility>

#include "compiler/ir/graph.h"

namespace demi::ir {

// Shows each frame state once, though many nodes share one state, and many states one caller. It marks the
// states themselves, so a graph can have only one walker in use at a time.
class StateWalker {
 public:
  explicit StateWalker(Graph& graph) : walk_(++graph.stateWalks_) {}

  // Visits `state`, which may be nullptr, and then its callers, as far as they are new to this walker.
  template <class Visit>
  void walk(FrameState* state, const Visit& visit) const {
    for (; state != nullptr && std::exchange(state->lastWalk, walk_) != walk_; state = state->caller)
      visit(*state);
  }

 private:
  uint32_t walk_;
};

}  // namespace demi::ir
