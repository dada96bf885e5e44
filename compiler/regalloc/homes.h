#pragma once

#include "compiler/regalloc/linear_scan.h"

namespace demi::lir {

// Decides where each value is kept while it has no register, and when it is put there. It also fills in the
// roots of each safepoint, which depend on both.
//
// Of two SSA values that are alive at once, one is alive where the other is defined. So it is enough to go
// through the definitions, dominators first, and give each a word that is free at that point.
class Homes {
 public:
  Homes(Program& program, const ValueLiveness& liveness, const Lookahead& lookahead,
        const Assignment& assignment);

  // `place` itself, unless it is a home.
  Place resolve(Place place) const { return place.is(Place::Kind::Home) ? homes_[place.index()] : place; }
  // Whether it is stored once, where it is defined, instead of wherever it loses its register.
  bool isStoredAtDefinition(ValueId value) const { return isStoredAtDefinition_[value] != 0; }

 private:
  void assignBlock(BlockId id);
  void assignPhi(const Phi& phi, uint32_t inputCount);
  void assignInstruction(Position at);
  void define(ValueId value, Place start, Place hint);
  Place pickWord(ValueId value, Place hint);
  bool isFree(Place place) const;
  static size_t poolOf(Place spill) { return spill.is(Place::Kind::WideSpill) ? 1 : 0; }
  void occupy(ValueId value);
  void vacate(ValueId value);
  void recordRoots(Position at);

  Program& program_;
  const ValueLiveness& liveness_;
  const Lookahead& lookahead_;
  const Assignment& assignment_;
  std::vector<Place> homes_;
  std::vector<uint8_t> isStoredAtDefinition_;

  std::array<std::vector<uint64_t>, 2> busy_;  // a bit for each spill word, and for each wide spill
  std::vector<ValueId> liveRoots_;             // the references that are alive and have a home on the stack
  std::vector<uint32_t> rootIndex_;            // by value: where it is in liveRoots_
};

}  // namespace demi::lir
