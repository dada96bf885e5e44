#include <algorithm>

#include "compiler/regalloc/linear_scan.h"

namespace demi::lir {

void LinearScan::enterBlock() {
  const MachineBlock& block = program_.blocks[block_];
  const Lookahead::MachineLoop* loop = lookahead_.loopOf(block_);
  reserved_ = loop != nullptr ? headerRegisters_[loop->header] : RegisterSet{};
  if (block.predecessors.empty()) return;

  const uint32_t predecessor = likeliestPredecessor();
  inherit(program_.predecessorsOf(block_)[predecessor]);
  if (!block.isMerge()) return;
  for (Phi& phi : block.phis.in(program_.phis)) {
    if (liveness_.isUsed(phi)) phi.place = Place::home(phi.value);
  }
  if (loop != nullptr && loop->header == block_) {
    enterLoop(*loop, predecessor);
  } else {
    enterMerge(predecessor);
  }
  entries_[block_] = saveBindings();
}

// Among those that have been allocated.
uint32_t LinearScan::likeliestPredecessor() const {
  const auto predecessors = program_.predecessorsOf(block_);
  uint32_t likeliest = 0;
  float highest = -1;
  for (uint32_t i = 0; i < predecessors.size(); ++i) {
    const float frequency = program_.blocks[predecessors[i]].frequency;
    if (predecessors[i] >= block_ || frequency <= highest) continue;
    highest = frequency;
    likeliest = i;
  }
  return likeliest;
}

void LinearScan::inherit(BlockId predecessor) {
  for (const RegisterBinding& binding : exits_[predecessor].in(bindings_)) {
    if (liveness_.isLiveIn(block_, binding.value)) bind(binding);
  }
}

void LinearScan::enterMerge(uint32_t predecessor) {
  const uint32_t horizon = std::min(lookahead_.distanceToCall(block_), Lookahead::kLoopExit - 1);
  reconcile(horizon);

  std::vector<Candidate> chosen;
  for (Phi& phi : program_.blocks[block_].phis.in(program_.phis)) {
    if (!liveness_.isUsed(phi)) continue;
    const ValueId input = program_.inputOf(phi, predecessor);
    if (registerAtExit(program_.predecessorsOf(block_)[predecessor], input) != Reg::None ||
        lookahead_.distance(phi.value, block_, position_) <= horizon) {
      chosen.push_back({.value = phi.value, .phi = &phi});
    }
  }
  settle(chosen, predecessor, {});
}

// Gives up the inherited registers that other predecessors would often have to reload for nothing.
void LinearScan::reconcile(uint32_t horizon) {
  constexpr float kMostOfTheTime = 0.8F;
  std::array<float, kRegisterCount> presence{};
  float total = 0;
  for (const BlockId predecessor : program_.predecessorsOf(block_)) {
    if (predecessor >= block_) continue;
    const float frequency = program_.blocks[predecessor].frequency;
    total += frequency;
    for (const RegisterBinding& binding : exits_[predecessor].in(bindings_)) {
      const Reg reg = registerOf_[binding.value];
      if (reg == Reg::None) continue;
      presence[indexOf(reg)] += frequency;
      if (binding.isDirty) dirty_.add(reg);
    }
  }
  for (const Reg reg : occupied_) {
    const ValueId value = holder_[indexOf(reg)];
    if (presence[indexOf(reg)] >= total) continue;
    const uint32_t distance = lookahead_.distance(value, block_, position_);
    const bool isUsuallyThere = presence[indexOf(reg)] >= kMostOfTheTime * total;
    if (distance > horizon && !(isUsuallyThere && dirty_.contains(reg))) release(value);
  }
}

void LinearScan::enterLoop(const Lookahead::MachineLoop& loop, uint32_t predecessor) {
  std::vector<Candidate> chosen;
  const uint32_t call = lookahead_.distanceToCall(block_);
  if (call != Lookahead::kNever) {
    // The loop makes a call on most turns, which destroys all registers. So only a phi that is used before
    // the call gains by having one.
    clearBindings();
    for (Phi& phi : program_.blocks[block_].phis.in(program_.phis)) {
      if (liveness_.isUsed(phi) && lookahead_.distance(phi.value, block_, position_) <= call) {
        chosen.push_back({.value = phi.value, .phi = &phi});
      }
    }
  } else {
    chosen = chooseForLoop(loop, Bank::General);
    std::ranges::copy(chooseForLoop(loop, Bank::Floating), std::back_inserter(chosen));
  }

  RegisterSet destroyed;
  for (Position at = position_; at < lookahead_.endOf(loop); ++at) {
    const RegisterSet some = program_.instructions[at].destroys;
    if (some != RegisterSet::all()) destroyed = destroyed | some;
  }
  reserved_ = {};
  settle(chosen, predecessor, destroyed);
  reserved_ = headerRegisters_[block_] = occupied_;
}

// The values that should be in registers at the top of every turn, best first. The others leave theirs now,
// so that neither their stores nor needless reloads end up in the loop.
std::vector<LinearScan::Candidate> LinearScan::chooseForLoop(const Lookahead::MachineLoop& loop, Bank bank) {
  constexpr float kRarely = 0.02F;
  std::vector<Candidate> candidates;
  const auto consider = [&](ValueId id, Phi* phi) {
    const Value& value = program_.values[id];
    if (bankOf(value.type) != bank) return;
    const float uses = lookahead_.usesPerTurn(id, loop);
    // A phi on the stack costs a store on each turn too, and a constant is the cheapest to bring back.
    const float weight = phi != nullptr ? uses + 1 : uses / (value.isConstant ? 2 : 1);
    candidates.push_back({.value = id, .phi = phi, .weight = weight});
  };
  for (Phi& phi : program_.blocks[block_].phis.in(program_.phis)) {
    if (liveness_.isUsed(phi)) consider(phi.value, &phi);
  }
  for (const ValueId value : liveness_.liveIn(block_)) consider(value, nullptr);
  std::ranges::stable_sort(candidates, std::ranges::greater{}, &Candidate::weight);

  uint32_t pressure = 0;
  for (BlockId block = block_; block <= loop.last; ++block) {
    if (program_.blocks[block].frequency < kRarely * program_.blocks[block_].frequency) continue;
    pressure = std::max(pressure, liveness_.pressure(block, bank));
  }
  const auto registers = static_cast<int64_t>((allocatable_ & RegisterSet::of(bank)).size());
  const int64_t room = registers - (pressure - std::ssize(candidates));
  const float calls = lookahead_.callsPerTurn(loop);

  std::vector<Candidate> chosen;
  for (const Candidate& candidate : candidates) {
    const bool isWorthIt =
        candidate.weight > calls || (calls == 0 && registerOf_[candidate.value] != Reg::None);
    // The pressure is only an estimate, so a value that the loop does not use needs room to spare.
    const int64_t limit =
        candidate.weight >= 1 ? std::max(room, registers / 2) : room - (candidate.weight > 0 ? 0 : 1);
    if (isWorthIt && std::ssize(chosen) < limit) {
      chosen.push_back(candidate);
    } else {
      release(candidate.value);
    }
  }
  return chosen;
}

// Finds registers for as many of `chosen` as fit, keeping clear of `destroyed` if there is room.
void LinearScan::settle(std::span<const Candidate> chosen, uint32_t predecessor, RegisterSet destroyed) {
  const BlockId from = program_.predecessorsOf(block_)[predecessor];
  const auto assign = [&](const Candidate& candidate, Reg reg, bool isDirty) {
    bind({candidate.value, reg, isDirty});
    lastRegister_[candidate.value] = reg;
    if (candidate.phi != nullptr) candidate.phi->place = reg;
  };
  // Phis first take over their inputs' registers, which costs no move.
  for (const Candidate& candidate : chosen) {
    if (candidate.phi == nullptr) continue;
    const Reg reg = registerAtExit(from, program_.inputOf(*candidate.phi, predecessor));
    if ((allocatable_ - occupied_ - destroyed).contains(reg)) assign(candidate, reg, true);
  }
  for (const Candidate& candidate : chosen) {
    const Reg current = registerOf_[candidate.value];
    const RegisterSet free = bankFor(candidate.value) - occupied_;
    const RegisterSet safe = free - destroyed;
    if (current != Reg::None && (!destroyed.contains(current) || safe.empty())) {
      lastRegister_[candidate.value] = current;
    } else if (!free.empty()) {
      const bool isDirty = candidate.phi != nullptr || dirty_.contains(current);
      release(candidate.value);
      assign(candidate, pickFree(candidate.value, safe.empty() ? free : safe, Reg::None), isDirty);
    }
  }
}

// Adds the moves that turn a predecessor's final state into the one that the merge starts with.
void LinearScan::connect(BlockId merge, uint32_t predecessor) {
  const BlockId from = program_.predecessorsOf(merge)[predecessor];
  const MachineBlock& source = program_.blocks[from];
  const Position at = source.instructions.end - 1;
  for (const RegisterBinding& binding : exits_[from].in(bindings_)) bind(binding);

  RegisterSet stayDirty;
  for (const RegisterBinding& wanted : entries_[merge].in(bindings_)) {
    if (program_.values[wanted.value].block == merge) continue;
    transfer(at, wanted.value, placeOf(wanted.value), wanted.reg, true);
    if (wanted.isDirty && registerOf_[wanted.value] != Reg::None) stayDirty.add(registerOf_[wanted.value]);
  }
  for (const Reg reg : dirty_ - stayDirty) {
    if (liveness_.isLiveIn(merge, holder_[indexOf(reg)])) store(at, bindingIn(reg), source.frequency, true);
  }
  for (const Phi& phi : program_.blocks[merge].phis.in(program_.phis)) {
    if (liveness_.isUsed(phi))
      transfer(at, phi.value, placeOf(program_.inputOf(phi, predecessor)), phi.place, true);
  }
  clearBindings();
}

IndexRange LinearScan::saveBindings() {
  const auto begin = static_cast<uint32_t>(bindings_.size());
  for (const Reg reg : occupied_) bindings_.push_back(bindingIn(reg));
  return {begin, static_cast<uint32_t>(bindings_.size())};
}

void LinearScan::clearBindings() {
  for (const Reg reg : occupied_) release(holder_[indexOf(reg)]);
}

Reg LinearScan::registerAtExit(BlockId block, ValueId value) const {
  for (const RegisterBinding& binding : exits_[block].in(bindings_)) {
    if (binding.value == value) return binding.reg;
  }
  return Reg::None;
}

}  // namespace demi::lir
