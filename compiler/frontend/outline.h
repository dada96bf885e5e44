#pragma once

#include <optional>

#include "compiler/ir/loop_forest.h"
#include "core/classfile/liveness.h"
#include "core/model/method.h"

namespace demi::ir {

// What the parser must know of a method beforehand: its blocks, in the order in which to parse them, and its
// loops and live locals. A block is named by its place in that order.
class Outline {
 public:
  static constexpr uint32_t kNoLoop = LoopForest::kNone;

  Outline(Method& method, std::optional<uint32_t> osrBci);

  const ControlFlow& flow() const { return flow_; }
  uint32_t size() const { return static_cast<uint32_t>(forest_.order.size()); }
  // On-stack replacement enters the method at the header of a loop, and an empty first block is put before
  // that header. The loops around that one go back through the empty block, and so are not merged with it.
  bool isOsrEntry(uint32_t place) const { return osrBci_ && place == 0; }
  ControlFlow::BytecodeBlock blockAt(uint32_t place) const;
  // Where control goes from the block at `from` to reach `bci`.
  uint32_t placeOf(uint32_t bci, uint32_t from) const;

  bool isLoopHeader(uint32_t place) const;
  bool isInIrreducibleLoop(uint32_t place) const;
  bool leavesLoop(uint32_t from, uint32_t to) const;
  // Whether the loop with this header stores to the local.
  bool changesInLoop(uint32_t header, uint32_t local) const;

  LocalSet liveBefore(uint32_t bci) const { return LocalSet(std::span(live_).subspan(bci * width_, width_)); }

  // How often the profile saw the block run, for each call of the method; 1 without a profile.
  float frequencyOf(uint32_t place) const { return frequencies_.empty() ? 1 : frequencies_[place]; }
  void estimateFrequencies(MethodProfile& profile, uint32_t invocations);

  // The distinct targets of a switch, its default first, as the profile counts them.
  static std::vector<uint32_t> targetsOfSwitch(Bytes bytecode, uint32_t bci);

 private:
  uint32_t vertexOf(uint32_t block, uint32_t fromBlock) const;
  Digraph makeDigraph() const;
  bool mayThrowIn(uint32_t block) const;
  void findLiveLocals();
  void findChangedLocals();

  ControlFlow flow_;
  std::optional<uint32_t> osrBci_;
  LoopForest forest_;
  std::vector<uint32_t> places_;   // by block
  size_t width_;                   // words in a set of locals
  std::vector<uint64_t> live_;     // by bci
  std::vector<uint64_t> changed_;  // by loop
  std::vector<float> frequencies_;
};

}  // namespace demi::ir
