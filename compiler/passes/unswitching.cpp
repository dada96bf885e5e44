// A branch that goes the same way in every iteration is taken ahead of the loop, and leads to a copy of the
// loop for each outcome. In each copy, `simplify` then knows the way.

#include <algorithm>

#include "compiler/passes/loop_copy.h"
#include "compiler/passes/passes.h"

namespace demi::ir {
namespace {

// Of the loop's iterations.
constexpr float kLeastUnswitchedShare = 0.4F;

bool endsInInvariantBranch(const LoopEntry& entry, const Block& block) {
  const Node& last = *block.last;
  return last.op == Op::Branch && entry.isInvariant(last.input(0)) && entry.isInvariant(last.input(1)) &&
         block.frequency >= entry.loop.header->frequency * kLeastUnswitchedShare;
}

void unswitch(const LoopEntry& entry, const Block& decider) {
  Graph& graph = entry.graph;
  Node* branch = graph.copyOf(*decider.last);
  const LoopCopy otherwise = LoopCopy::of(entry);
  Block* then = graph.splitEdge(&entry.preheader, entry.loop.header);
  entry.preheader.remove(entry.preheader.last);
  entry.preheader.append(branch);
  graph.addEdge(&entry.preheader, &otherwise.preheader);
  then->probability = decider.successors[0]->probability;
  otherwise.preheader.probability = 1 - then->probability;
}

}  // namespace

void unswitchLoops(Compilation& compilation) {
  transformSmallLoops(compilation, [](const LoopEntry& entry) {
    const auto decider = std::ranges::find_if(
        entry.blocks(), [&](const Block* block) { return endsInInvariantBranch(entry, *block); });
    if (decider == entry.blocks().end() || entry.expectedIterations() < kFewestIterationsToCopy) return false;
    unswitch(entry, **decider);
    return true;
  });
}

}  // namespace demi::ir
