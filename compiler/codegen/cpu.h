#pragma once

#include <memory>

#include "compiler/ir/lanes.h"
#include "compiler/regalloc/place.h"

namespace demi {
struct Flags;
}

namespace demi::codegen {

class Assembler;

// The part of the target that differs among CPUs of one kind. Each kind's folder defines it.
class Cpu {
 public:
  // What this machine has and the flags allow.
  explicit Cpu(const Flags& flags);

  bool supports(ir::Op op) const;
  // Of an Op::Lanewise, however many lanes there are.
  bool supports(const ir::Lanes& lanes) const;
  // In bytes; 0 if it has no vectors that are worth using.
  uint32_t vectorSize() const;
  // The registers that `op` needs for itself when its last input is a register.
  lir::RegisterSet destroyedBy(ir::Op op, lir::MachineType type) const;
  std::unique_ptr<Assembler> newAssembler() const;
  // A bit for each extension that it uses. Code runs wherever there are at least its own.
  uint32_t features() const { return features_; }

 private:
  uint32_t features_ = 0;
};

}  // namespace demi::codegen
