#pragma once

#include <optional>

#include "compiler/passes/loop_entry.h"

namespace demi::ir {

// The Ints and Longs of a counted loop that grow in step with its counter.
class LinearValues {
 public:
  LinearValues(LoopEntry& entry, const CountedLoop& counted) : entry_(entry), counted_(counted) {}

  bool hasUnitStep() const { return counted_.step->isConstant(counted_.countsUp() ? 1 : -1); }
  // How much `value` grows when the counter grows by one, if it is linear in it. That is small enough for a
  // Long to move by less than 2^61 in the whole loop.
  std::optional<int64_t> slopeOf(Node* value, int depth = 0) const;

  // The rest are for a value that has a slope. `counter`, `first` and `last` are values of `phi + offset`, as
  // Longs.
  //
  // Computes it ahead of the loop, as a Long, in which no Int wraps round.
  Node* valueWhen(Node* value, Node* counter) const;
  // A Long that is made from an Int is linear only while that Int does not wrap round. This makes sure of it.
  bool ensureWidenedIntsFit(Node* value, Node* first, Node* last, DeoptReason reason) const;

 private:
  std::optional<int64_t> slopeOfCompanion(const Node& phi) const;
  Node* asLong(Node* value) const { return value->type == Type::Int ? entry_.widen(value) : value; }

  LoopEntry& entry_;
  const CountedLoop& counted_;
};

}  // namespace demi::ir
