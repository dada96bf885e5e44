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

// By a positive constant, as when an index is scaled, it is a check of range, which a loop can make ahead.
IntrinsicResult multiplyExact(const IntrinsicCall& call) {
  const bool isFirstConstant = unrefined(call[0])->isConstant();
  const Node* factor = unrefined(call[isFirstConstant ? 0 : 1]);
  Node* value = call[isFirstConstant ? 1 : 0];
  if (!factor->isConstant() || factor->bits <= 0 || !call.at.mayGuess(DeoptReason::Intrinsic))
    return std::nullopt;
  const auto guess = [&](ConditionCode condition, int64_t extreme) {
    call.at.guess(
        {.condition = condition, .a = value, .b = call.emit.graph.longConstant(extreme / factor->bits)},
        DeoptReason::Intrinsic);
  };
  guess(ConditionCode::GreaterEqual, INT64_MIN);
  guess(ConditionCode::LessEqual, INT64_MAX);
  return call.emit.binary(Op::Multiply, call[0], call[1]);
}

IntrinsicResult rotateLeft(const IntrinsicCall& call) {
  return call.emit.binary(Op::RotateRight, call[0], call.emit.add(Op::Negate, Type::Int, {call[1]}));
}

// The very function that the interpreter calls, so that every level gives the same answer.
template <auto kFunction>
IntrinsicResult libraryFunction(const IntrinsicCall& call) {
  return call.emit.callFunction(Op::CallPure, leaf<kFunction>("libm"), Type::Double, call.arguments);
}

}  // namespace

IntrinsicResult buildNumberIntrinsic(Intrinsic intrinsic, const IntrinsicCall& call) {
  switch (intrinsic) {
    DEMI_NUMBER_INTRINSICS(DEMI_BUILD_INTRINSIC)
    default: DEMI_UNREACHABLE("that intrinsic is built elsewhere");
  }
}

}  // namespace demi::ir
