#pragma once

#include "compiler/vectorizer/lane_builder.h"

namespace demi::ir {

// Fills the blocks of a loop that does `count` iterations of another in each of its own.
class WideIteration {
 public:
  struct Blocks {
    Block& ahead;
    Block& header;  // its predecessors are `ahead` and then `body`
    Block& body;
    Block& after;
  };

  // `starts` has a value for each of the old loop's phis.
  WideIteration(Compilation& compilation, const VectorLoop& loop, uint8_t count, const Blocks& blocks,
                ScalarBuilder::Values starts);

  const LaneBuilder& lanes() const { return lanes_; }
  // What one of those phis has come to, after the loop. A counter's value is a phi of the header.
  Node* resultOf(const Node& phi) const { return results_.at(&phi); }

 private:
  Node* newPhi(Node* start);
  Node* newCounter(Node* start, int64_t step);
  void addCounter(const Node& counter);
  void addAccess(const Node& access);
  Node* cursorFor(const Node& access);
  void beginReduction(const Reduction& reduction);
  void endReduction(const Reduction& reduction);
  Node* nextHash(const Reduction& reduction, Node* hash, Node* terms);

  Graph& graph_;
  const VectorLoop& loop_;
  const uint8_t count_;
  Block& header_;
  const ScalarBuilder ahead_;
  const ScalarBuilder body_;
  const ScalarBuilder after_;
  LaneBuilder lanes_;
  ScalarBuilder::Values starts_;
  ScalarBuilder::Values results_;
  ScalarBuilder::Values cursors_;                    // by the variable part of an index
  std::vector<std::pair<Node*, int64_t>> counters_;  // the new phis, with the old loop's steps
};

}  // namespace demi::ir
