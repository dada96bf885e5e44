// Where paths merge only to test the merged value, as after an inlined predicate, a path that brings a
// constant goes straight to where the test would send it.

#include "compiler/compilation.h"
#include "compiler/ir/analysis.h"
#include "compiler/ir/state_walker.h"
#include "compiler/passes/conditions.h"
#include "compiler/passes/passes.h"

namespace demi::ir {
namespace {

bool onlyTestsItsPhi(const Block& block) {
  const Node& branch = *block.first;
  return branch.op == Op::Branch && block.phis.size() == 1 && branch.input(0) == block.phis[0] &&
         branch.input(1)->isConstant() && !block.isLoopHeader();
}

// By id. The graph has no virtual objects yet.
std::vector<uint32_t> countUses(Graph& graph) {
  std::vector<uint32_t> uses(graph.nodeCount());
  const StateWalker states(graph);
  const auto count = [&](std::span<Node* const> values) {
    for (const Node* value : values) {
      if (value != nullptr) ++uses[value->id];
    }
  };
  const auto countState = [&](const FrameState& state) { count(state.values); };
  for (const Block* block : graph.blocks) {
    states.walk(block->entryState, countState);
    for (const Node* phi : block->phis) count(phi->inputs);
    for (const Node* node : block->nodes()) {
      count(node->inputs);
      states.walk(node->state, countState);
    }
  }
  return uses;
}

bool threadThrough(Graph& graph, Block& block) {
  std::array<Block*, 2> targets{};
  for (uint32_t i = block.predecessors.size(); i-- > 0;) {
    const Test test{
        .condition = block.last->condition, .a = block.phis[0]->input(i), .b = block.last->input(1)};
    const std::optional outcome = outcomeOf(test, possibleOrderings(test));
    if (!outcome) continue;
    const uint32_t way = *outcome ? 0 : 1;
    if (targets[way] == nullptr) {
      targets[way] = block.successors[way];
      graph.splitEdge(&block, targets[way]);
    }
    Block* predecessor = block.predecessors[i];
    Graph::removeEdge(predecessor, &block);
    graph.addEdge(predecessor, targets[way]);
  }
  return targets[0] != nullptr || targets[1] != nullptr;
}

}  // namespace

void threadJumps(Compilation& compilation) {
  Graph& graph = compilation.graph;
  std::vector<Block*> candidates;
  for (Block* block : graph.blocks) {
    if (onlyTestsItsPhi(*block)) candidates.push_back(block);
  }
  if (candidates.empty()) return;
  const std::vector uses = countUses(graph);
  bool hasChanged = false;
  for (Block* block : candidates) {
    if (uses[block->phis[0]->id] == 1 && block->predecessors.size() > 1)
      hasChanged |= threadThrough(graph, *block);
  }
  if (!hasChanged) return;
  analyzeControlFlow(graph);
  simplify(compilation);
}

}  // namespace demi::ir
