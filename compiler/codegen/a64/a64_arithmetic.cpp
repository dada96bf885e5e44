#include "compiler/codegen/a64/a64_assembler.h"

namespace demi::codegen::a64 {
namespace {

Id integerInstruction(Op op) {
  switch (op) {
    case Op::Add: return Id::kIdAdd;
    case Op::Subtract: return Id::kIdSub;
    case Op::Multiply: return Id::kIdMul;
    case Op::MultiplyHigh: return Id::kIdSmulh;
    case Op::Divide: return Id::kIdSdiv;  // the smallest value over -1 is itself, as in Java
    case Op::And: return Id::kIdAnd;
    case Op::Or: return Id::kIdOrr;
    case Op::Xor: return Id::kIdEor;
    case Op::ShiftLeft: return Id::kIdLsl;
    case Op::ShiftRight: return Id::kIdAsr;
    case Op::ShiftRightUnsigned: return Id::kIdLsr;
    case Op::RotateRight: return Id::kIdRor;
    case Op::Negate: return Id::kIdNeg;
    case Op::LeadingZeros: return Id::kIdClz;
    case Op::ReverseBytes: return Id::kIdRev;
    default: DEMI_UNREACHABLE("not an integer operation");
  }
}

arm::Shift modifierOf(const Source& source) {
  const auto amount = static_cast<uint32_t>(source.bits);
  if (source.modifier == Op::Convert) return arm::sxtw(0);
  if (source.modifier == Op::ShiftLeft) return arm::lsl(amount);
  return source.modifier == Op::ShiftRight ? arm::asr(amount) : arm::lsr(amount);
}

}  // namespace

Id floatingInstruction(Op op) {
  switch (op) {
    case Op::Add: return Id::kIdFadd_v;
    case Op::Subtract: return Id::kIdFsub_v;
    case Op::Multiply: return Id::kIdFmul_v;
    case Op::Divide: return Id::kIdFdiv_v;
    case Op::Minimum: return Id::kIdFmin_v;
    case Op::Maximum: return Id::kIdFmax_v;
    case Op::Negate: return Id::kIdFneg_v;
    case Op::Abs: return Id::kIdFabs_v;
    case Op::SquareRoot: return Id::kIdFsqrt_v;
    case Op::Floor: return Id::kIdFrintm_v;
    case Op::Ceiling: return Id::kIdFrintp_v;
    case Op::RoundToEven: return Id::kIdFrintn_v;
    default: DEMI_UNREACHABLE("not a floating-point operation");
  }
}

bool isArithmeticImmediate(int64_t value) {
  constexpr uint64_t kField = 0xfff;
  const uint64_t magnitude = value < 0 ? -static_cast<uint64_t>(value) : value;
  return (magnitude & ~kField) == 0 || (magnitude & ~(kField << 12)) == 0;
}

bool isLogicalImmediate(MachineType type, int64_t value) {
  return lir::is64Bit(type) ? arm::Utils::isLogicalImm(value, 64)
                            : arm::Utils::isLogicalImm(static_cast<uint32_t>(value), 32);
}

Reg A64Assembler::inRegister(MachineType type, const Source& source, Reg spare) {
  if (source.isRegister()) return source.reg;
  if (source.isImmediate()) {
    loadConstant(type, spare, source.bits);
  } else {
    load(storageOf(type), spare, source.address, MemoryOrder::Plain);
  }
  return spare;
}

void A64Assembler::binary(Op op, MachineType type, Reg to, Reg left, Source right) {
  if (lir::isFloating(type)) {
    const Reg second = inRegister(type, right, kFloatingScratch);
    as.emit(floatingInstruction(op), anyRegister(to, type), anyRegister(left, type),
            anyRegister(second, type));
    return;
  }
  if (right.isImmediate() && tryImmediate(op, type, to, left, right.bits)) return;
  const arm::Gp second = gp(inRegister(type, right, kValueScratch), type);
  if (op == Op::Remainder) {
    as.sdiv(gp(kAddressScratch, type), gp(left, type), second);
    as.msub(gp(to, type), gp(kAddressScratch, type), second, gp(left, type));
  } else if (right.isModified()) {
    as.emit(integerInstruction(op), gp(to, type), gp(left, type), second, asmjit::Imm(modifierOf(right)));
  } else {
    as.emit(integerInstruction(op), gp(to, type), gp(left, type), second);
  }
}

bool A64Assembler::tryImmediate(Op op, MachineType type, Reg to, Reg left, int64_t bits) {
  const bool isWide = lir::is64Bit(type);
  const auto emit = [&](Id instruction, auto... rest) {
    as.emit(instruction, gp(to, type), gp(left, type), rest...);
  };
  if ((op == Op::Add || op == Op::Subtract) && isArithmeticImmediate(bits)) {
    emit((op == Op::Add) == (bits >= 0) ? Id::kIdAdd : Id::kIdSub, std::abs(bits));
  } else if (op == Op::Xor && bits == -1) {
    emit(Id::kIdMvn);
  } else if (op >= Op::And && op <= Op::Xor && isLogicalImmediate(type, bits)) {
    emit(integerInstruction(op), isWide ? bits : static_cast<uint32_t>(bits));
  } else if (ir::isShift(op)) {
    emit(integerInstruction(op), bits & (isWide ? 63 : 31));
  } else if (op == Op::Multiply && bits > 2 && std::has_single_bit(static_cast<uint64_t>(bits - 1))) {
    emit(Id::kIdAdd, gp(left, type),
         asmjit::Imm(arm::lsl(std::countr_zero(static_cast<uint64_t>(bits - 1)))));
  } else {
    return false;
  }
  return true;
}

void A64Assembler::unary(Op op, MachineType type, Reg to, Reg from) {
  if (lir::isFloating(type)) {
    as.emit(floatingInstruction(op), anyRegister(to, type), anyRegister(from, type));
  } else if (op == Op::BitCount) {
    const arm::VecV bytes = arm::v(lir::numberOf(kFloatingScratch));
    move(type, kFloatingScratch, from);
    as.cnt(bytes.b8(), bytes.b8());
    as.addv(bytes.b(), bytes.b8());
    move(MachineType::Int32, to, kFloatingScratch);
  } else if (op == Op::TrailingZeros) {
    as.rbit(gp(to, type), gp(from, type));
    as.clz(gp(to, type), gp(to, type));
  } else {
    as.emit(integerInstruction(op), gp(to, type), gp(from, type));
  }
}

void A64Assembler::multiplyAdd(Op op, MachineType type, Reg to, Reg left, Reg right, Reg addend) {
  const Id ofIntegers = op == Op::Add ? Id::kIdMadd : Id::kIdMsub;
  as.emit(lir::isFloating(type) ? Id::kIdFmadd_v : ofIntegers, anyRegister(to, type), anyRegister(left, type),
          anyRegister(right, type), anyRegister(addend, type));
}

// fcvtzs saturates and turns NaN into 0, just as Java does.
void A64Assembler::convert(MachineType toType, Reg to, MachineType fromType, Reg from) {
  Id instruction = Id::kIdSxtw;
  if (lir::isFloating(toType)) {
    instruction = lir::isFloating(fromType) ? Id::kIdFcvt_v : Id::kIdScvtf_v;
  } else if (lir::isFloating(fromType)) {
    instruction = Id::kIdFcvtzs_v;
  } else if (!lir::is64Bit(toType)) {
    instruction = Id::kIdMov;
    fromType = toType;
  }
  as.emit(instruction, anyRegister(to, toType), anyRegister(from, fromType));
}

void A64Assembler::narrow(JavaType type, Reg to, Reg from) {
  const Id ofByte = type == JavaType::Byte ? Id::kIdSxtb : Id::kIdUxtb;
  const Id ofHalf = type == JavaType::Short ? Id::kIdSxth : Id::kIdUxth;
  as.emit(sizeShiftOf(type) == 0 ? ofByte : ofHalf, w(to), w(from));
}

}  // namespace demi::codegen::a64
