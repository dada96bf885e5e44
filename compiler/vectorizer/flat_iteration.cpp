#include "compiler/vectorizer/flat_iteration.h"

#include <algorithm>

namespace demi::ir {
namespace {

constexpr size_t kMostFlattenedBlocks = 32;
constexpr size_t kLargestIteration = 200;
// In additions, of what is computed for every element but may be wanted for none.
constexpr uint32_t kMostSpeculatedCost = 16;
constexpr uint32_t kCostOfDividing = 12;

}  // namespace

std::optional<FlatIteration> FlatIteration::of(const LoopEntry& entry, const CountedLoop& counted) {
  Block& header = *entry.loop.header;
  if (entry.blocks().size() > kMostFlattenedBlocks || header.predecessors.size() != 2 ||
      counted.body->predecessors[0] != &header) {
    return std::nullopt;
  }
  FlatIteration flat(entry);
  flat.addNodesOf(header);
  for (flat.latch = counted.body; flat.latch->last->op != Op::Jump;) {
    const Block& fork = *flat.latch;
    flat.addNodesOf(fork);
    flat.latch = flat.addSides(fork);
    if (flat.latch == nullptr || flat.latch->dominator != &fork) return std::nullopt;
    for (const Node* phi : flat.latch->phis) flat.copies_[phi] = flat.chooseAfter(fork, *phi);
  }
  flat.addNodesOf(*flat.latch);
  if (flat.latch->successors[0] != &header) return std::nullopt;
  if (flat.nodes.size() > kLargestIteration || flat.speculatedCost_ > kMostSpeculatedCost)
    return std::nullopt;
  return flat;
}

Node* FlatIteration::copyOf(Node* value) const {
  const auto found = copies_.find(value);
  return found != copies_.end() ? found->second : value;
}

void FlatIteration::addNodesOf(const Block& block) {
  for (const Node* node = block.first; node != block.last; node = node->next) {
    Node* copy = copies_[node] = nodes.emplace_back(entry_.graph.copyOf(*node));
    copy->block = node->block;
    for (Node*& input : copy->inputs) input = copyOf(input);
  }
}

// Returns the block where all ways from the fork meet, or nullptr if they do not form a tree of pure code.
Block* FlatIteration::addSides(const Block& fork) {
  if (fork.last->op != Op::Branch) return nullptr;
  Block* merge = nullptr;
  for (const Block* side : fork.successors) {
    if (!entry_.loop.contains(*side)) return nullptr;
    for (const Node* node = side->first; node != side->last; node = node->next) {
      if (!node->has(kPure)) return nullptr;
      speculatedCost_ += node->op == Op::Divide || node->op == Op::SquareRoot ? kCostOfDividing : 1;
    }
    addNodesOf(*side);
    Block* next = side->last->op == Op::Jump ? side->successors[0] : addSides(*side);
    if (next == nullptr || (merge != nullptr && next != merge)) return nullptr;
    merge = next;
  }
  return merge;
}

// The phi's value, given that control passes through that block of the tree.
Node* FlatIteration::chooseAfter(const Block& block, const Node& phi) {
  if (block.last->op == Op::Jump) {
    const auto edge = std::ranges::find(phi.block->predecessors, &block) - phi.block->predecessors.begin();
    return copyOf(phi.input(edge));
  }
  Node* ifTrue = chooseAfter(*block.successors[0], phi);
  Node* ifFalse = chooseAfter(*block.successors[1], phi);
  if (ifTrue == ifFalse) return ifTrue;
  const Node& branch = *block.last;
  Node* select = entry_.graph.newNode(Op::Select, phi.type,
                                      {copyOf(branch.input(0)), copyOf(branch.input(1)), ifTrue, ifFalse});
  select->condition = branch.condition;
  select->range = {.min = std::min(ifTrue->range.min, ifFalse->range.min),
                   .max = std::max(ifTrue->range.max, ifFalse->range.max)};
  select->block = phi.block;
  return nodes.emplace_back(select);
}

}  // namespace demi::ir
