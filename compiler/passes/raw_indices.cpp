// An access outside the heap comes with nothing but an address. If each iteration of a counted loop moves
// that on by one element, it becomes a fixed base and the counter as an index, as an array's access has. That
// takes no arithmetic in the loop, and is what the vectorizer looks for.

#include "compiler/passes/linear_values.h"
#include "compiler/passes/passes.h"

namespace demi::ir {
namespace {

bool tryToIndex(LoopEntry& entry, const CountedLoop& counted, Node& access) {
  if ((access.op != Op::Load && access.op != Op::Store) || access.access.alias != Alias::RawData)
    return false;
  Node* address = access.input(0);
  const LinearValues linear(entry, counted);
  const uint8_t shift = sizeShiftOf(access.access.type);
  if (address->type != Type::Long || linear.slopeOf(address) != 1 << shift) return false;
  constexpr DeoptReason kReason = DeoptReason::LoopBranch;
  if (counted.phi->range.min < 0) {
    const Test isNatural{.condition = ConditionCode::GreaterEqual,
                         .a = entry.initialValue(*counted.phi),
                         .b = entry.graph.intConstant(0)};
    if (!entry.ensure(isNatural, kReason)) return false;
    counted.phi->range.min = 0;
  }
  // Ahead of the loop's test, the counter may be one step further.
  Node* last = entry.binary(Op::Add, counted.last(entry),
                            entry.graph.longConstant(counted.body->dominates(*access.block) ? 0 : 1));
  if (!linear.ensureWidenedIntsFit(address, counted.first(entry), last, kReason)) return false;
  access.inputs[0] = linear.valueWhen(address, entry.graph.longConstant(0));
  access.inputs[1] = counted.phi;
  access.access.shift = shift;
  return true;
}

}  // namespace

void indexRawAccesses(Compilation& compilation) {
  bool hasChanged = false;
  for (Loop* loop : compilation.graph.loops) {
    std::optional entry = loop->isInnermost ? LoopEntry::of(compilation, *loop) : std::nullopt;
    const std::optional counted = entry ? CountedLoop::of(*entry) : std::nullopt;
    if (!counted || !counted->step->isConstant(1) || counted->offset != 0 || !counted->cannotOverflow())
      continue;
    for (const Block* block : entry->blocks()) {
      for (Node* node : block->nodes()) hasChanged |= tryToIndex(*entry, *counted, *node);
    }
  }
  if (hasChanged) simplify(compilation);
}

}  // namespace demi::ir
