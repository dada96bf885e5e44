#pragma once

#include <unordered_map>

#include "compiler/passes/loop_entry.h"

namespace demi::ir {

// A copy of a loop's iteration as straight-line code, in which both sides of each branch are computed and a
// Select stands for each phi but the header's. The loop itself stays as it is, since for one element at a
// time a predictable branch is quicker. The copies name the loop's blocks as theirs, but are in none.
class FlatIteration {
 public:
  // Nothing, unless the loop is left from its header only, and its other branches merely choose among values.
  static std::optional<FlatIteration> of(const LoopEntry& entry, const CountedLoop& counted);

  std::vector<Node*> nodes;  // without those that end blocks
  Block* latch = nullptr;

  // What stands for a value in `nodes`.
  Node* copyOf(Node* value) const;

 private:
  explicit FlatIteration(const LoopEntry& entry) : entry_(entry) {}

  void addNodesOf(const Block& block);
  Block* addSides(const Block& fork);
  Node* chooseAfter(const Block& block, const Node& phi);

  const LoopEntry& entry_;
  std::unordered_map<const Node*, Node*> copies_;
  uint32_t speculatedCost_ = 0;
};

}  // namespace demi::ir
