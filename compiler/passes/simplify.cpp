// Folds and numbers every value, and settles the guards and branches whose outcome is known by now. The
// frontend does the same as it goes; this finds what the other passes, and the removal of phis, have exposed.

#include <algorithm>

#include "compiler/compilation.h"
#include "compiler/ir/analysis.h"
#include "compiler/ir/facts.h"
#include "compiler/passes/folding.h"
#include "compiler/passes/passes.h"
#include "compiler/passes/value_table.h"

namespace demi::ir {
namespace {

class Simplifier {
 public:
  explicit Simplifier(Compilation& compilation)
      : compilation_(compilation), graph_(compilation.graph), values_(graph_) {}

  // Returns whether control flow changed.
  bool run() {
    for (Block* block : graph_.blocks) visit(*block);
    graph_.applyReplacements();
    for (const Cut& cut : cuts_) apply(cut);
    if (!cuts_.empty()) analyzeControlFlow(graph_);
    return !cuts_.empty();
  }

 private:
  // Edges go only after the walk, which therefore never sees a block without its dominators.
  struct Cut {
    Node* node;
    Block* survivor;  // nullptr if `node` is a guard that always fails
  };

  void visit(Block& block) {
    for (Node* phi : block.phis) inferFromInputs(*phi);
    for (Node* node : block.nodes()) {
      for (Node*& input : node->inputs) input = current(input);
      if (node->op == Op::Guard) {
        if (!visitGuard(node)) return;
      } else if (node->op == Op::Branch) {
        visitBranch(node);
      } else if (node->op == Op::Switch) {
        visitSwitch(node);
      } else {
        Node* value = fold(compilation_, node);
        if (value == node) value = values_.findOrAdd(node, block);
        if (value != node) graph_.replace(node, value);
      }
    }
  }

  static Test canonicalize(Node& node) {
    Test test = canonical(Test::of(node));
    test.a = current(test.a);
    test.b = current(test.b);
    test.storeIn(node);
    return test;
  }

  // Returns whether control can get past it.
  bool visitGuard(Node* guard) {
    const Test test = canonicalize(*guard);
    const ValueTable::Verdict verdict = values_.decide(test, *guard->block);
    if (!verdict.outcome) {
      values_.learn(test, *guard->block, guard);
    } else if (*verdict.outcome) {
      const Proof proof = verdict.isSelfEvident ? Proof::FromValues : Proof::FromPosition;
      graph_.replace(
          guard, verdict.guard != nullptr ? verdict.guard : graph_.intConstant(std::to_underlying(proof)));
    } else {
      cuts_.push_back({.node = guard, .survivor = nullptr});
    }
    return verdict.outcome != false;
  }

  void visitBranch(Node* branch) {
    const Test test = canonicalize(*branch);
    const List<Block*>& successors = branch->block->successors;
    if (const std::optional outcome = values_.decide(test, *branch->block).outcome) {
      cuts_.push_back({.node = branch, .survivor = successors[*outcome ? 0 : 1]});
      return;
    }
    values_.learn(test, *successors[0]);
    values_.learn(!test, *successors[1]);
  }

  void visitSwitch(Node* node) {
    if (!node->input(0)->isConstant()) return;
    const auto match = std::ranges::find(node->cases, node->input(0)->bits, &SwitchArm::key);
    cuts_.push_back({.node = node,
                     .survivor = node->block->successors[match != node->cases.end() ? match->successor : 0]});
  }

  static void apply(const Cut& cut) {
    Block* block = cut.node->block;
    while (block->last != cut.node) block->remove(block->last);
    for (uint32_t i = block->successors.size(); i-- > 0;) {
      if (block->successors[i] != cut.survivor) Graph::removeEdge(block, block->successors[i]);
    }
    cut.node->op = cut.survivor != nullptr ? Op::Jump : Op::Deoptimize;
    cut.node->inputs.truncate(0);
  }

  Compilation& compilation_;
  Graph& graph_;
  ValueTable values_;
  std::vector<Cut> cuts_;
};

}  // namespace

void simplify(Compilation& compilation) {
  constexpr int kMostRounds = 4;
  for (int round = 0; round < kMostRounds; ++round) {
    removeTrivialPhis(compilation.graph);
    if (!Simplifier(compilation).run()) break;
  }
}

}  // namespace demi::ir
