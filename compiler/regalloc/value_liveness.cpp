#include "compiler/regalloc/value_liveness.h"

#include <algorithm>

namespace demi::lir {
namespace {

constexpr BlockId kNoBlock = UINT32_MAX;

// For each value, the blocks other than its own that read it. A phi reads at the end of a predecessor.
Buckets<BlockId> findReaders(const Program& program) {
  Buckets<BlockId> readers;
  std::vector<BlockId> lastReader(program.values.size(), kNoBlock);
  const auto read = [&](ValueId value, BlockId block) {
    if (std::exchange(lastReader[value], block) != block && program.values[value].block != block) {
      readers.add(value, block);
    }
  };
  for (BlockId id = 0; id < program.blocks.size(); ++id) {
    const MachineBlock& block = program.blocks[id];
    for (Position at = block.instructions.begin; at < block.instructions.end; ++at) {
      for (const Operand& operand : program.operandsAt(at)) {
        if (isRead(operand.role)) read(operand.value, id);
      }
    }
    const auto predecessors = program.predecessorsOf(id);
    for (const Phi& phi : block.phis.in(program.phis)) {
      for (uint32_t i = 0; i < predecessors.size(); ++i) read(program.inputOf(phi, i), predecessors[i]);
    }
  }
  readers.group(program.values.size());
  return readers;
}

}  // namespace

bool ValueLiveness::compute(Program& program) {
  if (!findLiveIn(program)) return false;
  pressure_.resize(program.blocks.size());
  isUsedPhi_.resize(program.values.size());
  aliveIn_.assign(program.values.size(), kNoBlock);
  edgeIndex_.resize(program.blocks.size());
  for (BlockId block = 0; block < program.blocks.size(); ++block) {
    if (!program.blocks[block].isMerge()) continue;
    const auto predecessors = program.predecessorsOf(block);
    for (uint32_t i = 0; i < predecessors.size(); ++i) edgeIndex_[predecessors[i]] = i;
  }
  for (BlockId block = 0; block < program.blocks.size(); ++block) findLastUses(program, block);
  return true;
}

bool ValueLiveness::isLiveIn(BlockId block, ValueId value) const {
  return std::ranges::binary_search(liveIn_[block], value);
}

bool ValueLiveness::findLiveIn(const Program& program) {
  const Buckets<BlockId> readers = findReaders(program);
  std::vector<ValueId> lastVisitor(program.blocks.size(), kNoValue);
  std::vector<BlockId> work;
  for (ValueId value = 0; value < program.values.size(); ++value) {
    if (readers[value].empty()) continue;
    lastVisitor[program.values[value].block] = value;
    const auto reach = [&](BlockId block) {
      if (std::exchange(lastVisitor[block], value) != value) work.push_back(block);
    };
    for (const BlockId block : readers[value]) reach(block);
    while (!work.empty()) {
      const BlockId block = work.back();
      work.pop_back();
      liveIn_.add(block, value);
      for (const BlockId predecessor : program.predecessorsOf(block)) reach(predecessor);
    }
    if (liveIn_.size() > program.limits.livePairs) return false;
  }
  liveIn_.group(program.blocks.size());
  return true;
}

void ValueLiveness::findLastUses(Program& program, BlockId block) {
  std::array<uint32_t, 2> alive{};
  std::array<uint32_t, 2>& most = pressure_[block];
  // Returns whether the value was dead. A block's own constants come and go, so they add no pressure.
  const auto revive = [&](ValueId id) {
    if (std::exchange(aliveIn_[id], block) == block) return false;
    const Value& value = program.values[id];
    if (!value.isConstant || value.block != block) {
      const auto bank = std::to_underlying(bankOf(value.type));
      most[bank] = std::max(most[bank], ++alive[bank]);
    }
    return true;
  };

  for (const BlockId successor : program.successorsOf(block)) {
    for (const ValueId value : liveIn_[successor]) revive(value);
    for (const Phi& phi : program.blocks[successor].phis.in(program.phis)) {
      revive(program.inputOf(phi, edgeIndex_[block]));
    }
  }

  const IndexRange instructions = program.blocks[block].instructions;
  for (Position at = instructions.end; at-- > instructions.begin;) {
    const std::span<Operand> operands = program.operandsAt(at);
    // Late readers come first, so that a value that is read both early and late dies late.
    for (Operand& operand : operands) {
      if (!isReadEarly(operand.role)) operand.isLast = revive(operand.value);
    }
    for (const Operand& operand : operands) {
      if (isRead(operand.role)) continue;
      aliveIn_[operand.value] = kNoBlock;
      --alive[std::to_underlying(bankOf(program.values[operand.value].type))];
    }
    for (Operand& operand : operands) {
      if (isReadEarly(operand.role)) operand.isLast = revive(operand.value);
    }
  }
  for (const Phi& phi : program.blocks[block].phis.in(program.phis)) {
    isUsedPhi_[phi.value] = static_cast<uint8_t>(aliveIn_[phi.value] == block);
  }
}

}  // namespace demi::lir
