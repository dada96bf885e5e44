// A check that an address is aligned looks only at its low bits. If those are the same in every iteration, as
// when the address grows by a multiple of the alignment, it is made once, ahead of the loop.

#include "compiler/passes/folding.h"
#include "compiler/passes/loop_entry.h"
#include "compiler/passes/passes.h"

namespace demi::ir {
namespace {

// Finds invariant values that agree with those of a loop in the bits of a mask, which are the lowest ones.
class LowBits {
 public:
  LowBits(const LoopEntry& entry, int64_t mask) : entry_(entry), mask_(mask) {}

  // nullptr if the bits may change.
  Node* of(Node* value, int depth = 0) const {
    constexpr int kDeepest = 8;
    value = unrefined(value);
    if (entry_.isInvariant(value)) return value;
    if (depth == kDeepest) return nullptr;
    switch (value->op) {
      case Op::Phi: {
        const Node* step = value->block == entry_.loop.header ? entry_.stepOf(*value) : nullptr;
        return step != nullptr && isMultiple(*step) ? entry_.initialValue(*value) : nullptr;
      }
      case Op::Convert: {
        Node* input = isInteger(value->input(0)->type) ? of(value->input(0), depth + 1) : nullptr;
        return input != nullptr ? entry_.add(Op::Convert, value->type, {input}) : nullptr;
      }
      case Op::Multiply:
      case Op::ShiftLeft:
        if (clearsThem(*value)) return entry_.graph.constant(value->type, 0);
        if (!value->input(1)->isConstant()) return nullptr;
        [[fallthrough]];
      case Op::Add:
      case Op::Subtract:
      case Op::Or: {
        Node* a = of(value->input(0), depth + 1);
        Node* b = a != nullptr ? of(value->input(1), depth + 1) : nullptr;
        return b != nullptr ? entry_.binary(value->op, a, b) : nullptr;
      }
      default: return nullptr;
    }
  }

 private:
  bool isMultiple(const Node& value) const { return value.isConstant() && (value.bits & mask_) == 0; }

  bool clearsThem(const Node& product) const {
    const Node& operand = *product.input(1);
    if (product.op == Op::Multiply) return isMultiple(operand);
    return operand.isConstant() && operand.bits >= 0 && operand.bits < 32 && (mask_ >> operand.bits) == 0;
  }

  const LoopEntry& entry_;
  int64_t mask_;
};

bool tryToCheckAlignmentAhead(LoopEntry& entry, const Node& guard) {
  constexpr int64_t kLargestAlignment = 4096;
  if (guard.op != Op::Guard || guard.trap.action != DeoptAction::Invalidate ||
      guard.condition != ConditionCode::Equal)
    return false;
  const Node& masked = *unrefined(guard.input(0));
  if (masked.op != Op::And || masked.type != Type::Long || !guard.input(1)->isConstant(0)) return false;
  Node* mask = masked.input(1);
  if (!mask->isConstant() || mask->bits <= 0 || mask->bits >= kLargestAlignment ||
      (mask->bits & (mask->bits + 1)) != 0)
    return false;
  const DeoptReason reason =
      entry.isOnEveryIteration(*guard.block) ? DeoptReason::LoopInvariant : DeoptReason::LoopBranch;
  Node* bits = entry.mayGuess(reason) ? LowBits(entry, mask->bits).of(masked.input(0)) : nullptr;
  return bits != nullptr &&
         entry.ensure(
             {.condition = ConditionCode::Equal, .a = entry.binary(Op::And, bits, mask), .b = guard.input(1)},
             reason);
}

}  // namespace

void hoistAlignmentChecks(Compilation& compilation) {
  Graph& graph = compilation.graph;
  bool hasChanged = false;
  for (Loop* loop : graph.loops) {
    std::optional entry = LoopEntry::of(compilation, *loop);
    if (!entry) continue;
    for (const Block* block : entry->blocks()) {
      if (block->loop != loop || block->isCold) continue;
      for (Node* node : block->nodes()) {
        if (!tryToCheckAlignmentAhead(*entry, *node)) continue;
        graph.replace(node, graph.intConstant(std::to_underlying(Proof::FromPosition)));
        hasChanged = true;
      }
    }
  }
  if (hasChanged) simplify(compilation);
}

}  // namespace demi::ir
