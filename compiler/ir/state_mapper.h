#pragma once

#include <unordered_map>

#include "compiler/ir/graph.h"

namespace demi::ir {

// Makes frame states like given ones, but with some values exchanged, also within virtual objects. What does
// not change stays shared.
class StateMapper {
 public:
  StateMapper(Graph& graph, FunctionRef<Node*(Node*)> exchange) : graph_(graph), exchange_(exchange) {}

  FrameState* operator()(FrameState* state);
  // For when `exchange` will give other answers from now on.
  void forget() {
    if (!states_.empty()) states_ = {};
    if (!objects_.empty()) objects_ = {};
  }

 private:
  Node* mapValue(Node* value);
  // `values` itself if none changes.
  std::span<Node*> mapValues(std::span<Node*> values);

  Graph& graph_;
  FunctionRef<Node*(Node*)> exchange_;
  std::unordered_map<FrameState*, FrameState*> states_;
  std::unordered_map<Node*, Node*> objects_;
};

}  // namespace demi::ir
