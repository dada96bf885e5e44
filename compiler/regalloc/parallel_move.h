#pragma once

#include <span>
#include <vector>

#include "compiler/regalloc/place.h"

namespace demi::lir {

// Turns moves that happen at once into moves that happen in turn, in linear time.
class ParallelMove {
 public:
  // Cycles are broken by setting a value aside: a vector in `wideScratch`, and any other in `scratch`.
  ParallelMove(Reg scratch, Place wideScratch) : scratch_(scratch), wideScratch_(wideScratch) {}

  // No two moves may have the same target.
  void add(const Move& move) {
    if (move.from != move.to) pending_.push_back(move);
  }
  // Appends the moves that were added to `sequence`, and forgets them.
  void finish(std::vector<Move>& sequence);

 private:
  static constexpr uint32_t kNobody = UINT32_MAX;

  struct Usage {
    uint32_t readers = 0;
    uint32_t writer = kNobody;
  };

  Usage& usageOf(Place place);
  void emitChain(uint32_t index, std::vector<Move>& sequence);

  Place scratch_;
  Place wideScratch_;
  std::vector<Move> pending_;
  std::vector<Usage> usage_;  // by Place::key
};

}  // namespace demi::lir
