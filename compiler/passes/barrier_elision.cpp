// A new object is young until the next safepoint, and the collector need not hear of stores into young ones.

#include <algorithm>

#include "compiler/compilation.h"
#include "compiler/passes/passes.h"

namespace demi::ir {

void elideBarriers(Compilation& compilation) {
  const Graph& graph = compilation.graph;
  // By block: the object that was allocated last, unless there has been a safepoint since.
  std::vector<const Node*> youngAtEnd(graph.blocks.size());
  for (const Block* block : graph.blocks) {
    const Node* young = block->dominator != nullptr ? youngAtEnd[block->dominator->index] : nullptr;
    const auto bringsIt = [&](const Block* predecessor) { return youngAtEnd[predecessor->index] == young; };
    if (!std::ranges::all_of(block->predecessors, bringsIt)) young = nullptr;
    for (Node* node : block->nodes()) {
      if (node->has(kSafepoint)) young = node->info().payload == Payload::Class ? node : nullptr;
      if (node->op == Op::Store && node->input(0) == young && node->access.type == JavaType::Reference)
        node->access.skipsBarrier = true;
    }
    youngAtEnd[block->index] = young;
  }
}

}  // namespace demi::ir
