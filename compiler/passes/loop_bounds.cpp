// A loop that steps by one until its counter *equals* a limit, as iterators do, becomes one that runs while
// the counter is short of it. Only that kind is counted. A guard ahead of it checks that it starts on the
// right side.

#include <algorithm>

#include "compiler/passes/loop_entry.h"
#include "compiler/passes/passes.h"

namespace demi::ir {
namespace {

// 1 or -1 if every iteration adds that to `value`, and otherwise 0.
int64_t unitStepOf(const LoopEntry& entry, const Node& value) {
  const Node* step = value.op == Op::Phi && value.block == entry.loop.header ? entry.stepOf(value) : nullptr;
  return step != nullptr && (step->isConstant(1) || step->isConstant(-1)) ? step->bits : 0;
}

bool tryToBound(LoopEntry& entry, Block& block) {
  Node& branch = *block.last;
  if (branch.op != Op::Branch || branch.condition > ConditionCode::NotEqual ||
      branch.input(0)->type != Type::Int)
    return false;
  const bool leavesIfTrue = branch.condition == ConditionCode::Equal;
  if (entry.loop.contains(*block.successors[leavesIfTrue ? 0 : 1]) || !entry.isOnEveryIteration(block))
    return false;
  Test test = Test::of(branch);
  if (entry.isInvariant(test.a)) test = test.reversed();
  const Node& counter = *unrefined(test.a);
  const int64_t step = unitStepOf(entry, counter);
  if (step == 0 || !entry.isInvariant(test.b)) return false;

  const ConditionCode notPast = step > 0 ? ConditionCode::LessEqual : ConditionCode::GreaterEqual;
  if (!entry.ensure({.condition = notPast, .a = entry.initialValue(counter), .b = test.b},
                    DeoptReason::LoopRange))
    return false;
  test.condition = step > 0 ? ConditionCode::Less : ConditionCode::Greater;
  (leavesIfTrue ? !test : test).storeIn(branch);
  return true;
}

}  // namespace

void boundLoops(Compilation& compilation) {
  bool hasChanged = false;
  for (Loop* loop : compilation.graph.loops) {
    std::optional entry = LoopEntry::of(compilation, *loop);
    // In a loop that is counted already, such a test is a search, which may well start past its goal.
    if (!entry || CountedLoop::of(*entry)) continue;
    hasChanged |= std::ranges::any_of(
        entry->blocks(), [&](Block* block) { return block->loop == loop && tryToBound(*entry, *block); });
  }
  if (hasChanged) simplify(compilation);
}

}  // namespace demi::ir
