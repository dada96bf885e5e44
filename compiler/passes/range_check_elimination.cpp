// In a counted loop, an index that is a linear function of the counter is in bounds throughout if it is at
// both ends. Those two checks are made once, ahead of the loop, in 64 bits so that they cannot overflow. The
// same goes for the comparisons with which Java code checks an index itself, as String.charAt does, and
// as a memory segment does with a long.

#include <algorithm>

#include "compiler/passes/folding.h"
#include "compiler/passes/linear_values.h"
#include "compiler/passes/passes.h"

namespace demi::ir {
namespace {

class RangeCheckEliminator {
 public:
  RangeCheckEliminator(LoopEntry& entry, const CountedLoop& counted)
      : entry_(entry), graph_(entry.graph), counted_(counted), linear_(entry, counted) {}

  void run() {
    if (counted_.cannotOverflow()) boundCounter();
    for (Block* block : entry_.blocks()) {
      isAheadOfTest_ = !counted_.body->dominates(*block);
      if (block->isCold || (isAheadOfTest_ && !linear_.hasUnitStep())) continue;
      for (Node* node : block->nodes()) {
        if (node->op != Op::Guard || node->trap.action != DeoptAction::Invalidate || !tryToCheckAhead(*node))
          continue;
        graph_.replace(node, graph_.intConstant(std::to_underlying(Proof::FromPosition)));
      }
    }
  }

 private:
  void boundCounter() {
    if (counted_.offset != 0) return;
    const IntRange start = entry_.initialValue(*counted_.phi)->range;
    IntRange& range = counted_.phi->range;
    const auto clamped = [](int64_t value) {
      return static_cast<int32_t>(std::clamp<int64_t>(value, INT32_MIN, INT32_MAX));
    };
    const int64_t slack = counted_.distanceToLast();
    if (counted_.countsUp()) {
      range = {
          .min = start.min,
          .max = std::max(start.max, clamped(slack + counted_.limit->range.max + counted_.step->range.max))};
    } else {
      range = {
          .min = std::min(start.min, clamped(slack + counted_.limit->range.min + counted_.step->range.min)),
          .max = start.max};
    }
  }

  bool tryToCheckAhead(const Node& guard) {
    Test test = Test::of(guard);
    if (entry_.isInvariant(unrefined(test.a))) test = test.reversed();
    Node* index = test.a;
    Node* bound = unrefined(test.b);
    if (test.condition < ConditionCode::Less || test.condition > ConditionCode::Below ||
        !isInteger(index->type) || !entry_.isInvariant(bound))
      return false;
    const int64_t slope = linear_.slopeOf(index).value_or(0);
    // A signed comparison may well be meant to fail some day. It traps for a reason of its own, so that the
    // loop's true range checks can still be moved out when it is compiled again.
    const bool isSureCheck =
        test.condition == ConditionCode::Below && !isAheadOfTest_ && entry_.isOnEveryIteration(*guard.block);
    const DeoptReason reason = isSureCheck ? DeoptReason::LoopRange : DeoptReason::LoopBranch;
    if (slope == 0 || !entry_.mayGuess(reason)) return false;
    if (!isSteady_) {
      if (!counted_.ensureNoOverflow(entry_)) return false;
      isSteady_ = true;
      boundCounter();
    }
    Node* first = counted_.first(entry_);
    Node* last = counted_.last(entry_);
    if (isAheadOfTest_) {
      // A check that comes before the loop's test also sees the value that ends the loop, one step further.
      last = entry_.binary(Op::Add, last, entry_.widen(counted_.step));
      const ConditionCode isInOrder =
          counted_.countsUp() ? ConditionCode::LessEqual : ConditionCode::GreaterEqual;
      if (!entry_.ensure({.condition = isInOrder, .a = first, .b = last}, reason)) return false;
    }
    Node* lowest = linear_.valueWhen(index, first);
    Node* highest = linear_.valueWhen(index, last);
    if ((slope > 0) != counted_.countsUp()) std::swap(lowest, highest);
    if (index->type == Type::Long) {
      // With one end this near to zero, the index cannot wrap round on its way to the other.
      constexpr int64_t kNear = int64_t{1} << 62;
      const bool hasLowerBound =
          test.condition == ConditionCode::Greater || test.condition == ConditionCode::GreaterEqual;
      return test.condition != ConditionCode::Below &&
             linear_.ensureWidenedIntsFit(index, first, last, reason) &&
             entry_.ensureWithin(linear_.valueWhen(index, first), -kNear, kNear, reason) &&
             entry_.ensure({.condition = test.condition, .a = hasLowerBound ? lowest : highest, .b = bound},
                           reason);
    }
    const auto ensure = [&](Node* value, ConditionCode condition, Node* limit) {
      return (condition == ConditionCode::Less && isAlwaysLess(value, limit)) ||
             entry_.ensure({.condition = condition, .a = value, .b = entry_.widen(limit)}, reason);
    };
    if (test.condition == ConditionCode::Greater || test.condition == ConditionCode::GreaterEqual)
      return ensure(lowest, test.condition, bound) &&
             ensure(highest, ConditionCode::LessEqual, graph_.intConstant(INT32_MAX));
    const bool isUnsigned = test.condition == ConditionCode::Below;
    return ensure(lowest, ConditionCode::GreaterEqual, graph_.intConstant(isUnsigned ? 0 : INT32_MIN)) &&
           ensure(highest, isUnsigned ? ConditionCode::Less : test.condition, bound);
  }

  // The usual case, of a loop that runs up to the very length.
  static bool isAlwaysLess(const Node* highest, Node* length) {
    return highest->op == Op::Add && highest->input(1)->isConstant() && highest->input(1)->bits < 0 &&
           highest->input(0)->op == Op::Convert && unrefined(highest->input(0)->input(0)) == length;
  }

  LoopEntry& entry_;
  Graph& graph_;
  const CountedLoop& counted_;
  const LinearValues linear_;
  bool isAheadOfTest_ = false;  // of the block at hand, as in a do-while loop
  bool isSteady_ = false;       // the counter is known not to wrap round
};

}  // namespace

void eliminateRangeChecks(Compilation& compilation) {
  Graph& graph = compilation.graph;

  // Outer loops first, since their counters' ranges help with the inner ones.
  for (Loop* loop : graph.loops) {
    std::optional entry = LoopEntry::of(compilation, *loop);
    if (const std::optional counted = entry ? CountedLoop::of(*entry) : std::nullopt)
      RangeCheckEliminator(*entry, *counted).run();
  }
  simplify(compilation);
}

}  // namespace demi::ir
