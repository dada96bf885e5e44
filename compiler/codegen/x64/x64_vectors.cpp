// Vectors, with AVX2. One of 16 bytes or less takes the instruction's shorter form, and what lies past its
// lanes is of no account.

#include <algorithm>
#include <cstring>

#include "compiler/codegen/x64/x64_assembler.h"

namespace demi::codegen::x64 {
namespace {

constexpr uint32_t kHalfSize = 16;
constexpr Id kNone = Id::kIdNone;

// An instruction for integers of 8, 16, 32 and 64 bits, for floats and for doubles.
struct ByLane {
  std::array<Id, 6> forms;

  constexpr Id operator[](JavaType type) const {
    return forms[sizeShiftOf(type) + (isFloating(type) ? 2 : 0)];
  }
};

constexpr ByLane lanewiseForms(Op op) {
  using enum Id;
  switch (op) {
    case Op::Add: return {kIdVpaddb, kIdVpaddw, kIdVpaddd, kIdVpaddq, kIdVaddps, kIdVaddpd};
    case Op::Subtract: return {kIdVpsubb, kIdVpsubw, kIdVpsubd, kIdVpsubq, kIdVsubps, kIdVsubpd};
    case Op::Multiply: return {kNone, kIdVpmullw, kIdVpmulld, kNone, kIdVmulps, kIdVmulpd};
    case Op::Divide: return {kNone, kNone, kNone, kNone, kIdVdivps, kIdVdivpd};
    case Op::And: return {kIdVpand, kIdVpand, kIdVpand, kIdVpand, kIdVandps, kIdVandpd};
    case Op::Or: return {kIdVpor, kIdVpor, kIdVpor, kIdVpor};
    case Op::Xor: return {kIdVpxor, kIdVpxor, kIdVpxor, kIdVpxor, kIdVxorps, kIdVxorpd};
    case Op::ShiftLeft: return {kNone, kIdVpsllw, kIdVpslld, kIdVpsllq};
    case Op::ShiftRight: return {kNone, kIdVpsraw, kIdVpsrad};
    case Op::ShiftRightUnsigned: return {kNone, kIdVpsrlw, kIdVpsrld, kIdVpsrlq};
    case Op::Abs: return {kIdVpabsb, kIdVpabsw, kIdVpabsd};
    case Op::SquareRoot: return {kNone, kNone, kNone, kNone, kIdVsqrtps, kIdVsqrtpd};
    case Op::Minimum: return {kIdVpminsb, kIdVpminsw, kIdVpminsd, kNone, kIdVminps, kIdVminpd};
    case Op::Maximum: return {kIdVpmaxsb, kIdVpmaxsw, kIdVpmaxsd, kNone, kIdVmaxps, kIdVmaxpd};
    default: DEMI_UNREACHABLE("not an operation on lanes");
  }
}

constexpr ByLane kUnsignedMinimum{Id::kIdVpminub, Id::kIdVpminuw};
constexpr ByLane kUnsignedMaximum{Id::kIdVpmaxub, Id::kIdVpmaxuw};
constexpr ByLane kEqualLanes{Id::kIdVpcmpeqb, Id::kIdVpcmpeqw, Id::kIdVpcmpeqd, Id::kIdVpcmpeqq};
constexpr ByLane kGreaterLanes{Id::kIdVpcmpgtb, Id::kIdVpcmpgtw, Id::kIdVpcmpgtd, Id::kIdVpcmpgtq};
constexpr ByLane kBroadcast{Id::kIdVpbroadcastb, Id::kIdVpbroadcastw, Id::kIdVpbroadcastd,
                            Id::kIdVpbroadcastq, Id::kIdVpbroadcastd, Id::kIdVpbroadcastq};
constexpr ByLane kInterleave{Id::kIdVpunpcklbw, Id::kIdVpunpcklwd, Id::kIdVpunpckldq, Id::kIdVpunpcklqdq};

// By the wider type.
constexpr ByLane extensionsOf(JavaType from) {
  using enum Id;
  switch (from) {
    case JavaType::Boolean: return {kNone, kIdVpmovzxbw, kIdVpmovzxbd, kIdVpmovzxbq};
    case JavaType::Byte: return {kNone, kIdVpmovsxbw, kIdVpmovsxbd, kIdVpmovsxbq};
    case JavaType::Char: return {kNone, kNone, kIdVpmovzxwd, kIdVpmovzxwq};
    case JavaType::Short: return {kNone, kNone, kIdVpmovsxwd, kIdVpmovsxwq};
    case JavaType::Int: return {kNone, kNone, kNone, kIdVpmovsxdq, kIdVcvtdq2ps, kIdVcvtdq2pd};
    case JavaType::Float: return {kNone, kNone, kNone, kNone, kNone, kIdVcvtps2pd};
    default: DEMI_UNREACHABLE("nothing is wider");
  }
}

x86::Vec vec(Reg reg, uint32_t size) {
  const uint32_t id = lir::numberOf(reg);
  return size > kHalfSize ? x86::Vec(x86::ymm(id)) : x86::Vec(x86::xmm(id));
}

}  // namespace

// One operation's registers, in the size of its result.
struct X64Assembler::VectorRegisters {
  x86::Vec to;
  x86::Vec a;
  x86::Vec b;
  x86::Vec scratch;
  x86::Vec spare;
};

x86::Mem X64Assembler::vectorLiteral(const VectorBytes& bytes, uint32_t size) {
  auto found = std::ranges::find(vectorLiterals_, bytes, &VectorLiteral::bytes);
  if (found == vectorLiterals_.end()) found = vectorLiterals_.insert(found, {bytes, as.newLabel()});
  return x86::ptr(found->label, 0, std::max(size, kHalfSize));
}

x86::Mem X64Assembler::inEveryLane(const Lanes& lanes, uint64_t bits) {
  VectorBytes bytes{};
  const size_t width = size_t{1} << sizeShiftOf(lanes.type);
  for (size_t at = 0; at < bytes.size(); at += width) std::memcpy(&bytes[at], &bits, width);
  return vectorLiteral(bytes, lanes.size());
}

void X64Assembler::moveVector(Reg to, Reg from) {
  if (to != from) as.vmovaps(vec(to, ir::kLargestVector), vec(from, ir::kLargestVector));
}

void X64Assembler::loadVector(uint32_t size, Reg to, Address from) {
  const Id narrow = size == sizeof(int32_t) ? Id::kIdVmovd : Id::kIdVmovq;
  as.emit(size < kHalfSize ? narrow : Id::kIdVmovdqu, vec(to, size), mem(from, std::countr_zero(size)));
}

void X64Assembler::storeVector(uint32_t size, Address to, Reg from) {
  const Id narrow = size == sizeof(int32_t) ? Id::kIdVmovd : Id::kIdVmovq;
  as.emit(size < kHalfSize ? narrow : Id::kIdVmovdqu, mem(to, std::countr_zero(size)), vec(from, size));
}

void X64Assembler::loadVectorConstant(const Lanes& lanes, Reg to) {
  VectorBytes bytes{};
  std::memcpy(bytes.data(), lanes.bytes, lanes.size());
  as.vmovdqu(vec(to, lanes.size()), vectorLiteral(bytes, lanes.size()));
}

void X64Assembler::broadcast(const Lanes& lanes, Reg to, Reg from) {
  if (lir::bankOf(from) == lir::Bank::General) move(machineTypeOf(lanes.type), to, std::exchange(from, to));
  as.emit(kBroadcast[lanes.type], vec(to, lanes.size()), xmm(from));
}

void X64Assembler::upperHalf(uint32_t size, Reg to, Reg from) {
  if (size > kHalfSize) {
    as.vextracti128(xmm(to), vec(from, size), 1);
  } else {
    as.vpsrldq(xmm(to), xmm(from), size / 2);
  }
}

// While the registers' upper halves are in use, the SSE instructions of C code and of the stubs are slow.
void X64Assembler::endVectors() { as.vzeroupper(); }

void X64Assembler::lanewise(const Lanes& lanes, Reg to, const VectorOperands& operands, Reg spare) {
  if (lanes.op == Op::Convert) return convertLanes(lanes, to, operands.first, spare);
  const uint32_t size = lanes.size();
  const VectorRegisters r{vec(to, size), vec(operands.first, size), vec(operands.second.reg, size),
                          vec(kFloatingScratch, size), vec(spare, size)};
  if (lanes.op == Op::Select) {
    as.vpblendvb(r.to, vec(operands.third, size), r.b, r.a);
  } else if (lanes.op == Op::MultiplyAdd) {
    as.vmovaps(r.scratch, vec(operands.third, size));
    as.emit(lanes.type == JavaType::Double ? Id::kIdVfmadd231pd : Id::kIdVfmadd231ps, r.scratch, r.a, r.b);
    as.vmovaps(r.to, r.scratch);
  } else if (ir::isShift(lanes.op)) {
    shiftLanes(lanes, r, operands.second);
  } else if (isFloating(lanes.type)) {
    floatingLanes(lanes, r);
  } else if (lanes.type != JavaType::Long || !tryLongLanes(lanes, r)) {
    integerLanes(lanes, r);
  }
}

void X64Assembler::integerLanes(const Lanes& lanes, const VectorRegisters& r) {
  const JavaType type = lanes.type;
  if (lanes.op == Op::Negate) {
    as.vpxor(r.scratch, r.scratch, r.scratch);
    as.emit(lanewiseForms(Op::Subtract)[type], r.to, r.scratch, r.a);
  } else if (lanes.op == Op::Abs) {
    as.emit(lanewiseForms(Op::Abs)[type], r.to, r.a);
  } else if (lanes.op == Op::Compare) {
    as.emit((lanes.condition == ConditionCode::Equal ? kEqualLanes : kGreaterLanes)[type], r.to, r.a, r.b);
  } else if (ir::isUnsigned(type) && (lanes.op == Op::Minimum || lanes.op == Op::Maximum)) {
    as.emit((lanes.op == Op::Minimum ? kUnsignedMinimum : kUnsignedMaximum)[type], r.to, r.a, r.b);
  } else {
    as.emit(lanewiseForms(lanes.op)[type], r.to, r.a, r.b);
  }
}

// The operations that have no instruction for 64 bits.
bool X64Assembler::tryLongLanes(const Lanes& lanes, const VectorRegisters& r) {
  switch (lanes.op) {
    case Op::Multiply:
      // Of the halves' four products, the high ones' is out of range.
      as.vpsrlq(r.scratch, r.a, 32);
      as.vpmuludq(r.scratch, r.scratch, r.b);
      as.vpsrlq(r.spare, r.b, 32);
      as.vpmuludq(r.spare, r.spare, r.a);
      as.vpaddq(r.scratch, r.scratch, r.spare);
      as.vpsllq(r.scratch, r.scratch, 32);
      as.vpmuludq(r.to, r.a, r.b);
      as.vpaddq(r.to, r.to, r.scratch);
      return true;
    case Op::Abs:
      as.vpxor(r.scratch, r.scratch, r.scratch);
      as.vpsubq(r.scratch, r.scratch, r.a);
      as.vblendvpd(r.to, r.a, r.scratch, r.a);
      return true;
    case Op::Minimum:
    case Op::Maximum:
      as.vpcmpgtq(r.scratch, r.a, r.b);
      as.vblendvpd(r.to, lanes.op == Op::Minimum ? r.a : r.b, lanes.op == Op::Minimum ? r.b : r.a, r.scratch);
      return true;
    default: return false;
  }
}

void X64Assembler::shiftLanes(const Lanes& lanes, const VectorRegisters& r, const Source& count) {
  const bool isLong = lanes.type == JavaType::Long;
  const auto shift = [&](Op op, const x86::Vec& to, const x86::Vec& from) {
    const Id left = isLong ? Id::kIdVpsllvq : Id::kIdVpsllvd;
    const Id right = isLong ? Id::kIdVpsrlvq : Id::kIdVpsrlvd;
    if (count.isImmediate()) {
      as.emit(lanewiseForms(op)[lanes.type], to, from, count.bits);
    } else {
      as.emit(op == Op::ShiftRight ? Id::kIdVpsravd : op == Op::ShiftLeft ? left : right, to, from, r.b);
    }
  };
  if (!isLong || lanes.op != Op::ShiftRight) return shift(lanes.op, r.to, r.a);
  // A negative value is inverted, shifted without sign, and inverted back.
  as.vpxor(r.scratch, r.scratch, r.scratch);
  as.vpcmpgtq(r.scratch, r.scratch, r.a);
  as.vpxor(r.spare, r.a, r.scratch);
  shift(Op::ShiftRightUnsigned, r.spare, r.spare);
  as.vpxor(r.to, r.spare, r.scratch);
}

void X64Assembler::floatingLanes(const Lanes& lanes, const VectorRegisters& r) {
  const JavaType type = lanes.type;
  const bool isDouble = type == JavaType::Double;
  const uint64_t sign = uint64_t{1} << (isDouble ? 63 : 31);
  const Id compare = isDouble ? Id::kIdVcmppd : Id::kIdVcmpps;
  const Id blend = isDouble ? Id::kIdVblendvpd : Id::kIdVblendvps;
  switch (lanes.op) {
    case Op::Negate: as.emit(lanewiseForms(Op::Xor)[type], r.to, r.a, inEveryLane(lanes, sign)); break;
    case Op::Abs: as.emit(lanewiseForms(Op::And)[type], r.to, r.a, inEveryLane(lanes, ~sign)); break;
    case Op::SquareRoot: as.emit(lanewiseForms(lanes.op)[type], r.to, r.a); break;
    case Op::Floor:
    case Op::Ceiling:
    case Op::RoundToEven:
      as.emit(isDouble ? Id::kIdVroundpd : Id::kIdVroundps, r.to, r.a, roundingOf(lanes.op));
      break;
    case Op::Compare: {
      const auto greater =
          lanes.condition == ConditionCode::Greater ? x86::VCmpImm::kGT_OQ : x86::VCmpImm::kGE_OQ;
      as.emit(compare, r.to, r.a, r.b,
              lanes.condition == ConditionCode::Equal ? x86::VCmpImm::kEQ_OQ : greater);
      break;
    }
    case Op::Minimum:
    case Op::Maximum:
      // Given two zeros or a NaN, the instruction answers with its second operand. So the sign of `a` decides
      // which comes second, and a NaN that came first is put back.
      as.emit(blend, lanes.op == Op::Minimum ? r.scratch : r.spare, r.a, r.b, r.a);
      as.emit(blend, lanes.op == Op::Minimum ? r.spare : r.scratch, r.b, r.a, r.a);
      as.emit(lanewiseForms(lanes.op)[type], r.spare, r.scratch, r.spare);
      as.emit(compare, r.to, r.scratch, r.scratch, x86::VCmpImm::kUNORD_Q);
      as.emit(blend, r.to, r.spare, r.scratch, r.to);
      break;
    default: as.emit(lanewiseForms(lanes.op)[type], r.to, r.a, r.b);
  }
}

void X64Assembler::convertLanes(const Lanes& lanes, Reg to, Reg from, Reg spare) {
  const x86::Vec result = vec(to, lanes.size());
  const x86::Vec input = vec(from, lanes.inputSize());
  if (isFloating(lanes.from) && lanes.type == JavaType::Int) {
    saturateLanes(lanes, to, from, spare);
  } else if (lanes.from == JavaType::Double) {
    as.vcvtpd2ps(result, input);
  } else if (lanes.size() < lanes.inputSize()) {
    truncateLanes(lanes, to, from);
  } else {
    as.emit(extensionsOf(lanes.from)[lanes.type], result, input);
  }
}

// The instructions give the smallest Int for whatever does not fit, and Java wants that only below the range.
void X64Assembler::saturateLanes(const Lanes& lanes, Reg to, Reg from, Reg spare) {
  const Lanes input{.type = lanes.from, .count = lanes.count};
  const x86::Vec value = vec(from, input.size());
  const x86::Vec ordered = vec(kFloatingScratch, input.size());
  const bool isDouble = lanes.from == JavaType::Double;
  as.emit(isDouble ? Id::kIdVcmppd : Id::kIdVcmpps, ordered, value, value, x86::VCmpImm::kORD_Q);
  as.vandps(ordered, ordered, value);
  if (isDouble) {
    as.vminpd(ordered, ordered, inEveryLane(input, std::bit_cast<uint64_t>(double{INT32_MAX})));
    as.vcvttpd2dq(xmm(to), ordered);
    return;
  }
  const x86::Vec isTooLarge = vec(spare, input.size());
  as.vcmpps(isTooLarge, ordered, inEveryLane(input, std::bit_cast<uint32_t>(0x1p31F)), x86::VCmpImm::kGE_OQ);
  as.vcvttps2dq(ordered, ordered);
  as.vpxor(vec(to, input.size()), ordered, isTooLarge);
}

// A shuffle gathers the low bytes, but within each half of the register.
void X64Assembler::truncateLanes(const Lanes& lanes, Reg to, Reg from) {
  const uint32_t size = lanes.inputSize();
  const uint32_t narrow = 1U << sizeShiftOf(lanes.type);
  const uint32_t wide = 1U << sizeShiftOf(lanes.from);
  VectorBytes picks{};
  for (uint32_t i = 0; i < picks.size(); ++i)
    picks[i] = ((i % kHalfSize / narrow * wide) + (i % narrow)) % kHalfSize;
  as.vpshufb(vec(to, size), vec(from, size), vectorLiteral(picks, size));
  if (size <= kHalfSize) return;
  upperHalf(size, kFloatingScratch, to);
  const JavaType half = ir::integerOfSize(std::countr_zero(lanes.size() / 2));
  as.emit(kInterleave[half], xmm(to), xmm(to), xmm(kFloatingScratch));
}

}  // namespace demi::codegen::x64
