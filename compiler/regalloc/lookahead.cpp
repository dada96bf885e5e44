#include "compiler/regalloc/lookahead.h"

#include <algorithm>

namespace demi::lir {
namespace {

std::span<const Position> startingAt(std::span<const Position> sorted, Position at) {
  return {std::ranges::lower_bound(sorted, at), sorted.end()};
}

}  // namespace

Lookahead::Lookahead(const Program& program)
    : program_(program),
      frequencyAt_(program.instructions.size()),
      argumentRegister_(program.values.size(), Reg::None),
      phiOf_(program.values.size(), kNoValue),
      loopOf_(program.blocks.size()) {
  findUses();
  findLoops();
}

void Lookahead::findUses() {
  Buckets<ValueId> phiInputs;
  for (BlockId id = 0; id < program_.blocks.size(); ++id) {
    const auto predecessors = program_.predecessorsOf(id);
    for (const Phi& phi : program_.blocks[id].phis.in(program_.phis)) {
      for (uint32_t i = 0; i < predecessors.size(); ++i) {
        const ValueId input = program_.inputOf(phi, i);
        if (input == phi.value) continue;
        phiInputs.add(predecessors[i], input);
        if (phiOf_[input] == kNoValue) phiOf_[input] = phi.value;
      }
    }
  }
  phiInputs.group(program_.blocks.size());

  for (BlockId id = 0; id < program_.blocks.size(); ++id) {
    const MachineBlock& block = program_.blocks[id];
    for (Position at = block.instructions.begin; at < block.instructions.end; ++at) {
      frequencyAt_[at] = block.frequency;
      if (program_.instructions[at].destroys == RegisterSet::all()) calls_.push_back(at);
      for (const Operand& operand : program_.operandsAt(at)) {
        if (!isRead(operand.role) || operand.role == Role::State) continue;
        uses_.add(operand.value, at);
        Reg& wanted = argumentRegister_[operand.value];
        if (operand.role == Role::Argument && wanted == Reg::None) wanted = operand.place.reg();
      }
    }
    for (const ValueId input : phiInputs[id]) uses_.add(input, block.instructions.end - 1);
  }
  uses_.group(program_.values.size());
}

void Lookahead::findLoops() {
  // Reserved, because loops point to one another.
  loops_.reserve(program_.blocks.size());
  const MachineLoop* current = nullptr;
  for (BlockId id = 0; id < program_.blocks.size(); ++id) {
    while (current != nullptr && current->last < id) current = current->parent;
    BlockId end = 0;
    for (const BlockId predecessor : program_.predecessorsOf(id)) {
      if (program_.blocks[predecessor].isCold == program_.blocks[id].isCold)
        end = std::max(end, predecessor + 1);
    }
    if (end > id) {
      for (const MachineLoop* outer = current; outer != nullptr && outer->last < end - 1;
           outer = outer->parent) {
        loops_[outer - loops_.data()].last = end - 1;
      }
      current = &loops_.emplace_back(MachineLoop{.header = id, .last = end - 1, .parent = current});
    }
    loopOf_[id] = current;
  }
}

uint32_t Lookahead::distance(ValueId value, BlockId block, Position at) const {
  constexpr uint32_t kMostExits = 8;
  const auto all = uses_[value];
  const auto ahead = startingAt(all, at);
  uint32_t exits = 0;
  for (const MachineLoop* loop = loopOf_[block]; loop != nullptr && exits < kMostExits;
       loop = loop->parent, ++exits) {
    const Position end = endOf(*loop);
    if (!ahead.empty() && ahead.front() < end) break;
    if (program_.values[value].block >= loop->header) continue;
    const Position start = program_.blocks[loop->header].instructions.begin;
    const auto nextTurn = startingAt(all, start);
    if (!nextTurn.empty() && nextTurn.front() < end) {
      return (exits * kLoopExit) + (end - at) + (nextTurn.front() - start);
    }
  }
  return ahead.empty() ? kNever : (exits * kLoopExit) + (ahead.front() - at);
}

uint32_t Lookahead::distanceToCall(BlockId block) const {
  constexpr size_t kMostCalls = 16;
  const Position start = program_.blocks[block].instructions.begin;
  const Position end = loopOf_[block] != nullptr ? endOf(*loopOf_[block]) : kNever;
  const auto calls = startingAt(calls_, start);
  float frequency = 0;
  for (size_t i = 0; i < calls.size() && calls[i] < end; ++i) {
    frequency += frequencyAt_[calls[i]];
    if (2 * frequency >= program_.blocks[block].frequency || i == kMostCalls) return calls[i] - start;
  }
  return kNever;
}

float Lookahead::usesPerTurn(ValueId value, const MachineLoop& loop) const {
  return perTurn(uses_[value], loop);
}

float Lookahead::callsPerTurn(const MachineLoop& loop) const { return perTurn(calls_, loop); }

float Lookahead::perTurn(std::span<const Position> events, const MachineLoop& loop) const {
  const MachineBlock& header = program_.blocks[loop.header];
  const Position end = endOf(loop);
  float frequency = 0;
  for (const Position at : startingAt(events, header.instructions.begin)) {
    if (at >= end) break;
    frequency += frequencyAt_[at];
  }
  return frequency / header.frequency;
}

}  // namespace demi::lir
