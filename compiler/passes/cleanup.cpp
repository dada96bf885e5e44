// The small passes that every level runs.

#include "compiler/compilation.h"
#include "compiler/ir/analysis.h"
#include "compiler/ir/state_walker.h"
#include "compiler/passes/passes.h"

namespace demi::ir {
namespace {

Node* soleValueOf(Node* phi) {
  Node* sole = nullptr;
  for (Node* input : phi->inputs) {
    Node* value = current(input);
    if (value == phi || value == sole) continue;
    if (sole != nullptr) return nullptr;
    sole = value;
  }
  return sole;
}

// A program may count on running out of memory for a large array that it never looks at.
bool mayExhaustMemory(const Node& node) {
  constexpr int32_t kSmallArray = 1024;
  return node.op == Op::NewArray && !node.input(0)->range.isWithin(0, kSmallArray);
}

std::vector<bool> findLiveNodes(Graph& graph) {
  std::vector<bool> isLive(graph.nodeCount());
  std::vector<const Node*> pending;
  const StateWalker states(graph);
  const auto mark = [&](const Node* node) {
    if (node == nullptr || isLive[node->id]) return;
    isLive[node->id] = true;
    pending.push_back(node);
  };
  const auto markState = [&](const FrameState& state) {
    for (const Node* value : state.values) mark(value);
  };
  for (const Block* block : graph.blocks) {
    states.walk(block->entryState, markState);
    for (const Node* node : block->nodes()) {
      if (node->isNeeded() || mayExhaustMemory(*node)) mark(node);
    }
  }
  while (!pending.empty()) {
    const Node* node = pending.back();
    pending.pop_back();
    for (const Node* input : node->inputs) mark(input);
    states.walk(node->state, markState);
  }
  return isLive;
}

void absorbSuccessor(Graph& graph, Block& block) {
  Block& next = *block.successors[0];
  block.remove(block.last);
  for (Node* phi : next.phis) graph.replace(phi, phi->input(0));
  for (Node* node : next.nodes()) block.append(node);
  Graph::moveSuccessors(next, block);
  next = Block{.id = next.id};
}

}  // namespace

void removeTrivialPhis(Graph& graph) {
  for (bool changed = true; std::exchange(changed, false);) {
    for (const Block* block : graph.blocks) {
      for (Node* phi : block->phis) {
        Node* value = phi->replacement == nullptr ? soleValueOf(phi) : nullptr;
        if (value == nullptr) continue;
        graph.replace(phi, value);
        changed = true;
      }
    }
  }
  graph.applyReplacements();
}

void removeDeadCode(Compilation& compilation) {
  const std::vector<bool> isLive = findLiveNodes(compilation.graph);
  for (Block* block : compilation.graph.blocks) {
    for (uint32_t i = block->phis.size(); i-- > 0;) {
      if (!isLive[block->phis[i]->id]) block->phis.removeAt(i);
    }
    for (Node* node : block->nodes()) {
      if (!isLive[node->id]) block->remove(node);
    }
  }
}

void mergeBlocks(Compilation& compilation) {
  Graph& graph = compilation.graph;
  for (Block* block : graph.blocks) {
    while (block->successors.size() == 1 && block->successors[0]->predecessors.size() == 1) {
      absorbSuccessor(graph, *block);
    }
  }
  analyzeControlFlow(graph);
  graph.applyReplacements();
  estimateFrequencies(graph);
}

// Nothing moves after this, so neither proofs nor the states of loop headers are of any more use.
void dropRefinements(Compilation& compilation) {
  Graph& graph = compilation.graph;
  for (Block* block : graph.blocks) {
    block->entryState = nullptr;
    for (Node* node : block->nodes()) {
      if (node->op == Op::Refine) graph.replace(node, node->input(0));
    }
  }
  removeTrivialPhis(graph);
}

}  // namespace demi::ir
