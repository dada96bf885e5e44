#include "compiler/passes/ranges.h"

#include <algorithm>

#include "compiler/ir/facts.h"

namespace demi::ir {
namespace {

// Anything, if the arithmetic may wrap round.
IntRange between(int64_t min, int64_t max) {
  if (min < INT32_MIN || max > INT32_MAX) return {};
  return {.min = static_cast<int32_t>(min), .max = static_cast<int32_t>(max)};
}

IntRange binaryRange(Op op, IntRange a, IntRange b) {
  const bool isByConstant = b.min == b.max;
  const int count = b.min & 31;
  switch (op) {
    case Op::Add: return between(int64_t{a.min} + b.min, int64_t{a.max} + b.max);
    case Op::Subtract: return between(int64_t{a.min} - b.max, int64_t{a.max} - b.min);
    case Op::Multiply:
      return a.min >= 0 && b.min >= 0 ? between(int64_t{a.min} * b.min, int64_t{a.max} * b.max) : IntRange{};
    case Op::Divide:
      return b.min > 0 ? between(std::min(a.min / b.min, 0), std::max(a.max / b.min, 0)) : IntRange{};
    case Op::Remainder: {
      const int64_t largest = std::max(std::max(-int64_t{b.min}, int64_t{b.max}) - 1, int64_t{0});
      return between(a.min >= 0 ? 0 : -largest, largest);
    }
    case Op::And:
      if (a.min < 0 && b.min < 0) return {};
      return between(0, std::min(a.min < 0 ? INT32_MAX : a.max, b.min < 0 ? INT32_MAX : b.max));
    case Op::Or:
    case Op::Xor:
      if (a.min < 0 || b.min < 0) return {};
      return between(0, (int64_t{1} << std::bit_width(static_cast<uint32_t>(a.max | b.max))) - 1);
    case Op::ShiftLeft:
      return isByConstant ? between(int64_t{a.min} << count, int64_t{a.max} << count) : IntRange{};
    case Op::ShiftRight:
      return isByConstant ? between(a.min >> count, a.max >> count)
                          : between(std::min(a.min, 0), std::max(a.max, 0));
    case Op::ShiftRightUnsigned:
      return between(0,
                     (a.min >= 0 ? static_cast<uint32_t>(a.max) : UINT32_MAX) >> (isByConstant ? count : 0));
    default: return {};
  }
}

// Of a Long cast to an Int.
IntRange truncatedRange(const Node& value) {
  if (value.type != Type::Long || value.inputs.size() != 2 || !value.input(1)->isConstant()) return {};
  const int64_t operand = value.input(1)->bits;
  if (value.op == Op::And && operand >= 0) return between(0, operand);
  if (value.op == Op::ShiftRightUnsigned && (operand & 63) > 32) {
    return between(0, static_cast<int64_t>(UINT64_MAX >> (operand & 63)));
  }
  return {};
}

IntRange computedRange(const Node& node) {
  switch (node.op) {
    case Op::Load: return isArrayLength(node) ? between(0, Array::kMaxLength) : rangeOf(node.access.type);
    case Op::Narrow: return rangeOf(static_cast<JavaType>(node.bits));
    case Op::Convert: return truncatedRange(*node.input(0));
    case Op::Compare:
    case Op::IsSubtype: return between(0, 1);
    case Op::CompareThreeWay: return between(-1, 1);
    case Op::BitCount:
    case Op::LeadingZeros:
    case Op::TrailingZeros: return between(0, 64);
    case Op::Select: {
      const IntRange a = node.input(2)->range;
      const IntRange b = node.input(3)->range;
      return between(std::min(a.min, b.min), std::max(a.max, b.max));
    }
    default:
      return node.inputs.size() == 2 ? binaryRange(node.op, node.input(0)->range, node.input(1)->range)
                                     : IntRange{};
  }
}

}  // namespace

IntRange rangeOf(JavaType type) {
  switch (type) {
    // Unsafe can put any byte in a boolean.
    case JavaType::Boolean: return between(0, UINT8_MAX);
    case JavaType::Byte: return between(INT8_MIN, INT8_MAX);
    case JavaType::Char: return between(0, UINT16_MAX);
    case JavaType::Short: return between(INT16_MIN, INT16_MAX);
    default: return {};
  }
}

void narrowRange(Node& node) {
  const IntRange range = computedRange(node);
  node.range = {.min = std::max(range.min, node.range.min), .max = std::min(range.max, node.range.max)};
}

}  // namespace demi::ir
