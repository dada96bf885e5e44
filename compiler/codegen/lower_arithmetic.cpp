#include <algorithm>

#include "compiler/codegen/code_emitter.h"
#include "compiler/codegen/lowering.h"

namespace demi::codegen {
namespace {

constexpr int bitsOf(MachineType type) { return lir::is64Bit(type) ? 64 : 32; }

// How many of an integer's bits may be set, counting from the lowest.
int significantBitsOf(const ir::Node& node) {
  if (node.type == ir::Type::Int)
    return node.range.min < 0 ? 64 : std::bit_width(static_cast<uint32_t>(node.range.max));
  if (node.op == Op::Convert && node.input(0)->type == ir::Type::Int)
    return significantBitsOf(*node.input(0));
  if ((node.op != Op::And && node.op != Op::ShiftRightUnsigned) || !node.input(1)->isConstant()) return 64;
  const auto constant = static_cast<uint64_t>(node.input(1)->bits);
  return node.op == Op::And ? std::bit_width(constant) : 64 - static_cast<int>(constant % 64);
}

}  // namespace

void Lowering::lowerBinary(const Node& node) {
  const MachineType type = typeOf(node);
  const Node* left = node.input(0);
  const Node* right = node.input(1);
  if (node.has(ir::kCommutes) && (selection_.isAbsorbed(left) || left->isConstant()) &&
      !selection_.isAbsorbed(right)) {
    std::swap(left, right);
  }
  const bool hasIntegerConstant = ir::isInteger(node.type) && right->isConstant();
  ValueId& result = values_[node.id].value;

  if (isUnsignedLoad(node) && selection_.isAbsorbed(node.input(0))) {
    lowerUnsignedLoad(node);
  } else if (isMaskOfLong(node) && selection_.isAbsorbed(node.input(0))) {
    result = computeWith(Op::And, type, valueOf(node.input(0)->input(0)), node.input(1)->bits);
  } else if (selection_.isAbsorbed(right) && right->op == Op::Multiply) {
    lowerMultiplyAdd(node, node.op, *right, left);
  } else if (hasIntegerConstant && (node.op == Op::Divide || node.op == Op::Remainder) && right->bits != 0) {
    const ValueId dividend = valueOf(left);
    result = divideByConstant({type, dividend, significantBitsOf(*left) < 64}, right->bits);
    if (node.op == Op::Remainder) {
      result = compute(Op::Subtract, type, dividend, computeWith(Op::Multiply, type, result, right->bits));
    }
  } else if (hasIntegerConstant) {
    result = computeWith(node.op, type, valueOf(left), right->bits);
  } else {
    const Reg first = input(left);
    const Source second = source(right, node.op);
    emitBinary(node.op, type, define(node), first, second);
  }
}

void Lowering::emitBinary(Op op, MachineType type, ValueId result, Reg left, Source right) {
  const Reg to = operand(result, Role::Output);
  emit([=](CodeEmitter& e) { e.as().binary(op, type, e(to), e(left), e(right)); },
       {.destroys = right.isImmediate() ? RegisterSet{} : cpu_.destroyedBy(op, type)});
}

lir::ValueId Lowering::compute(Op op, MachineType type, ValueId left, ValueId right) {
  const ValueId result = newValue(type);
  const Reg first = operand(left, Role::Input);
  emitBinary(op, type, result, first, operand(right, Role::Input));
  return result;
}

lir::ValueId Lowering::computeWith(Op op, MachineType type, ValueId left, int64_t constant) {
  if (op == Op::Multiply && constant > 0 && std::has_single_bit(static_cast<uint64_t>(constant))) {
    op = Op::ShiftLeft;
    constant = std::countr_zero(static_cast<uint64_t>(constant));
  }
  // Quicker than multiplying, and common in hash codes.
  if (op == Op::Multiply && constant > 3 && constant < INT32_MAX &&
      std::has_single_bit(static_cast<uint64_t>(constant + 1))) {
    return compute(Op::Subtract, type, computeWith(op, type, left, constant + 1), left);
  }
  if (!target_.fitsImmediate(op, type, constant)) {
    return compute(op, type, left, madeConstant(type, constant));
  }
  const ValueId result = newValue(type);
  emitBinary(op, type, result, operand(left, Role::Input), constant);
  return result;
}

// A constant that is not in the graph. An unrolled loop asks for the same few again and again.
lir::ValueId Lowering::madeConstant(MachineType type, int64_t bits) {
  constexpr size_t kMostRemembered = 8;
  const ir::Block& block = constantsBlock();
  const auto found = std::ranges::find_if(madeConstants_, [&](ValueId id) {
    const lir::Value& value = result_.program.values[id];
    return value.type == type && value.block == blockIds_[block.index] && result_.constants[id].bits == bits;
  });
  if (found != madeConstants_.end()) return *found;
  if (madeConstants_.size() == kMostRemembered) madeConstants_.erase(madeConstants_.begin());
  return madeConstants_.emplace_back(newConstant(type, {.bits = bits}, block));
}

lir::ValueId Lowering::convert(MachineType to, MachineType from, ValueId value) {
  const ValueId result = newValue(to);
  const Reg in = operand(value, Role::Input);
  const Reg out = operand(result, Role::Output);
  emit([=](CodeEmitter& e) { e.as().convert(to, e(out), from, e(in)); });
  return result;
}

// The same bits, which costs nothing if the old value dies here.
lir::ValueId Lowering::copyAs(MachineType type, ValueId value) {
  const ValueId result = newValue(type);
  const Reg in = operand(value, Role::Input);
  emit([=, out = operand(result, Role::Output)](CodeEmitter& e) { e.as().move(type, e(out), e(in)); });
  return result;
}

lir::ValueId Lowering::divideByConstant(const Dividend& dividend, int64_t divisor) {
  const auto& [type, value, isNatural] = dividend;
  const uint64_t magnitude = divisor < 0 ? -static_cast<uint64_t>(divisor) : divisor;
  ValueId quotient = value;
  if (!std::has_single_bit(magnitude)) {
    quotient = divideByMultiplying(dividend, magnitude);
  } else if (magnitude > 1) {
    // A shift rounds down, so a negative dividend first gets magnitude - 1 added.
    const int shift = std::countr_zero(magnitude);
    if (!isNatural) {
      const ValueId sign = shift == 1 ? value : computeWith(Op::ShiftRight, type, value, bitsOf(type) - 1);
      quotient = compute(Op::Add, type, computeWith(Op::ShiftRightUnsigned, type, sign, bitsOf(type) - shift),
                         value);
    }
    quotient = computeWith(Op::ShiftRight, type, quotient, shift);
  }
  return divisor > 0 ? quotient : compute(Op::Subtract, type, newConstant(type, {}, *block_), quotient);
}

// Granlund and Montgomery, "Division by invariant integers using multiplication", section 5: multiply by the
// reciprocal, scaled and rounded up, and add one if the dividend is negative.
lir::ValueId Lowering::divideByMultiplying(const Dividend& dividend, uint64_t divisor) {
  constexpr MachineType kWide = MachineType::Int64;
  const auto& [type, value, isNatural] = dividend;
  // For most divisors one bit less will do, and the reciprocal is then positive.
  const int fewer = static_cast<int>(std::bit_width(divisor)) - 1;
  const bool needsAll = divisor - ((__uint128_t{1} << (bitsOf(type) - 1 + fewer)) % divisor) > uint64_t{1}
                                                                                                   << fewer;
  const int scale = bitsOf(type) - 1 + fewer + (needsAll ? 1 : 0);
  const auto reciprocal = static_cast<int64_t>(((__uint128_t{1} << scale) / divisor) + 1);
  ValueId floor = lir::kNoValue;
  if (lir::is64Bit(type)) {
    floor = computeWith(Op::MultiplyHigh, type, value, reciprocal);
    // Taken as negative, the reciprocal has left the product's high half short of one dividend.
    if (needsAll) floor = compute(Op::Add, type, floor, value);
    if (scale > 64) floor = computeWith(Op::ShiftRight, type, floor, scale - 64);
  } else {
    const ValueId wide = isNatural ? copyAs(kWide, value) : convert(kWide, type, value);
    // Only the low half of this is read.
    floor = computeWith(Op::ShiftRight, kWide, computeWith(Op::Multiply, kWide, wide, reciprocal), scale);
    if (isNatural) floor = copyAs(type, floor);
  }
  if (isNatural) return floor;
  return compute(Op::Subtract, type, floor, computeWith(Op::ShiftRight, type, value, bitsOf(type) - 1));
}

void Lowering::lowerMultiplyAdd(const Node& node, Op op, const Node& product, const Node* addend) {
  const Reg sum = input(addend);
  const Reg left = input(product.input(0));
  const Reg right = input(product.input(1));
  emit([=, type = typeOf(node), to = output(node)](CodeEmitter& e) {
    e.as().multiplyAdd(op, type, e(to), e(left), e(right), e(sum));
  });
}

void Lowering::lowerUnary(const Node& node) {
  const MachineType type = typeOf(*node.input(0));
  // An Int is zero-extended already.
  const bool isMove = node.op == Op::Reinterpret ||
                      (node.op == Op::Convert && ir::isInteger(node.type) &&
                       ir::isInteger(node.input(0)->type) && significantBitsOf(*node.input(0)) <= 32);
  if (isMove || node.op == Op::Convert) {
    const ValueId value = valueOf(node.input(0));
    values_[node.id].value = isMove ? copyAs(typeOf(node), value) : convert(typeOf(node), type, value);
    return;
  }
  const Reg from = input(node.input(0));
  const Reg to = output(node);
  if (node.op == Op::Narrow) {
    emit([=, narrow = static_cast<JavaType>(node.bits)](CodeEmitter& e) {
      e.as().narrow(narrow, e(to), e(from));
    });
  } else {
    emit([=, op = node.op](CodeEmitter& e) { e.as().unary(op, type, e(to), e(from)); });
  }
}

Comparison Lowering::comparisonOf(const Node& node) {
  ConditionCode condition = node.condition;
  const Node* left = node.input(0);
  const Node* right = node.input(1);
  const MachineType type = typeOf(*left);
  const Node* absorbed = selection_.isAbsorbed(left) ? left : right;
  const bool isMask = selection_.isAbsorbed(absorbed) && absorbed->op == Op::And;
  if (isMask) {
    left = absorbed->input(0);
    right = absorbed->input(1);
  }
  const Op user = isMask ? Op::And : Op::Compare;
  // Only an integer immediate leaves the other side free to be in memory.
  const auto isInteger = [&](const Node* side) {
    return !lir::isFloating(type) && isImmediate(side, user) && isImmediate(side, Op::Compare);
  };
  const bool isBackwards = selection_.isAbsorbed(left)    ? !isInteger(right)
                           : selection_.isAbsorbed(right) ? isInteger(left)
                                                          : left->isConstant();
  if (isBackwards) {
    std::swap(left, right);
    condition = ir::swapped(condition);
  }
  const bool leftMayBeMemory = target_.hasMemoryOperands && isInteger(right) && !left->isConstant();
  const Source first = leftMayBeMemory ? source(left, user) : input(left);
  return {
      .condition = condition, .type = type, .left = first, .right = source(right, user), .isMask = isMask};
}

void Lowering::lowerComparisonValue(const Node& node) {
  if (node.op == Op::CompareThreeWay) {
    const Reg left = input(node.input(0));
    const Reg right = input(node.input(1));
    emit([=, type = typeOf(*node.input(0)), to = output(node), ifUnordered = static_cast<int32_t>(node.bits)](
             CodeEmitter& e) { e.as().compareThreeWay(type, e(to), e(left), e(right), ifUnordered); });
  } else if (node.op == Op::Compare) {
    const Comparison comparison = comparisonOf(node);
    emit([=, to = output(node)](CodeEmitter& e) { e.as().setIf(e(comparison), e(to)); });
  } else {
    // These come first, so that the result takes the register of one of them.
    const Reg ifFalse = input(node.input(3));
    const Reg ifTrue = input(node.input(2));
    const Comparison comparison = comparisonOf(node);
    emit([=, type = typeOf(node), to = output(node)](CodeEmitter& e) {
      e.as().select(e(comparison), type, e(to), e(ifTrue), e(ifFalse));
    });
  }
}

}  // namespace demi::codegen
