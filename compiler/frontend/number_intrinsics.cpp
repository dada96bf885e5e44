#include "compiler/frontend/intrinsics.h"
#include "core/model/math_functions.h"

namespace demi::ir {
namespace {

template <Op kOp>
IntrinsicResult operation(const IntrinsicCall& call) {
  if (!call.at.compilation.cpu.supports(kOp)) return std::nullopt;
  return call.emit.add(call.emit.graph.newNode(kOp, call.resultType(), call.arguments));
}

IntrinsicResult absoluteValue(const IntrinsicCall& call) {
  GraphBuilder& emit = call.emit;
  Node* value = call[0];
  if (isFloating(value->type)) return operation<Op::Abs>(call);
  return emit.select({.condition = ConditionCode::Less, .a = value, .b = emit.graph.constant(value->type, 0)},
                     emit.add(Op::Negate, value->type, {value}), value);
}

template <Op kOp, ConditionCode kPrefersFirst>
IntrinsicResult extreme(const IntrinsicCall& call) {
  if (isFloating(call.resultType())) return operation<kOp>(call);
  return call.emit.select({.condition = kPrefersFirst, .a = call[0], .b = call[1]}, call[0], call[1]);
}

IntrinsicResult rotateLeft(const IntrinsicCall& call) {
  return call.emit.binary(Op::RotateRight, call[0], call.emit.add(Op::Negate, Type::Int, {call[1]}));
}

// The very function that the interpreter calls, so that every level gives the same answer.
IntrinsicResult libraryFunction(const IntrinsicCall& call) {
  const MathFunction& function = *findMathFunction(call.method.name());
  const void* address = function.unary != nullptr ? reinterpret_cast<const void*>(function.unary)
                                                  : reinterpret_cast<const void*>(function.binary);
  return call.emit.callFunction(Op::CallPure, {.address = address, .name = "libm"}, Type::Double,
                                call.arguments);
}

constexpr std::string_view kMath = "java/lang/Math";
constexpr std::string_view kInteger = "java/lang/Integer";
constexpr std::string_view kLong = "java/lang/Long";

constexpr auto kNumberIntrinsics = std::to_array<Intrinsic>({
    {kMath, "abs", "", absoluteValue},
    {kMath, "min", "", extreme<Op::Minimum, ConditionCode::Less>},
    {kMath, "max", "", extreme<Op::Maximum, ConditionCode::Greater>},
    {kMath, "multiplyHigh", "", operation<Op::MultiplyHigh>},
    {kMath, "sqrt", "", operation<Op::SquareRoot>},
    {kMath, "floor", "", operation<Op::Floor>},
    {kMath, "ceil", "", operation<Op::Ceiling>},
    {kMath, "rint", "", operation<Op::RoundToEven>},
    {kMath, "fma", "", operation<Op::MultiplyAdd>},
    {kMath, "sin", "", libraryFunction},
    {kMath, "cos", "", libraryFunction},
    {kMath, "tan", "", libraryFunction},
    {kMath, "exp", "", libraryFunction},
    {kMath, "log", "", libraryFunction},
    {kMath, "log10", "", libraryFunction},
    {kMath, "pow", "", libraryFunction},
    {"java/lang/StrictMath", "sqrt", "", operation<Op::SquareRoot>},
    {kInteger, "bitCount", "", operation<Op::BitCount>},
    {kInteger, "numberOfLeadingZeros", "", operation<Op::LeadingZeros>},
    {kInteger, "numberOfTrailingZeros", "", operation<Op::TrailingZeros>},
    {kInteger, "reverseBytes", "", operation<Op::ReverseBytes>},
    {kInteger, "rotateLeft", "", rotateLeft},
    {kInteger, "rotateRight", "", operation<Op::RotateRight>},
    {kLong, "bitCount", "", operation<Op::BitCount>},
    {kLong, "numberOfLeadingZeros", "", operation<Op::LeadingZeros>},
    {kLong, "numberOfTrailingZeros", "", operation<Op::TrailingZeros>},
    {kLong, "reverseBytes", "", operation<Op::ReverseBytes>},
    {kLong, "rotateLeft", "", rotateLeft},
    {kLong, "rotateRight", "", operation<Op::RotateRight>},
    {"java/lang/Float", "floatToRawIntBits", "", operation<Op::Reinterpret>},
    {"java/lang/Float", "intBitsToFloat", "", operation<Op::Reinterpret>},
    {"java/lang/Double", "doubleToRawLongBits", "", operation<Op::Reinterpret>},
    {"java/lang/Double", "longBitsToDouble", "", operation<Op::Reinterpret>},
});

}  // namespace

std::span<const Intrinsic> numberIntrinsics() { return kNumberIntrinsics; }

}  // namespace demi::ir
