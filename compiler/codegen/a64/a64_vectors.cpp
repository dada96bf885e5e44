// Vectors, with NEON. Every operation works on all 16 bytes, and what lies past its lanes is of no account.

#include <cstring>

#include "compiler/codegen/a64/a64_assembler.h"

namespace demi::codegen::a64 {
namespace {

arm::VecV vectorOf(Reg reg) { return arm::v(lir::numberOf(reg)); }

arm::VecV whole(Reg reg, uint32_t sizeShift) {
  const arm::VecV vector = vectorOf(reg);
  return std::array{vector.b16(), vector.h8(), vector.s4(), vector.d2()}[sizeShift];
}

arm::VecV lowerHalf(Reg reg, uint32_t sizeShift) {
  const arm::VecV vector = vectorOf(reg);
  return std::array<arm::VecD, 3>{vector.b8(), vector.h4(), vector.s2()}[sizeShift].as<arm::VecV>();
}

// The register as the `size` bytes that are loaded or stored.
arm::Vec inMemory(Reg reg, uint32_t size) {
  const arm::VecV vector = vectorOf(reg);
  return std::array<arm::Vec, 4>{vector.h(), vector.s(), vector.d(), vector.q()}[std::countr_zero(size) - 1];
}

Id comparingInstruction(const Lanes& lanes) {
  if (!isFloating(lanes.type)) return lanes.condition == ConditionCode::Equal ? Id::kIdCmeq_v : Id::kIdCmgt_v;
  if (lanes.condition == ConditionCode::Equal) return Id::kIdFcmeq_v;
  return lanes.condition == ConditionCode::Greater ? Id::kIdFcmgt_v : Id::kIdFcmge_v;
}

Id lanewiseInstruction(const Lanes& lanes) {
  if (lanes.op == Op::Compare) return comparingInstruction(lanes);
  if (isFloating(lanes.type)) return floatingInstruction(lanes.op);
  switch (lanes.op) {
    case Op::Add: return Id::kIdAdd_v;
    case Op::Subtract: return Id::kIdSub_v;
    case Op::Multiply: return Id::kIdMul_v;
    case Op::And: return Id::kIdAnd_v;
    case Op::Or: return Id::kIdOrr_v;
    case Op::Xor: return Id::kIdEor_v;
    case Op::ShiftLeft: return Id::kIdShl_v;
    case Op::ShiftRight: return Id::kIdSshr_v;
    case Op::ShiftRightUnsigned: return Id::kIdUshr_v;
    case Op::Negate: return Id::kIdNeg_v;
    case Op::Abs: return Id::kIdAbs_v;
    case Op::Minimum: return ir::isUnsigned(lanes.type) ? Id::kIdUmin_v : Id::kIdSmin_v;
    case Op::Maximum: return ir::isUnsigned(lanes.type) ? Id::kIdUmax_v : Id::kIdSmax_v;
    default: DEMI_UNREACHABLE("not an operation on lanes");
  }
}

}  // namespace

void A64Assembler::moveVector(Reg to, Reg from) {
  if (to != from) as.mov(whole(to, 0), whole(from, 0));
}

void A64Assembler::loadVector(uint32_t size, Reg to, Address from) {
  as.emit(Id::kIdLdr_v, inMemory(to, size), mem(from, std::countr_zero(size)));
}

void A64Assembler::storeVector(uint32_t size, Address to, Reg from) {
  as.emit(Id::kIdStr_v, inMemory(from, size), mem(to, std::countr_zero(size)));
}

void A64Assembler::loadVectorConstant(const Lanes& lanes, Reg to) {
  std::array<int64_t, 2> halves{};
  std::memcpy(halves.data(), lanes.bytes, lanes.size());
  for (uint32_t i = 0; i < halves.size(); ++i) {
    loadConstant(MachineType::Int64, kValueScratch, halves[i]);
    as.ins(vectorOf(to).d(i), x(kValueScratch));
  }
}

void A64Assembler::broadcast(const Lanes& lanes, Reg to, Reg from) {
  const uint32_t sizeShift = sizeShiftOf(lanes.type);
  if (lir::bankOf(from) == lir::Bank::General) {
    as.dup(whole(to, sizeShift), gp(from, sizeShift == 3));
  } else {
    as.dup(whole(to, sizeShift), sizeShift == 3 ? vectorOf(from).d(0) : vectorOf(from).s(0));
  }
}

void A64Assembler::upperHalf(uint32_t size, Reg to, Reg from) {
  as.ext(whole(to, 0), whole(from, 0), whole(from, 0), size / 2);
}

void A64Assembler::lanewise(const Lanes& lanes, Reg to, const VectorOperands& operands, Reg spare) {
  const Op op = lanes.op;
  const uint32_t sizeShift = op >= Op::And && op <= Op::Xor ? 0 : sizeShiftOf(lanes.type);
  const auto v = [&](Reg reg) { return whole(reg, sizeShift); };
  const Reg a = operands.first;
  const Reg b = operands.second.reg;
  if (op == Op::Convert) {
    convertLanes(lanes, to, a);
  } else if (op == Op::Select) {
    selectLanes(to, a, b, operands.third);
  } else if (op == Op::MultiplyAdd) {
    moveVector(spare, operands.third);
    as.fmla(v(spare), v(a), v(b));
    moveVector(to, spare);
  } else if (lanes.type == JavaType::Long && (op == Op::Minimum || op == Op::Maximum)) {
    as.cmgt(v(spare), v(a), v(b));
    selectLanes(to, spare, op == Op::Maximum ? a : b, op == Op::Maximum ? b : a);
  } else if (operands.second.isImmediate()) {
    as.emit(lanewiseInstruction(lanes), v(to), v(a), operands.second.bits);
  } else if (ir::isShift(op)) {
    // A negative count shifts to the right.
    if (op != Op::ShiftLeft) as.neg(v(spare), v(b));
    as.emit(op == Op::ShiftRight ? Id::kIdSshl_v : Id::kIdUshl_v, v(to), v(a),
            v(op == Op::ShiftLeft ? b : spare));
  } else if (b == Reg::None) {
    as.emit(lanewiseInstruction(lanes), v(to), v(a));
  } else {
    as.emit(lanewiseInstruction(lanes), v(to), v(a), v(b));
  }
}

// The instruction overwrites its mask.
void A64Assembler::selectLanes(Reg to, Reg mask, Reg ifTrue, Reg ifFalse) {
  const Reg result = to == ifTrue || to == ifFalse ? kFloatingScratch : to;
  moveVector(result, mask);
  as.bsl(whole(result, 0), whole(ifTrue, 0), whole(ifFalse, 0));
  moveVector(to, result);
}

// Widths change by one step at a time.
void A64Assembler::convertLanes(const Lanes& lanes, Reg to, Reg from) {
  const uint32_t wanted = sizeShiftOf(lanes.type);
  uint32_t width = sizeShiftOf(lanes.from);
  const auto step = [&](Id instruction) {
    const Reg input = std::exchange(from, to);
    if (width < wanted) {
      as.emit(instruction, whole(to, width + 1), lowerHalf(input, width));
      ++width;
    } else {
      as.emit(instruction, lowerHalf(to, width - 1), whole(input, width));
      --width;
    }
  };
  if (isFloating(lanes.from) && isFloating(lanes.type)) {
    step(width < wanted ? Id::kIdFcvtl_v : Id::kIdFcvtn_v);
  } else if (isFloating(lanes.from)) {
    as.fcvtzs(whole(to, width), whole(std::exchange(from, to), width));
    if (width != wanted) step(Id::kIdSqxtn_v);
  } else {
    const Id extend = ir::isUnsigned(lanes.from) ? Id::kIdUxtl_v : Id::kIdSxtl_v;
    while (width != wanted) step(width < wanted ? extend : Id::kIdXtn_v);
    if (isFloating(lanes.type)) as.scvtf(whole(to, width), whole(from, width));
  }
}

}  // namespace demi::codegen::a64
