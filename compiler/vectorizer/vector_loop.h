#pragma once

#include <unordered_map>

#include "compiler/passes/loop_entry.h"

namespace demi::ir {

// A phi that gathers a value from every iteration, in an order that makes no difference.
struct Reduction {
  Node* phi;
  Op op;
  int32_t factor = 1;  // of a sum: what each iteration first multiplies it by, as a hash code does
};

// An index, as a value and a small constant.
struct SplitIndex {
  explicit SplitIndex(Node* index);

  Node* variable;
  int32_t constant = 0;
};

// A counted loop that can be made straight-line code, walks its arrays one element at a time and all the same
// way, and carries nothing from one iteration to the next but counters and reductions.
class VectorLoop {
 public:
  static std::optional<VectorLoop> of(const LoopEntry& entry, const CountedLoop& counted);

  const LoopEntry& entry;
  const CountedLoop& counted;
  std::vector<Node*> counters;  // the phis that grow by a constant
  std::vector<Reduction> reductions;
  std::vector<Node*> accesses;  // in their order. Some loads may stay in one place.
  int32_t direction = 0;        // 1 or -1: what each iteration adds to an index
  Block* latch = nullptr;
  bool polls = false;

  Block& header() const { return *entry.loop.header; }
  Node* nextValue(const Node& phi) const { return nextValues_.at(&phi); }
  int64_t stepOf(const Node& counter) const { return strides_.at(&counter); }
  bool staysInPlace(const Node& access) const { return entry.isInvariant(access.input(1)); }

 private:
  using Slopes = std::unordered_map<const Node*, int64_t>;

  VectorLoop(const LoopEntry& loopEntry, const CountedLoop& countedLoop)
      : entry(loopEntry), counted(countedLoop) {}

  void classify(Node* phi, Node* nextValue);
  bool admit(Node* node);
  bool admitAccess(Node* access);
  bool admitReduction(Node* phi);
  void noteFactor(const Node& node);
  void noteStride(const Node& node);
  Node* carriedBy(const Node* value) const;

  std::unordered_map<const Node*, Node*> nextValues_;
  Slopes strides_;  // of what is linear in the counters: its change for each iteration
  std::unordered_map<const Node*, Node*> carried_;  // the reduction's phi that a value depends on
  Slopes factors_;                                  // of what is linear in that phi
};

// Whether it is a plain access to memory outside the heap. In a vector loop, its index is the counter.
bool isOutsideHeap(const Node& node);

// Minimum or Maximum, if the Select is that of its last two inputs, which are integers.
std::optional<Op> extremumOf(const Node& select);

}  // namespace demi::ir
