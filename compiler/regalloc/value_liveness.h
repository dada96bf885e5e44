#pragma once

#include <array>

#include "compiler/regalloc/buckets.h"
#include "compiler/regalloc/program.h"

namespace demi::lir {

// Which values are alive where. It follows each value back from its uses to its definition, so the work is
// proportional to the answer, and irreducible loops need no care.
class ValueLiveness {
 public:
  // Also sets Operand::isLast. Returns false if the program is beyond the limit.
  bool compute(Program& program);

  // In ascending order, without the block's phis.
  std::span<const ValueId> liveIn(BlockId block) const { return liveIn_[block]; }
  bool isLiveIn(BlockId block, ValueId value) const;
  bool isUsed(const Phi& phi) const { return isUsedPhi_[phi.value] != 0; }
  // The most values that are alive at once in the block.
  uint32_t pressure(BlockId block, Bank bank) const { return pressure_[block][std::to_underlying(bank)]; }

 private:
  bool findLiveIn(const Program& program);
  void findLastUses(Program& program, BlockId block);

  Buckets<ValueId> liveIn_;
  std::vector<std::array<uint32_t, 2>> pressure_;
  std::vector<uint8_t> isUsedPhi_;
  std::vector<BlockId> aliveIn_;     // by value: the block being walked, while the value is alive
  std::vector<uint32_t> edgeIndex_;  // by block: which predecessor it is of the merge that follows it
};

}  // namespace demi::lir
