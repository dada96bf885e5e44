#pragma once

#include "compiler/regalloc/lookahead.h"
#include "compiler/regalloc/value_liveness.h"

namespace demi::lir {

// A value's *home* is where it is kept while it has no register. A value in a register is *dirty* unless its
// home has it too.
struct RegisterBinding {
  ValueId value;
  Reg reg;
  bool isDirty;
};

// A move whose places may still be homes. Those that precede one instruction happen in order, except that the
// parallel ones happen at once, and last.
struct PendingMove {
  Move move;
  bool isParallel;
};

// What the scan decides, besides the places of operands and phis.
struct Assignment {
  Buckets<PendingMove> transfers;  // by the position that they precede
  Buckets<RegisterBinding> roots;  // by the position of a safepoint: the references in registers
  // By value: how often it would be stored, if that were done each time that it loses its register while
  // dirty.
  std::vector<float> storeFrequency;
};

// Gives registers to values in one pass over the blocks.
class LinearScan {
 public:
  LinearScan(Program& program, RegisterSet allocatable, const ValueLiveness& liveness,
             const Lookahead& lookahead);

  Assignment run();

 private:
  struct Candidate {
    ValueId value;
    Phi* phi;
    float weight;
  };

  // linear_scan.cpp: instructions.
  void allocate(MachineInstruction& instruction);
  RegisterSet loadInputs(const MachineInstruction& instruction);
  bool isWorthLoading(const Operand& operand, RegisterSet available) const;
  void vacate(RegisterSet destroyed, RegisterSet inputs);
  RegisterSet placeResults(const MachineInstruction& instruction, RegisterSet inputs);

  Reg take(ValueId value, RegisterSet allowed, Reg hint = Reg::None);
  Reg pickFree(ValueId value, RegisterSet free, Reg hint) const;
  Reg preferredRegister(ValueId value) const;
  Reg pickVictim(RegisterSet allowed) const;
  void evict(Reg reg);
  void bind(const RegisterBinding& binding);
  void release(ValueId value);
  void transfer(Position at, ValueId value, Place from, Place to, bool isParallel);
  void store(Position at, const RegisterBinding& binding, float frequency, bool isParallel);

  RegisterBinding bindingIn(Reg reg) const { return {holder_[indexOf(reg)], reg, dirty_.contains(reg)}; }
  Place placeOf(ValueId value) const {
    return registerOf_[value] != Reg::None ? Place(registerOf_[value]) : Place::home(value);
  }
  RegisterSet bankFor(ValueId value) const {
    return allocatable_ & RegisterSet::of(bankOf(program_.values[value].type));
  }

  // block_entry.cpp: what is in the registers when a block starts, and the moves that make it so.
  void enterBlock();
  void inherit(BlockId predecessor);
  uint32_t likeliestPredecessor() const;
  void enterMerge(uint32_t predecessor);
  void reconcile(uint32_t horizon);
  void enterLoop(const Lookahead::MachineLoop& loop, uint32_t predecessor);
  std::vector<Candidate> chooseForLoop(const Lookahead::MachineLoop& loop, Bank bank);
  void settle(std::span<const Candidate> chosen, uint32_t predecessor, RegisterSet destroyed);
  void connect(BlockId merge, uint32_t predecessor);
  IndexRange saveBindings();
  void clearBindings();
  Reg registerAtExit(BlockId block, ValueId value) const;

  Program& program_;
  const RegisterSet allocatable_;
  const ValueLiveness& liveness_;
  const Lookahead& lookahead_;
  Assignment result_;

  BlockId block_ = 0;
  Position position_ = 0;
  std::array<ValueId, kRegisterCount> holder_{};
  RegisterSet occupied_;
  RegisterSet dirty_;
  RegisterSet reserved_;           // what the current loop's header expects to find filled
  std::vector<Reg> registerOf_;    // by value
  std::vector<Reg> lastRegister_;  // by value: where it has been, or should go

  std::vector<RegisterBinding> bindings_;
  std::vector<IndexRange> entries_;  // by merge, in bindings_
  std::vector<IndexRange> exits_;    // by block, in bindings_
  std::vector<RegisterSet> headerRegisters_;
};

}  // namespace demi::lir
