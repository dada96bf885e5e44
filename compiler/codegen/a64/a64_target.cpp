#include "compiler/codegen/a64/a64_target.h"

#include "compiler/codegen/assembler.h"

namespace demi::codegen {
namespace a64 {
namespace {

using lir::floatingRegister;
using lir::generalRegister;

bool fitsImmediate(Op op, MachineType type, int64_t bits) {
  if (op == Op::Store) return bits == 0;
  if (lir::isFloating(type)) return op == Op::Compare && bits == 0;
  if (op == Op::Add || op == Op::Subtract || op == Op::Compare) return isArithmeticImmediate(bits);
  if (op == Op::And || op == Op::Or || op == Op::Xor) return isLogicalImmediate(type, bits) || bits == -1;
  if (op == Op::Multiply) return bits > 2 && std::has_single_bit(static_cast<uint64_t>(bits - 1));
  return ir::isShift(op);
}

bool canModify(Op op, Op modifier, int64_t /*amount*/) {
  if (op == Op::Add || op == Op::Subtract) return true;
  return modifier != Op::Convert && (op == Op::And || op == Op::Or || op == Op::Xor);
}

constexpr std::array kGeneralArguments{generalRegister(0), generalRegister(1), generalRegister(2),
                                       generalRegister(3), generalRegister(4), generalRegister(5),
                                       generalRegister(6), generalRegister(7)};
constexpr std::array kFloatingArguments{floatingRegister(0), floatingRegister(1), floatingRegister(2),
                                        floatingRegister(3), floatingRegister(4), floatingRegister(5),
                                        floatingRegister(6), floatingRegister(7)};

constexpr TargetMachine kTarget{
    .allocatable = RegisterSet::range(generalRegister(0), generalRegister(14)) |
                   RegisterSet::range(generalRegister(19), generalRegister(26)) |
                   RegisterSet::range(floatingRegister(0), floatingRegister(30)),
    .preservedByC = RegisterSet::range(generalRegister(19), generalRegister(28)) |
                    RegisterSet::range(floatingRegister(8), floatingRegister(15)),
    .stackPointer = kStackPointer,
    .thread = kThread,
    .heapBase = kHeapBase,
    .scratch = kScratch,
    .generalArguments = kGeneralArguments,
    .floatingArguments = kFloatingArguments,
    .method = generalRegister(8),
    .generalResult = generalRegister(0),
    .secondResult = generalRegister(1),
    .floatingResult = floatingRegister(0),
    .pushedByCall = 0,
    .hasMemoryOperands = false,
    .hasMultiplyAdd = true,
    .addressesFromHeap = false,
    .fitsImmediate = fitsImmediate,
    .canModify = canModify,
    .newAssembler = [] { return newAssembler(false); },
};

}  // namespace
}  // namespace a64

const TargetMachine& hostTarget() { return a64::kTarget; }

}  // namespace demi::codegen
