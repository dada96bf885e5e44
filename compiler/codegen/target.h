#pragma once

#include <memory>
#include <span>

#include "compiler/codegen/operands.h"

namespace demi::codegen {

class Assembler;

// What shared code must know about a kind of CPU; Cpu has the rest. It has no state, so that all VMs can
// share it.
struct TargetMachine {
  RegisterSet allocatable;
  RegisterSet preservedByC;

  // None of these four is allocatable.
  Reg stackPointer;
  Reg thread;
  Reg heapBase;
  Reg scratch;

  // Java and C calls use the same ones, and `method` is none of them.
  std::span<const Reg> generalArguments;
  std::span<const Reg> floatingArguments;
  Reg method;
  Reg generalResult;
  Reg secondResult;  // of a C function that returns two words
  Reg floatingResult;

  uint32_t pushedByCall;   // the size of a return address, if calls put it on the stack
  bool hasMemoryOperands;  // arithmetic and comparisons can read memory
  bool hasMultiplyAdd;     // of integers
  bool addressesFromHeap;  // heap base + (reference << 3) + offset is one addressing mode

  // Whether a constant last input of `op` (Op::Compare and Op::Store too) is better off without a register.
  bool (*fitsImmediate)(Op op, MachineType type, int64_t bits);
  // Whether the last input of `op` can have this Source::modifier.
  bool (*canModify)(Op op, Op modifier, int64_t amount);
  // For code that any CPU of the kind can run, such as the stubs.
  std::unique_ptr<Assembler> (*newAssembler)();

  Reg resultRegister(MachineType type) const {
    return lir::isFloating(type) ? floatingResult : generalResult;
  }
  Address inThread(size_t offset) const { return Address::of(thread, offset); }
  Address onStack(size_t offset) const { return Address::of(stackPointer, offset); }
  Address inObject(Reg reference, size_t offset) const {
    return {.base = heapBase, .offset = static_cast<int32_t>(offset), .index = reference, .shift = 3};
  }
};

// Each CPU's folder defines it.
const TargetMachine& hostTarget();

// Hands out the places of a call's arguments, first to last.
class ArgumentPlaces {
 public:
  explicit ArgumentPlaces(const TargetMachine& target)
      : general_(target.generalArguments), floating_(target.floatingArguments) {}

  // A register, or else an outgoing word.
  Place next(MachineType type) {
    if (lir::isFloating(type)) {
      if (floatingUsed_ < floating_.size()) return floating_[floatingUsed_++];
    } else if (generalUsed_ < general_.size()) {
      return general_[generalUsed_++];
    }
    return Place::outgoing(stackWords_++);
  }
  uint32_t stackWords() const { return stackWords_; }

 private:
  std::span<const Reg> general_;
  std::span<const Reg> floating_;
  uint32_t generalUsed_ = 0;
  uint32_t floatingUsed_ = 0;
  uint32_t stackWords_ = 0;
};

}  // namespace demi::codegen
