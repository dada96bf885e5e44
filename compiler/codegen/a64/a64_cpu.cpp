#include <sys/auxv.h>

#include "compiler/codegen/a64/a64_target.h"
#include "compiler/codegen/assembler.h"
#include "compiler/codegen/cpu.h"
#include "core/base/flags.h"

namespace demi::codegen {

Cpu::Cpu(const Flags& flags) : features_(flags.UseLSE ? getauxval(AT_HWCAP) & HWCAP_ATOMICS : 0) {}

bool Cpu::supports(Op /*op*/) const { return true; }

bool Cpu::supports(const Lanes& lanes) const {
  if (lanes.op == Op::Multiply) return lanes.type != JavaType::Long;
  const auto isBetween = [&](JavaType a, JavaType b) { return lanes.from == a && lanes.type == b; };
  return !isBetween(JavaType::Long, JavaType::Float) && !isBetween(JavaType::Float, JavaType::Long);
}

uint32_t Cpu::vectorSize() const { return a64::kVectorSize; }

RegisterSet Cpu::destroyedBy(Op /*op*/, MachineType /*type*/) const { return {}; }

std::unique_ptr<Assembler> Cpu::newAssembler() const { return a64::newAssembler(features_ != 0); }

}  // namespace demi::codegen
