#include "compiler/regalloc/homes.h"

#include <algorithm>

#include "compiler/limits.h"

namespace demi::lir {
namespace {

constexpr uint32_t kBitsPerWord = 64;

}  // namespace

Homes::Homes(Program& program, const ValueLiveness& liveness, const Lookahead& lookahead,
             const Assignment& assignment)
    : program_(program),
      liveness_(liveness),
      lookahead_(lookahead),
      assignment_(assignment),
      homes_(program.values.size()),
      isStoredAtDefinition_(program.values.size()),
      rootIndex_(program.values.size()) {
  for (ValueId value = 0; value < program.values.size(); ++value) {
    if (program.values[value].isConstant) homes_[value] = Place::constant(value);
  }
  for (BlockId block = 0; block < program.blocks.size(); ++block) assignBlock(block);
}

void Homes::assignBlock(BlockId id) {
  const MachineBlock& block = program_.blocks[id];
  for (std::vector<uint64_t>& busy : busy_) std::ranges::fill(busy, 0);
  liveRoots_.clear();
  for (const ValueId value : liveness_.liveIn(id)) occupy(value);
  for (const Phi& phi : block.phis.in(program_.phis)) {
    if (liveness_.isUsed(phi)) assignPhi(phi, block.predecessors.size());
  }
  for (Position at = block.instructions.begin; at < block.instructions.end; ++at) assignInstruction(at);
}

void Homes::assignPhi(const Phi& phi, uint32_t inputCount) {
  Place hint;
  for (uint32_t i = 0; i < inputCount && !isFree(hint); ++i) hint = homes_[program_.inputOf(phi, i)];
  define(phi.value, phi.place, hint);
}

void Homes::assignInstruction(Position at) {
  const auto operands = program_.operandsAt(at);
  for (const Operand& operand : operands) {
    if (operand.isLast && isReadEarly(operand.role)) vacate(operand.value);
  }
  if (program_.instructions[at].needsOopMap) recordRoots(at);
  for (const Operand& operand : operands) {
    if (operand.isLast && isReadLate(operand.role)) vacate(operand.value);
  }
  for (const Operand& operand : operands) {
    if (!isRead(operand.role) && !operand.isLast) define(operand.value, operand.place, {});
  }
}

// `start` is where the value first appears.
void Homes::define(ValueId value, Place start, Place hint) {
  // One store is less code than several, which settles a close call.
  constexpr float kBias = 0.9F;
  const float stores = assignment_.storeFrequency[value];
  if (start.isOnStack()) {
    homes_[value] = start;
  } else if (!start.isRegister() || stores > 0) {
    homes_[value] = pickWord(value, hint);
    const float definitions = program_.blocks[program_.values[value].block].frequency;
    isStoredAtDefinition_[value] = static_cast<uint8_t>(start.isRegister() && kBias * definitions <= stores);
  }
  occupy(value);
}

// Sharing a word with a phi, or with its input, saves a move from memory to memory.
Place Homes::pickWord(ValueId value, Place hint) {
  constexpr int kMostPhis = 4;
  if (isFree(hint)) return hint;
  ValueId phi = lookahead_.phiOf(value);
  for (int step = 0; step < kMostPhis && phi != kNoValue; ++step, phi = lookahead_.phiOf(phi)) {
    if (isFree(homes_[phi])) return homes_[phi];
  }
  const bool isWide = program_.values[value].type == MachineType::Vector;
  std::vector<uint64_t>& busy = busy_[isWide ? 1 : 0];
  size_t group = 0;
  while (group < busy.size() && busy[group] == UINT64_MAX) ++group;
  if (group == busy.size()) busy.push_back(0);
  const auto word = static_cast<uint32_t>((group * kBitsPerWord) + std::countr_one(busy[group]));
  uint32_t& count = isWide ? program_.wideSpills : program_.spillWords;
  count = std::max(count, word + 1);
  return isWide ? Place::wideSpill(word) : Place::spill(word);
}

bool Homes::isFree(Place place) const {
  return place.isSpill() &&
         (busy_[poolOf(place)][place.index() / kBitsPerWord] >> (place.index() % kBitsPerWord) & 1) == 0;
}

void Homes::occupy(ValueId value) {
  const Place home = homes_[value];
  if (!home.isOnStack()) return;
  if (home.isSpill()) {
    busy_[poolOf(home)][home.index() / kBitsPerWord] |= uint64_t{1} << (home.index() % kBitsPerWord);
  }
  if (!isRoot(program_.values[value].type)) return;
  rootIndex_[value] = static_cast<uint32_t>(liveRoots_.size());
  liveRoots_.push_back(value);
}

void Homes::vacate(ValueId value) {
  const Place home = homes_[value];
  if (!home.isOnStack()) return;
  if (home.isSpill()) {
    busy_[poolOf(home)][home.index() / kBitsPerWord] &= ~(uint64_t{1} << (home.index() % kBitsPerWord));
  }
  if (!isRoot(program_.values[value].type)) return;
  rootIndex_[liveRoots_.back()] = rootIndex_[value];
  liveRoots_[rootIndex_[value]] = liveRoots_.back();
  liveRoots_.pop_back();
}

void Homes::recordRoots(Position at) {
  const auto begin = static_cast<uint32_t>(program_.roots.size());
  const auto inRegisters = assignment_.roots[at];
  for (const RegisterBinding& binding : inRegisters) {
    program_.roots.push_back({binding.reg, program_.values[binding.value].type});
  }
  for (const ValueId value : liveRoots_) {
    const auto isNotStoredYet = [&](const RegisterBinding& binding) {
      return binding.value == value && binding.isDirty;
    };
    if (!isStoredAtDefinition(value) && std::ranges::any_of(inRegisters, isNotStoredYet)) continue;
    program_.roots.push_back({homes_[value], program_.values[value].type});
  }
  if (program_.roots.size() > program_.limits.roots)
    throw ir::CompilationTooLarge{"too many live references"};
  program_.instructions[at].roots = {begin, static_cast<uint32_t>(program_.roots.size())};
}

}  // namespace demi::lir
