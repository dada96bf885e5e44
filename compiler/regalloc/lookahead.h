#pragma once

#include "compiler/regalloc/buckets.h"
#include "compiler/regalloc/program.h"

namespace demi::lir {

// What lies ahead of the scan: loops, calls, and the uses that want a value in a register. It only steers
// decisions, so nothing here needs to be exact.
class Lookahead {
 public:
  // Added to a distance for each loop that is left on the way.
  static constexpr uint32_t kLoopExit = 1U << 22;
  static constexpr uint32_t kNever = UINT32_MAX;

  struct MachineLoop {
    BlockId header;
    BlockId last;
    const MachineLoop* parent;
  };

  explicit Lookahead(const Program& program);

  // The innermost loop around a block, or nullptr. A loop's cold blocks are not in it.
  const MachineLoop* loopOf(BlockId block) const { return loopOf_[block]; }
  Position endOf(const MachineLoop& loop) const { return program_.blocks[loop.last].instructions.end; }

  // How many instructions from `at`, in `block`, until the value is wanted.
  uint32_t distance(ValueId value, BlockId block, Position at) const;
  // How many instructions from the start of `block` until a call has become likely, within its loop.
  uint32_t distanceToCall(BlockId block) const;
  // How often the value is wanted, and how many calls are made, in one turn of the loop.
  float usesPerTurn(ValueId value, const MachineLoop& loop) const;
  float callsPerTurn(const MachineLoop& loop) const;

  // The register in which a call wants the value, if any.
  Reg argumentRegister(ValueId value) const { return argumentRegister_[value]; }
  // A phi that has the value as an input, or kNoValue.
  ValueId phiOf(ValueId value) const { return phiOf_[value]; }

 private:
  void findUses();
  void findLoops();
  float perTurn(std::span<const Position> events, const MachineLoop& loop) const;

  const Program& program_;
  Buckets<Position> uses_;
  std::vector<Position> calls_;
  std::vector<float> frequencyAt_;
  std::vector<Reg> argumentRegister_;
  std::vector<ValueId> phiOf_;
  std::vector<MachineLoop> loops_;
  std::vector<const MachineLoop*> loopOf_;
};

}  // namespace demi::lir
