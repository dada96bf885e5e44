#include "compiler/codegen/x64/x64_assembler.h"

namespace demi::codegen::x64 {
namespace {

struct IntegerForms {
  Id plain;
  Id withBmi2 = Id::kIdNone;
};

constexpr IntegerForms integerFormsOf(Op op) {
  switch (op) {
    case Op::Add: return {Id::kIdAdd};
    case Op::Subtract: return {Id::kIdSub};
    case Op::Multiply: return {Id::kIdImul};
    case Op::And: return {Id::kIdAnd};
    case Op::Or: return {Id::kIdOr};
    case Op::Xor: return {Id::kIdXor};
    case Op::ShiftLeft: return {Id::kIdShl, Id::kIdShlx};
    case Op::ShiftRight: return {Id::kIdSar, Id::kIdSarx};
    case Op::ShiftRightUnsigned: return {Id::kIdShr, Id::kIdShrx};
    case Op::RotateRight: return {Id::kIdRor};
    case Op::Negate: return {Id::kIdNeg};
    case Op::BitCount: return {Id::kIdPopcnt};
    case Op::LeadingZeros: return {Id::kIdLzcnt};
    case Op::TrailingZeros: return {Id::kIdTzcnt};
    case Op::ReverseBytes: return {Id::kIdBswap};
    default: DEMI_UNREACHABLE("not an integer operation");
  }
}

Id floatingForm(Op op, MachineType type, bool withAvx) {
  const auto pick = [&](std::array<Id, 4> forms) {
    return forms[(withAvx ? 2 : 0) + (lir::is64Bit(type) ? 1 : 0)];
  };
  switch (op) {
    case Op::Add: return pick({Id::kIdAddss, Id::kIdAddsd, Id::kIdVaddss, Id::kIdVaddsd});
    case Op::Subtract: return pick({Id::kIdSubss, Id::kIdSubsd, Id::kIdVsubss, Id::kIdVsubsd});
    case Op::Multiply: return pick({Id::kIdMulss, Id::kIdMulsd, Id::kIdVmulss, Id::kIdVmulsd});
    case Op::Divide: return pick({Id::kIdDivss, Id::kIdDivsd, Id::kIdVdivss, Id::kIdVdivsd});
    case Op::And: return withAvx ? Id::kIdVandps : Id::kIdAndps;
    case Op::Xor: return withAvx ? Id::kIdVxorps : Id::kIdXorps;
    case Op::SquareRoot: return pick({Id::kIdSqrtss, Id::kIdSqrtsd, Id::kIdVsqrtss, Id::kIdVsqrtsd});
    case Op::Convert: return pick({Id::kIdCvtss2sd, Id::kIdCvtsd2ss, Id::kIdVcvtss2sd, Id::kIdVcvtsd2ss});
    default: DEMI_UNREACHABLE("not a floating-point operation");
  }
}

}  // namespace

void X64Assembler::binary(Op op, MachineType type, Reg to, Reg left, Source right) {
  if (lir::isFloating(type)) {
    floatingBinary(op, type, to, left, right);
  } else if (op == Op::Divide || op == Op::Remainder || op == Op::MultiplyHigh) {
    widening(op, type, to, left, right.reg);
  } else if (ir::isShift(op)) {
    shift(op, type, to, left, right);
  } else if (!tryThreeAddress(op, type, to, left, right)) {
    integerBinary(op, type, to, left, right);
  }
}

void X64Assembler::integerBinary(Op op, MachineType type, Reg to, Reg left, const Source& right) {
  Id instruction = integerFormsOf(op).plain;
  if (to == left || !right.uses(to)) {
    move(type, to, left);
    as.emit(instruction, gp(to, type), operand(type, right));
    return;
  }
  // Copying `left` first would destroy `right`.
  if (right.isMemory()) load(storageOf(type), to, right.address, MemoryOrder::Plain);
  if (op == Op::Subtract) {
    as.neg(gp(to, type));
    instruction = Id::kIdAdd;
  }
  as.emit(instruction, gp(to, type), gp(left, type));
}

// The forms that save a move, or are quicker or shorter.
bool X64Assembler::tryThreeAddress(Op op, MachineType type, Reg to, Reg left, const Source& right) {
  const auto lea = [&](Address sum) { as.lea(gp(to, type), mem(sum, 3)); };
  const int64_t bits = right.bits;
  if (right.isRegister()) {
    if (op != Op::Add || (!right.isModified() && (to == left || to == right.reg))) return false;
    lea({.base = left, .index = right.reg, .shift = static_cast<uint8_t>(bits)});
  } else if (right.isImmediate() && op == Op::And && (bits == UINT8_MAX || bits == UINT16_MAX)) {
    narrow(bits == UINT8_MAX ? JavaType::Boolean : JavaType::Char, to, left);
  } else if (right.isImmediate() && op == Op::And && bits == UINT32_MAX) {
    as.mov(gp(to, 2), gp(left, 2));
  } else if (right.isImmediate() && op == Op::Add && fitsInt32(bits) && to != left) {
    lea({.base = left, .offset = static_cast<int32_t>(bits)});
  } else if (right.isImmediate() && op == Op::Multiply && (bits == 3 || bits == 5 || bits == 9)) {
    lea({.base = left, .index = left, .shift = static_cast<uint8_t>(std::countr_zero(uint64_t(bits - 1)))});
  } else if (right.isImmediate() && op == Op::Multiply && fitsInt32(bits)) {
    as.imul(gp(to, type), gp(left, type), bits);
  } else {
    return false;
  }
  return true;
}

void X64Assembler::shift(Op op, MachineType type, Reg to, Reg left, const Source& right) {
  const IntegerForms forms = integerFormsOf(op);
  if (right.isImmediate()) {
    const int64_t count = right.bits & (lir::is64Bit(type) ? 63 : 31);
    if (op == Op::RotateRight && hasBmi2_) {
      as.rorx(gp(to, type), gp(left, type), count);
    } else {
      move(type, to, left);
      as.emit(forms.plain, gp(to, type), count);
    }
  } else if (hasBmi2_ && forms.withBmi2 != Id::kIdNone) {
    as.emit(forms.withBmi2, gp(to, type), gp(left, type), gp(right.reg, type));
  } else {
    move(type, kScratch, left);
    move(MachineType::Int32, kRcx, right.reg);
    as.emit(forms.plain, gp(kScratch, type), x86::cl);
    move(type, to, kScratch);
  }
}

// The operations that work in rdx:rax.
void X64Assembler::widening(Op op, MachineType type, Reg to, Reg left, Reg right) {
  if (right == kRax || right == kRdx) move(type, kScratch, std::exchange(right, kScratch));
  move(type, kRax, left);
  if (op == Op::MultiplyHigh) {
    as.imul(gp(right, type));
  } else {
    // Dividing the smallest value by -1 would trap.
    const asmjit::Label divide = as.newLabel();
    const asmjit::Label done = as.newLabel();
    as.cmp(gp(right, type), -1);
    as.short_().jne(divide);
    if (op == Op::Divide) {
      as.neg(gp(kRax, type));
    } else {
      loadConstant(type, kRdx, 0);
    }
    as.short_().jmp(done);
    as.bind(divide);
    as.emit(lir::is64Bit(type) ? Id::kIdCqo : Id::kIdCdq);
    as.idiv(gp(right, type));
    as.bind(done);
  }
  move(type, to, op == Op::Divide ? kRax : kRdx);
}

void X64Assembler::floatingBinary(Op op, MachineType type, Reg to, Reg left, const Source& right) {
  const Id instruction = floatingForm(op, type, hasAvx_);
  if (hasAvx_) {
    as.emit(instruction, xmm(to), xmm(left), operand(type, right));
    return;
  }
  const bool isInTheWay = to != left && right.uses(to);
  if (isInTheWay) move(type, kFloatingScratch, to);
  move(type, to, left);
  as.emit(instruction, xmm(to), operand(type, isInTheWay ? kFloatingScratch : right));
}

void X64Assembler::unary(Op op, MachineType type, Reg to, Reg from) {
  if (lir::isFloating(type)) {
    floatingUnary(op, type, to, from);
  } else if (op == Op::Negate || op == Op::ReverseBytes) {
    move(type, to, from);
    as.emit(integerFormsOf(op).plain, gp(to, type));
  } else {
    as.emit(integerFormsOf(op).plain, gp(to, type), gp(from, type));
  }
}

x86::RoundImm X64Assembler::roundingOf(Op op) {
  const x86::RoundImm directed = op == Op::Floor ? x86::RoundImm::kDown : x86::RoundImm::kUp;
  return (op == Op::RoundToEven ? x86::RoundImm::kNearest : directed) | x86::RoundImm::kSuppress;
}

// A scalar instruction keeps the rest of its target, and so waits for it. Each of these makes that the input.
void X64Assembler::floatingUnary(Op op, MachineType type, Reg to, Reg from) {
  const bool isDouble = lir::is64Bit(type);
  if (op == Op::Negate || op == Op::Abs) {
    const int64_t sign = isDouble ? INT64_MIN : INT32_MIN;
    loadConstant(type, kFloatingScratch, op == Op::Negate ? sign : ~sign);
    floatingBinary(op == Op::Negate ? Op::Xor : Op::And, type, to, from, kFloatingScratch);
  } else if (op == Op::SquareRoot || op == Op::Convert) {
    if (!hasAvx_) move(type, to, std::exchange(from, to));
    floatingBinary(op, type, to, from, from);
  } else {
    move(type, to, from);
    as.emit(isDouble ? Id::kIdRoundsd : Id::kIdRoundss, xmm(to), xmm(to), roundingOf(op));
  }
}

void X64Assembler::multiplyAdd(Op op, MachineType type, Reg to, Reg left, Reg right, Reg addend) {
  DEMI_ASSERT(op == Op::Add && lir::isFloating(type));
  const bool isDouble = lir::is64Bit(type);
  if (to == addend) {
    as.emit(isDouble ? Id::kIdVfmadd231sd : Id::kIdVfmadd231ss, xmm(to), xmm(left), xmm(right));
    return;
  }
  if (to == right) std::swap(left, right);
  move(type, to, left);
  as.emit(isDouble ? Id::kIdVfmadd213sd : Id::kIdVfmadd213ss, xmm(to), xmm(right), xmm(addend));
}

void X64Assembler::convert(MachineType toType, Reg to, MachineType fromType, Reg from) {
  if (lir::isFloating(toType) && lir::isFloating(fromType)) {
    floatingUnary(Op::Convert, fromType, to, from);
  } else if (lir::isFloating(toType)) {
    as.xorps(xmm(to), xmm(to));
    as.emit(lir::is64Bit(toType) ? Id::kIdCvtsi2sd : Id::kIdCvtsi2ss, xmm(to), gp(from, fromType));
  } else if (lir::isFloating(fromType)) {
    const Saturation saturation{as.newLabel(), as.newLabel(), gp(to, toType), xmm(from),
                                lir::is64Bit(fromType)};
    as.emit(saturation.isDouble ? Id::kIdCvttsd2si : Id::kIdCvttss2si, saturation.result, saturation.input);
    as.cmp(saturation.result, 1);  // overflows for the smallest value only
    as.jo(saturation.start);
    as.bind(saturation.done);
    saturations_.push_back(saturation);
  } else if (lir::is64Bit(toType)) {
    as.movsxd(gp64(to), gp(from, 2));
  } else {
    as.mov(gp(to, 2), gp(from, 2));
  }
}

void X64Assembler::emitSaturation(const Saturation& saturation) {
  const asmjit::Label notANumber = as.newLabel();
  as.bind(saturation.start);
  as.xorps(xmm(kFloatingScratch), xmm(kFloatingScratch));
  as.emit(saturation.isDouble ? Id::kIdUcomisd : Id::kIdUcomiss, saturation.input, xmm(kFloatingScratch));
  as.short_().jp(notANumber);
  as.jb(saturation.done);
  as.not_(saturation.result);
  as.jmp(saturation.done);
  as.bind(notANumber);
  as.xor_(saturation.result, saturation.result);
  as.jmp(saturation.done);
}

}  // namespace demi::codegen::x64
