#include "compiler/codegen/assembler.h"
#include "compiler/codegen/cpu.h"
#include "compiler/codegen/x64/x64_target.h"
#include "core/base/flags.h"

// The header is written for C.
#define _Bool bool  // NOLINT(bugprone-reserved-identifier)
#include <sys/platform/x86.h>
#undef _Bool

namespace demi::codegen {

// The C library has asked the CPU already, and under a hypervisor each such question is a trap.
Cpu::Cpu(const Flags& flags) {
  const auto allow = [&](x64::Features feature, bool isUsable) { features_ |= isUsable ? feature : 0; };
  const bool hasAvx = flags.UseAVX >= 1 && CPU_FEATURE_ACTIVE(AVX);
  allow(x64::kLzcnt, flags.UseCountLeadingZerosInstruction && CPU_FEATURE_ACTIVE(LZCNT));
  allow(x64::kTzcnt, flags.UseCountTrailingZerosInstruction && CPU_FEATURE_ACTIVE(BMI1));
  allow(x64::kBmi2, flags.UseBMI2Instructions && CPU_FEATURE_ACTIVE(BMI2));
  allow(x64::kAvx, hasAvx);
  allow(x64::kAvx2, hasAvx && flags.UseAVX >= 2 && CPU_FEATURE_ACTIVE(AVX2));
  allow(x64::kFma, hasAvx && flags.UseFMA && CPU_FEATURE_ACTIVE(FMA));
}

bool Cpu::supports(Op op) const {
  switch (op) {
    case Op::Minimum:
    case Op::Maximum: return (features_ & x64::kAvx) != 0;
    case Op::MultiplyAdd: return (features_ & x64::kFma) != 0;
    case Op::LeadingZeros: return (features_ & x64::kLzcnt) != 0;
    case Op::TrailingZeros: return (features_ & x64::kTzcnt) != 0;
    default: return true;
  }
}

bool Cpu::supports(const Lanes& lanes) const {
  if (lanes.op == Op::Multiply || ir::isShift(lanes.op)) return sizeShiftOf(lanes.type) > 0;
  if (lanes.op != Op::Convert) return supports(lanes.op);
  return isFloating(lanes.from) == isFloating(lanes.type) || lanes.from == JavaType::Int ||
         lanes.type == JavaType::Int;
}

uint32_t Cpu::vectorSize() const { return (features_ & x64::kAvx2) != 0 ? ir::kLargestVector : 0; }

RegisterSet Cpu::destroyedBy(Op op, MachineType type) const {
  switch (op) {
    case Op::Divide:
    case Op::Remainder:
    case Op::MultiplyHigh: return lir::isFloating(type) ? RegisterSet{} : RegisterSet{x64::kRax, x64::kRdx};
    case Op::ShiftLeft:
    case Op::ShiftRight:
    case Op::ShiftRightUnsigned:
      return (features_ & x64::kBmi2) != 0 ? RegisterSet{} : RegisterSet{x64::kRcx};
    case Op::RotateRight: return {x64::kRcx};
    case Op::CompareAndExchange: return {x64::kRax};
    default: return {};
  }
}

std::unique_ptr<Assembler> Cpu::newAssembler() const { return x64::newAssembler(features_); }

}  // namespace demi::codegen
