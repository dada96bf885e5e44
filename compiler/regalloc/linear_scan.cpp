#include "compiler/regalloc/linear_scan.h"

#include <algorithm>

#include "core/base/check.h"

namespace demi::lir {

LinearScan::LinearScan(Program& program, RegisterSet allocatable, const ValueLiveness& liveness,
                       const Lookahead& lookahead)
    : program_(program),
      allocatable_(allocatable),
      liveness_(liveness),
      lookahead_(lookahead),
      registerOf_(program.values.size(), Reg::None),
      lastRegister_(program.values.size(), Reg::None),
      entries_(program.blocks.size()),
      exits_(program.blocks.size()),
      headerRegisters_(program.blocks.size()) {
  result_.storeFrequency.resize(program.values.size());
}

Assignment LinearScan::run() {
  for (block_ = 0; block_ < program_.blocks.size(); ++block_) {
    const IndexRange instructions = program_.blocks[block_].instructions;
    position_ = instructions.begin;
    enterBlock();
    for (; position_ < instructions.end; ++position_) allocate(program_.instructions[position_]);
    exits_[block_] = saveBindings();
    clearBindings();
  }
  for (BlockId block = 0; block < program_.blocks.size(); ++block) {
    if (!program_.blocks[block].isMerge()) continue;
    for (uint32_t i = 0; i < program_.blocks[block].predecessors.size(); ++i) connect(block, i);
  }
  result_.transfers.group(program_.instructions.size());
  result_.roots.group(program_.instructions.size());
  return std::move(result_);
}

void LinearScan::allocate(MachineInstruction& instruction) {
  const std::span<Operand> operands = instruction.operands.in(program_.operands);
  RegisterSet inputs = loadInputs(instruction);
  for (const Operand& operand : operands) {
    if (operand.isLast && isReadEarly(operand.role)) release(operand.value);
  }
  if (!instruction.destroys.empty()) vacate(instruction.destroys, inputs);
  for (Operand& operand : operands) {
    if (operand.role != Role::LateInput) continue;
    operand.place = registerOf_[operand.value];
    inputs.add(operand.place.reg());
  }
  const RegisterSet results = placeResults(instruction, inputs);

  if (instruction.needsOopMap) {
    for (const Reg reg : occupied_ - results) {
      if (isRoot(program_.values[holder_[indexOf(reg)]].type)) result_.roots.add(position_, bindingIn(reg));
    }
  }
  for (Operand& operand : operands) {
    if (operand.role == Role::State) operand.place = placeOf(operand.value);
  }
  for (const Operand& operand : operands) {
    if (operand.isLast) release(operand.value);
  }
}

// Returns the registers that the instruction reads.
RegisterSet LinearScan::loadInputs(const MachineInstruction& instruction) {
  const std::span<Operand> operands = instruction.operands.in(program_.operands);
  RegisterSet inputs;
  for (const Operand& operand : operands) {
    if (operand.role > Role::LateInput || registerOf_[operand.value] == Reg::None) continue;
    inputs.add(registerOf_[operand.value]);
  }
  for (Operand& operand : operands) {
    if (operand.role > Role::LateInput) continue;
    const ValueId value = operand.value;
    if (operand.role == Role::Argument) {
      transfer(position_, value, placeOf(value), operand.place, true);
      continue;
    }
    const RegisterSet allowed = bankFor(value) - inputs - instruction.destroys;
    const bool isAbsent = registerOf_[value] == Reg::None;
    const bool isInHarmsWay =
        operand.role == Role::LateInput && instruction.destroys.contains(registerOf_[value]);
    if ((isAbsent && isWorthLoading(operand, allowed - occupied_)) || isInHarmsWay) {
      const Reg reg = take(value, allowed);
      const bool isDirty = dirty_.contains(registerOf_[value]);
      transfer(position_, value, placeOf(value), reg, false);
      release(value);
      bind({value, reg, isDirty});
      inputs.add(reg);
    }
    operand.place = placeOf(value);
  }
  return inputs;
}

bool LinearScan::isWorthLoading(const Operand& operand, RegisterSet available) const {
  constexpr uint32_t kSoon = 12;
  if (operand.role != Role::MemoryInput || program_.values[operand.value].isConstant) return true;
  return !operand.isLast && !(available - reserved_).empty() &&
         lookahead_.distance(operand.value, block_, position_ + 1) < kSoon;
}

// Moves what must survive an instruction out of the registers that it destroys.
void LinearScan::vacate(RegisterSet destroyed, RegisterSet inputs) {
  for (const Reg reg : occupied_& destroyed) {
    const RegisterBinding binding = bindingIn(reg);
    const RegisterSet free = bankFor(binding.value) - occupied_ - destroyed - inputs;
    if (free.empty() || program_.values[binding.value].isConstant) {
      evict(reg);
      continue;
    }
    const Reg refuge = pickFree(binding.value, free, Reg::None);
    transfer(position_, binding.value, reg, refuge, false);
    release(binding.value);
    bind({binding.value, refuge, binding.isDirty});
  }
}

// Returns the registers of the temporaries and outputs.
RegisterSet LinearScan::placeResults(const MachineInstruction& instruction, RegisterSet inputs) {
  const std::span<Operand> operands = instruction.operands.in(program_.operands);
  const RegisterSet dying = inputs - occupied_;
  RegisterSet results;
  for (Operand& operand : operands) {
    if (isRead(operand.role)) continue;
    const ValueId value = operand.value;
    if (operand.role == Role::Temporary) {
      operand.place = take(value, bankFor(value) - inputs - results - instruction.destroys);
    } else if (operand.role == Role::Output) {
      // On a two-address CPU, the first input's register saves a move.
      const RegisterSet allowed = bankFor(value) - (inputs - dying) - results;
      const auto reusable = std::ranges::find_if(operands, [&](const Operand& input) {
        return isReadEarly(input.role) && (dying & allowed).contains(input.place.reg());
      });
      operand.place = take(value, allowed, reusable != operands.end() ? reusable->place.reg() : Reg::None);
    }
    if (!operand.place.isRegister()) continue;
    DEMI_ASSERT(!occupied_.contains(operand.place.reg()));
    bind({value, operand.place.reg(), true});
    results.add(operand.place.reg());
  }
  return results;
}

// An empty register for `value`.
Reg LinearScan::take(ValueId value, RegisterSet allowed, Reg hint) {
  DEMI_ASSERT(!allowed.empty());
  const RegisterSet free = allowed - occupied_;
  if (!free.empty()) return pickFree(value, free, hint);
  const Reg victim = pickVictim(allowed);
  evict(victim);
  return victim;
}

Reg LinearScan::pickFree(ValueId value, RegisterSet free, Reg hint) const {
  const Reg preferred = preferredRegister(value);
  if (free.contains(preferred)) return preferred;
  if (free.contains(hint)) return hint;
  return (free - reserved_).empty() ? free.first() : (free - reserved_).first();
}

// Where the value has been before, or where a phi or a call that it flows into will want it.
Reg LinearScan::preferredRegister(ValueId value) const {
  constexpr int kMostPhis = 4;
  Reg forCall = Reg::None;
  for (int step = 0; step <= kMostPhis && value != kNoValue; ++step, value = lookahead_.phiOf(value)) {
    if (lastRegister_[value] != Reg::None) return lastRegister_[value];
    if (forCall == Reg::None) forCall = lookahead_.argumentRegister(value);
  }
  return reserved_.contains(forCall) ? Reg::None : forCall;
}

// The register whose value is wanted last. One that needs no store counts as further away.
Reg LinearScan::pickVictim(RegisterSet allowed) const {
  Reg victim = Reg::None;
  uint64_t furthest = 0;
  for (const Reg reg : allowed) {
    const uint64_t distance = uint64_t{lookahead_.distance(holder_[indexOf(reg)], block_, position_)} + 1;
    const uint64_t score = dirty_.contains(reg) ? distance : 2 * distance;
    if (score <= furthest) continue;
    furthest = score;
    victim = reg;
  }
  return victim;
}

void LinearScan::evict(Reg reg) {
  const RegisterBinding binding = bindingIn(reg);
  if (binding.isDirty) store(position_, binding, program_.blocks[block_].frequency, false);
  release(binding.value);
}

void LinearScan::bind(const RegisterBinding& binding) {
  holder_[indexOf(binding.reg)] = binding.value;
  registerOf_[binding.value] = binding.reg;
  occupied_.add(binding.reg);
  if (binding.isDirty) dirty_.add(binding.reg);
  if (lastRegister_[binding.value] != Reg::None) return;
  lastRegister_[binding.value] = binding.reg;
  // The phi's other inputs will then aim for the same register.
  const ValueId phi = lookahead_.phiOf(binding.value);
  if (phi != kNoValue && preferredRegister(phi) == Reg::None) lastRegister_[phi] = binding.reg;
}

void LinearScan::release(ValueId value) {
  const Reg reg = std::exchange(registerOf_[value], Reg::None);
  if (reg == Reg::None) return;
  occupied_.remove(reg);
  dirty_.remove(reg);
}

void LinearScan::transfer(Position at, ValueId value, Place from, Place to, bool isParallel) {
  if (from == to) return;
  result_.transfers.add(at, {{from, to, program_.values[value].type}, isParallel});
}

void LinearScan::store(Position at, const RegisterBinding& binding, float frequency, bool isParallel) {
  result_.storeFrequency[binding.value] += frequency;
  transfer(at, binding.value, binding.reg, Place::home(binding.value), isParallel);
}

}  // namespace demi::lir
