// In a counted loop, an index that is a linear function of the counter is in bounds throughout if it is at
// both ends. Those two checks are made once, ahead of the loop, in 64 bits so that they cannot overflow.

#include <algorithm>

#include "compiler/passes/folding.h"
#include "compiler/passes/loop_entry.h"
#include "compiler/passes/passes.h"

namespace demi::ir {
namespace {

class RangeCheckEliminator {
 public:
  RangeCheckEliminator(LoopEntry& entry, const CountedLoop& counted)
      : entry_(entry), graph_(entry.graph), counted_(counted) {}

  void run() {
    if (counted_.cannotOverflow()) boundCounter();
    for (Block* block : entry_.blocks()) {
      if (block->isCold || !counted_.body->dominates(*block)) continue;
      for (Node* node : block->nodes()) {
        if (node->op != Op::Guard || node->trap.action != DeoptAction::Invalidate || !tryToCheckAhead(*node))
          continue;
        graph_.replace(node, graph_.intConstant(std::to_underlying(Proof::FromPosition)));
      }
    }
  }

 private:
  static constexpr int kDeepestIndex = 4;
  static constexpr int64_t kLargestScale = 1 << 16;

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

  // How much `value` grows when the counter grows by one, if it is linear in it.
  std::optional<int64_t> slopeOf(Node* value, int depth = 0) const {
    value = unrefined(value);
    if (value == counted_.phi) return 1;
    if (entry_.isInvariant(value)) return 0;
    const bool isSum = value->op == Op::Add || value->op == Op::Subtract;
    const bool isScaled = (value->op == Op::Multiply || value->op == Op::ShiftLeft) &&
                          value->input(1)->isConstant() && unrefined(value->input(0)) == counted_.phi;
    if (isScaled) {
      const int64_t scale =
          value->op == Op::Multiply ? value->input(1)->bits : int64_t{1} << (value->input(1)->bits & 31);
      return std::abs(scale) <= kLargestScale ? std::optional(scale) : std::nullopt;
    }
    if (!isSum || depth == kDeepestIndex) return std::nullopt;
    const std::optional a = slopeOf(value->input(0), depth + 1);
    const std::optional b = slopeOf(value->input(1), depth + 1);
    if (!a || !b) return std::nullopt;
    return value->op == Op::Add ? *a + *b : *a - *b;
  }

  Node* valueWhen(Node* value, Node* counter) const {
    value = unrefined(value);
    if (value == counted_.phi)
      return entry_.binary(Op::Subtract, counter, graph_.longConstant(counted_.offset));
    if (entry_.isInvariant(value)) return entry_.widen(value);
    Node* operand = value->op == Op::ShiftLeft ? value->input(1) : valueWhen(value->input(1), counter);
    return entry_.binary(value->op, valueWhen(value->input(0), counter), operand);
  }

  bool tryToCheckAhead(const Node& guard) {
    Node* index = guard.input(0);
    Node* length = unrefined(guard.input(1));
    if (guard.condition != Condition::Below || index->type != Type::Int || !entry_.isInvariant(length))
      return false;
    const int64_t slope = slopeOf(index).value_or(0);
    const DeoptReason reason =
        entry_.isOnEveryIteration(*guard.block) ? DeoptReason::LoopRange : DeoptReason::LoopBranch;
    if (slope == 0 || !entry_.mayGuess(reason)) return false;
    if (!isSteady_) {
      if (!counted_.ensureNoOverflow(entry_)) return false;
      isSteady_ = true;
      boundCounter();
    }
    Node* lowest = valueWhen(index, counted_.first(entry_));
    Node* highest = valueWhen(index, counted_.last(entry_));
    if ((slope > 0) != counted_.countsUp()) std::swap(lowest, highest);
    return entry_.ensure({.condition = Condition::GreaterEqual, .a = lowest, .b = graph_.longConstant(0)},
                         reason) &&
           (isAlwaysLess(highest, length) ||
            entry_.ensure({.condition = Condition::Less, .a = highest, .b = entry_.widen(length)}, reason));
  }

  // The usual case, of a loop that runs up to the very length.
  static bool isAlwaysLess(const Node* highest, Node* length) {
    return highest->op == Op::Add && highest->input(1)->isConstant() && highest->input(1)->bits < 0 &&
           highest->input(0)->op == Op::Convert && unrefined(highest->input(0)->input(0)) == length;
  }

  LoopEntry& entry_;
  Graph& graph_;
  const CountedLoop& counted_;
  bool isSteady_ = false;  // the counter is known not to wrap round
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
