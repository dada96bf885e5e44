// Where paths merge only to test the merged value, as after an inlined predicate or the site of a pattern
// switch, a path that brings a constant goes straight to where the test would send it.

#include <algorithm>

#include "compiler/compilation.h"
#include "compiler/ir/analysis.h"
#include "compiler/ir/state_walker.h"
#include "compiler/passes/conditions.h"
#include "compiler/passes/passes.h"

namespace demi::ir {
namespace {

bool onlyTestsItsPhi(const Block& block) {
  const Node& test = *block.first;
  const bool isAgainstConstants =
      test.op == Op::Switch || (test.op == Op::Branch && test.input(1)->isConstant());
  return isAgainstConstants && block.phis.size() == 1 && test.input(0) == block.phis[0] &&
         !block.isLoopHeader();
}

// The position of the successor that `test` would choose for `value`, if that is known.
std::optional<uint32_t> wayFor(const Node& test, Node* value) {
  if (test.op == Op::Switch) {
    if (!value->isConstant()) return std::nullopt;
    const auto match = std::ranges::find(test.cases, value->bits, &SwitchArm::key);
    return match != test.cases.end() ? match->successor : 0;
  }
  const Test comparison{.condition = test.condition, .a = value, .b = test.input(1)};
  const std::optional outcome = outcomeOf(comparison, possibleOrderings(comparison));
  if (!outcome) return std::nullopt;
  return *outcome ? 0 : 1;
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
  std::vector<Block*> targets(block.successors.size());
  bool hasChanged = false;
  for (uint32_t i = block.predecessors.size(); i-- > 0;) {
    const std::optional way = wayFor(*block.last, block.phis[0]->input(i));
    if (!way) continue;
    Block*& target = targets[*way];
    if (target == nullptr) {
      target = block.successors[*way];
      graph.splitEdge(&block, target);
    }
    Block* predecessor = block.predecessors[i];
    Graph::removeEdge(predecessor, &block);
    graph.addEdge(predecessor, target);
    hasChanged = true;
  }
  return hasChanged;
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
