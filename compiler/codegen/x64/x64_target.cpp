#include "compiler/codegen/x64/x64_target.h"

// The header is written for C.
#define _Bool bool  // NOLINT(bugprone-reserved-identifier)
#include <sys/platform/x86.h>
#undef _Bool

namespace demi::codegen {
namespace x64 {

// The C library has asked the CPU already, and under a hypervisor each such question is a trap.
bool has(Feature feature) {
  switch (feature) {
    case Feature::Sse41: return CPU_FEATURE_ACTIVE(SSE4_1);
    case Feature::Popcnt: return CPU_FEATURE_ACTIVE(POPCNT);
    case Feature::Lzcnt: return CPU_FEATURE_ACTIVE(LZCNT);
    case Feature::Bmi1: return CPU_FEATURE_ACTIVE(BMI1);
    case Feature::Bmi2: return CPU_FEATURE_ACTIVE(BMI2);
    case Feature::Avx: return CPU_FEATURE_ACTIVE(AVX);
    case Feature::Fma: return CPU_FEATURE_ACTIVE(FMA);
  }
  return false;
}

namespace {

using lir::floatingRegister;
using lir::generalRegister;

bool supports(Op op) {
  switch (op) {
    case Op::Floor:
    case Op::Ceiling:
    case Op::RoundToEven: return has(Feature::Sse41);
    case Op::MultiplyAdd: return has(Feature::Fma);
    case Op::BitCount: return has(Feature::Popcnt);
    case Op::LeadingZeros: return has(Feature::Lzcnt);
    case Op::TrailingZeros: return has(Feature::Bmi1);
    default: return true;
  }
}

RegisterSet destroyedBy(Op op, MachineType type) {
  switch (op) {
    case Op::Divide:
    case Op::Remainder:
    case Op::MultiplyHigh: return lir::isFloating(type) ? RegisterSet{} : RegisterSet{kRax, kRdx};
    case Op::ShiftLeft:
    case Op::ShiftRight:
    case Op::ShiftRightUnsigned: return has(Feature::Bmi2) ? RegisterSet{} : RegisterSet{kRcx};
    case Op::RotateRight: return {kRcx};
    case Op::CompareAndExchange: return {kRax};
    default: return {};
  }
}

bool fitsImmediate(Op op, MachineType type, int64_t bits) {
  // Floating-point instructions read a constant from memory.
  if (lir::isFloating(type) && op != Op::Store) return true;
  if (op == Op::Divide || op == Op::Remainder || op == Op::MultiplyHigh) return false;
  return fitsInt32(bits) || (op == Op::And && bits == UINT32_MAX);
}

bool canModify(Op op, Op modifier, int64_t amount) {
  return op == Op::Add && modifier == Op::ShiftLeft && amount <= 3;
}

constexpr std::array kGeneralArguments{kRdi, kRsi, kRdx, kRcx, generalRegister(8), generalRegister(9)};
constexpr std::array kFloatingArguments{floatingRegister(0), floatingRegister(1), floatingRegister(2),
                                        floatingRegister(3), floatingRegister(4), floatingRegister(5),
                                        floatingRegister(6), floatingRegister(7)};

constexpr Target kTarget{
    .allocatable = (RegisterSet::range(kRax, kThread) - RegisterSet{kRsp, kScratch, kHeapBase, kThread}) |
                   RegisterSet::range(floatingRegister(0), floatingRegister(14)),
    .preservedByC = RegisterSet{kRbx, kRbp} | RegisterSet::range(generalRegister(12), generalRegister(15)),
    .stackPointer = kRsp,
    .thread = kThread,
    .heapBase = kHeapBase,
    .scratch = kScratch,
    .generalArguments = kGeneralArguments,
    .floatingArguments = kFloatingArguments,
    .method = kRax,
    .generalResult = kRax,
    .secondResult = kRdx,
    .floatingResult = floatingRegister(0),
    .pushedByCall = sizeof(void*),
    .hasMemoryOperands = true,
    .hasMultiplyAdd = false,
    .addressesFromHeap = true,
    .cheapOffsetLimit = 1 << 30,
    .supports = supports,
    .destroyedBy = destroyedBy,
    .fitsImmediate = fitsImmediate,
    .canModify = canModify,
    .newAssembler = newAssembler,
};

}  // namespace
}  // namespace x64

const Target& hostTarget() { return x64::kTarget; }

}  // namespace demi::codegen
