// Only a loop with an Int counter is counted, but code that walks over raw memory counts in longs. Such a
// loop gets a second counter, an Int that runs from zero to the number of iterations, and tests that one
// instead. The Long stays, as its companion.

#include <algorithm>

#include "compiler/passes/loop_entry.h"
#include "compiler/passes/passes.h"

namespace demi::ir {
namespace {

constexpr int64_t kLargestTripStep = 1 << 16;
// With both ends this near to zero, nothing below can overflow.
constexpr int64_t kFurthestEnd = int64_t{1} << 61;

bool touchesRawData(const Block* block) {
  for (const Node* node : block->nodes()) {
    if ((node->op == Op::Load || node->op == Op::Store) && node->access.alias == Alias::RawData) return true;
  }
  return false;
}

// How often `stays` will hold, as an Int that is negative or zero for never. nullptr if that cannot be known.
Node* tripCountOf(LoopEntry& entry, Test stays) {
  if (stays.a->type != Type::Long || stays.condition < ConditionCode::Less ||
      stays.condition >= ConditionCode::Below)
    return nullptr;
  if (entry.isInvariant(unrefined(stays.a))) stays = stays.reversed();
  const Node& phi = *unrefined(stays.a);
  Node* limit = unrefined(stays.b);
  const Node* step = phi.op == Op::Phi && phi.block == entry.loop.header ? entry.stepOf(phi) : nullptr;
  if (step == nullptr || !step->isConstant() || !entry.isInvariant(limit)) return nullptr;
  const bool countsUp = stays.condition == ConditionCode::Less || stays.condition == ConditionCode::LessEqual;
  const bool isStrict = stays.condition == ConditionCode::Less || stays.condition == ConditionCode::Greater;
  if (step->bits < -kLargestTripStep || step->bits > kLargestTripStep) return nullptr;
  const int64_t stride = countsUp ? step->bits : -step->bits;
  Node* start = entry.initialValue(phi);
  constexpr DeoptReason kReason = DeoptReason::LoopRange;
  if (stride <= 0 || !entry.ensureWithin(start, -kFurthestEnd, kFurthestEnd, kReason) ||
      !entry.ensureWithin(limit, -kFurthestEnd, kFurthestEnd, kReason))
    return nullptr;
  Node* distance =
      countsUp ? entry.binary(Op::Subtract, limit, start) : entry.binary(Op::Subtract, start, limit);
  Node* padded = entry.binary(Op::Add, distance, entry.graph.longConstant(isStrict ? stride - 1 : stride));
  Node* trips = entry.binary(Op::Divide, padded, entry.graph.longConstant(stride));
  return entry.ensureWithin(trips, INT32_MIN, INT32_MAX, kReason) ? entry.add(Op::Convert, Type::Int, {trips})
                                                                  : nullptr;
}

Node* addTripCounter(const LoopEntry& entry) {
  Graph& graph = entry.graph;
  Node* counter = graph.newPhi(entry.loop.header, Type::Int);
  counter->range.min = 0;
  for (Block* from : entry.loop.header->predecessors) {
    Node* value = graph.intConstant(0);
    if (from != &entry.preheader) {
      value = graph.newNode(Op::Add, Type::Int, {counter, graph.intConstant(1)});
      from->insertBefore(from->last, value);
    }
    counter->inputs.add(graph.arena, value);
  }
  return counter;
}

bool tryToCountTrips(LoopEntry& entry, Block& block) {
  Node& branch = *block.last;
  if (block.loop != &entry.loop || branch.op != Op::Branch || !entry.isOnEveryIteration(block)) return false;
  const bool staysIfTrue = entry.loop.contains(*block.successors[0]);
  if (staysIfTrue == entry.loop.contains(*block.successors[1])) return false;
  Node* trips = tripCountOf(entry, staysIfTrue ? Test::of(branch) : !Test::of(branch));
  if (trips == nullptr) return false;
  const Test stays{.condition = ConditionCode::Less, .a = addTripCounter(entry), .b = trips};
  (staysIfTrue ? stays : !stays).storeIn(branch);
  return true;
}

}  // namespace

void countTrips(Compilation& compilation) {
  bool hasChanged = false;
  for (Loop* loop : compilation.graph.loops) {
    std::optional entry = LoopEntry::of(compilation, *loop);
    if (!entry || !loop->isInnermost || CountedLoop::of(*entry) ||
        std::ranges::none_of(entry->blocks(), touchesRawData))
      continue;
    hasChanged |=
        std::ranges::any_of(entry->blocks(), [&](Block* block) { return tryToCountTrips(*entry, *block); });
  }
  if (hasChanged) simplify(compilation);
}

}  // namespace demi::ir
