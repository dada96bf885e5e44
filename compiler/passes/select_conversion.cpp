// Turns a branch that only chooses between cheap values into conditional moves, unless the profile says that
// the processor will predict it.

#include <algorithm>

#include "compiler/compilation.h"
#include "compiler/passes/passes.h"

namespace demi::ir {
namespace {

constexpr float kPredictable = 0.1F;
constexpr uint32_t kMostSpeculatedNodes = 4;
constexpr uint32_t kMostSelects = 3;

bool isCheap(const Node& node) {
  constexpr std::array kSlow{Op::Divide, Op::Remainder, Op::MultiplyHigh};
  return node.op >= Op::Add && node.op <= Op::Select && isInteger(node.type) &&
         !isFloating(node.input(0)->type) && std::ranges::find(kSlow, node.op) == kSlow.end();
}

// More than the limit, if the arm does anything else.
uint32_t costOf(const Block& arm) {
  uint32_t cost = 0;
  for (const Node* node : arm.nodes()) {
    if (node->op != Op::Jump) cost += isCheap(*node) ? 1 : kMostSpeculatedNodes + 1;
    if (cost > kMostSpeculatedNodes) break;
  }
  return cost;
}

bool tryToConvert(Graph& graph, Block& block) {
  Node* branch = block.last;
  Block* ifTrue = block.successors[0];
  Block* ifFalse = block.successors[1];
  const uint32_t cost = costOf(*ifTrue) + costOf(*ifFalse);
  if (cost > kMostSpeculatedNodes || ifTrue->successors[0] != ifFalse->successors[0]) return false;
  Block& merge = *ifTrue->successors[0];
  const uint32_t trueIndex = merge.predecessors.indexOf(ifTrue);
  const uint32_t falseIndex = merge.predecessors.indexOf(ifFalse);

  std::vector<Node*> phis;
  bool makesFlags = cost == 0;
  for (Node* phi : merge.phis) {
    const Node* a = phi->input(trueIndex);
    const Node* b = phi->input(falseIndex);
    if (a == b) continue;
    if (isFloating(phi->type)) return false;
    makesFlags &= a->isConstant() && b->isConstant() && a->range.isWithin(0, 1) && b->range.isWithin(0, 1);
    phis.push_back(phi);
  }
  const bool isPredictable = std::min(ifTrue->probability, ifFalse->probability) < kPredictable;
  if (phis.size() > kMostSelects || (isPredictable && !makesFlags)) return false;

  for (Block* arm : {ifTrue, ifFalse}) {
    while (arm->first != arm->last) {
      Node* node = arm->first;
      arm->remove(node);
      block.insertBefore(branch, node);
    }
  }
  for (Node* phi : phis) {
    Node* select =
        graph.newNode(Op::Select, phi->type,
                      {branch->input(0), branch->input(1), phi->input(trueIndex), phi->input(falseIndex)});
    select->condition = branch->condition;
    block.insertBefore(branch, select);
    phi->inputs[trueIndex] = select;
  }
  Graph::removeEdge(ifFalse, &merge);
  Graph::removeEdge(&block, ifFalse);
  branch->op = Op::Jump;
  branch->inputs.truncate(0);
  return true;
}

}  // namespace

void makeSelects(Compilation& compilation) {
  // The second round takes the outer one of two nested choices.
  constexpr int kMostRounds = 2;
  for (int round = 0; round < kMostRounds; ++round) {
    bool hasChanged = false;
    for (Block* block : compilation.graph.blocks) {
      if (block->last->op == Op::Branch) hasChanged |= tryToConvert(compilation.graph, *block);
    }
    if (!hasChanged) return;
    mergeBlocks(compilation);
    simplify(compilation);
  }
}

}  // namespace demi::ir
