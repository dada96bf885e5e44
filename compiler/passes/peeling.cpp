// Runs a loop's first iteration ahead of it, where that leaves the others less to do: a variable that is set
// once and for all becomes invariant, and a check that could not be moved out of the loop has been made
// already.

#include <algorithm>

#include "compiler/passes/loop_copy.h"
#include "compiler/passes/passes.h"

namespace demi::ir {
namespace {

bool settlesAfterOneIteration(const LoopEntry& entry, const Node& phi) {
  const Node* later = nullptr;
  for (uint32_t way = 0; way < phi.inputs.size(); ++way) {
    if (phi.block->predecessors[way] == &entry.preheader) continue;
    if (!entry.isInvariant(phi.input(way)) || (later != nullptr && later != phi.input(way))) return false;
    later = phi.input(way);
  }
  return true;
}

bool repeatsInvariantGuard(const LoopEntry& entry, const Block& block) {
  for (const Node* node : block.nodes()) {
    if (node->op == Op::Guard && entry.isInvariant(node->input(0)) && entry.isInvariant(node->input(1)))
      return entry.isOnEveryIteration(block);
  }
  return false;
}

}  // namespace

void peelLoops(Compilation& compilation) {
  transformSmallLoops(compilation, [](const LoopEntry& entry) {
    if (entry.expectedIterations() < kFewestIterationsToCopy) return false;
    const bool gains =
        std::ranges::any_of(entry.loop.header->phis,
                            [&](const Node* phi) { return settlesAfterOneIteration(entry, *phi); }) ||
        std::ranges::any_of(entry.blocks(),
                            [&](const Block* block) { return repeatsInvariantGuard(entry, *block); });
    if (gains) peelIteration(entry);
    return gains;
  });
}

}  // namespace demi::ir
