// Moves ahead of a loop whatever gives the same result in every iteration. A guard may move too, since
// failing early only means that the interpreter starts earlier; and what relied on the guard can then follow
// it.

#include <algorithm>

#include "compiler/ir/analysis.h"
#include "compiler/passes/loop_entry.h"
#include "compiler/passes/memory_effects.h"
#include "compiler/passes/passes.h"
#include "core/model/class.h"

namespace demi::ir {
namespace {

// Of the loop's iterations. What runs less often is not worth a register.
constexpr float kLeastHoistedShare = 0.02F;

// A table of methods may be shorter in a class that has not yet been checked.
bool isSafeAnywhere(const Node& load) {
  const Node& base = *load.input(0);
  if (base.type == Type::Reference || base.op == Op::CurrentThread) return true;
  return base.op == Op::ClassWithId && std::cmp_less(load.access.offset, sizeof(Class));
}

bool isMovable(const Node& node, const LoopWrites& writes) {
  if (node.op == Op::Refine) return node.inputs.size() == 2;
  if (node.op != Op::Load) return node.has(kPure);
  return node.access.order == MemoryOrder::Plain && !writes.mayChange(node.access) && isSafeAnywhere(node);
}

bool tryToHoistGuard(LoopEntry& entry, Node* guard) {
  const bool isAlwaysMade = entry.isOnEveryIteration(*guard->block);
  // A branch before it may be just what keeps another check from failing.
  if (guard->trap.action != DeoptAction::Invalidate ||
      (!isAlwaysMade && guard->trap.reason != DeoptReason::NullCheck))
    return false;
  const DeoptReason reason = isAlwaysMade ? DeoptReason::LoopInvariant : DeoptReason::LoopBranch;
  if (!entry.mayGuess(reason)) return false;
  entry.hoistGuard(guard, reason);
  return true;
}

bool hoistFrom(LoopEntry& entry) {
  const LoopWrites writes(entry.graph, entry.loop);
  bool hasChanged = false;
  for (Block* block : entry.blocks()) {
    if (block->loop != &entry.loop || block->frequency < entry.loop.header->frequency * kLeastHoistedShare)
      continue;
    for (Node* node : block->nodes()) {
      if (!std::ranges::all_of(node->inputs, [&](const Node* input) { return entry.isInvariant(input); }))
        continue;
      if (node->op == Op::Guard) {
        hasChanged |= tryToHoistGuard(entry, node);
      } else if (isMovable(*node, writes)) {
        entry.hoist(node);
        hasChanged = true;
      }
    }
  }
  return hasChanged;
}

}  // namespace

void hoistInvariants(Compilation& compilation) {
  Graph& graph = compilation.graph;
  estimateFrequencies(graph);
  bool hasChanged = false;
  for (size_t i = graph.loops.size(); i-- > 0;) {
    if (std::optional entry = LoopEntry::of(compilation, *graph.loops[i])) hasChanged |= hoistFrom(*entry);
  }
  if (hasChanged) simplify(compilation);
}

}  // namespace demi::ir
