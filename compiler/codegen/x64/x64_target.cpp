#include "compiler/codegen/x64/x64_target.h"

#include "compiler/codegen/assembler.h"

namespace demi::codegen {
namespace x64 {
namespace {

using lir::floatingRegister;
using lir::generalRegister;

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

constexpr TargetMachine kTarget{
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
    .fitsImmediate = fitsImmediate,
    .canModify = canModify,
    .newAssembler = [] { return newAssembler(0); },
};

}  // namespace
}  // namespace x64

const TargetMachine& hostTarget() { return x64::kTarget; }

}  // namespace demi::codegen
