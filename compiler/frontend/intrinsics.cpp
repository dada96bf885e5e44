#include "compiler/frontend/intrinsics.h"

namespace demi::ir {

Node* IntrinsicCall::inlineIf(const Test& test, FunctionRef<Node*()> inlineForm) const {
  constexpr float kUsually = 0.99F;
  JoinPoint done;
  const auto finish = [&](Node* result) { emit.jump(done, std::span(&result, result != nullptr ? 1 : 0)); };
  const Fork ways = emit.fork(test, kUsually);
  if (emit.enter(ways.ifTrue)) finish(inlineForm());
  if (emit.enter(ways.ifFalse)) finish(callMethod());
  return emit.bindValue(done, resultType());
}

IntrinsicResult buildIntrinsic(Intrinsic intrinsic, const IntrinsicCall& call) {
#define DEMI_INTRINSIC_CASE(name, ...) case Intrinsic::name:
  // clang-format off
  switch (intrinsic) {
    DEMI_NUMBER_INTRINSICS(DEMI_INTRINSIC_CASE) return buildNumberIntrinsic(intrinsic, call);
    DEMI_BIG_NUMBER_INTRINSICS(DEMI_INTRINSIC_CASE) return buildBigNumberIntrinsic(intrinsic, call);
    DEMI_OBJECT_INTRINSICS(DEMI_INTRINSIC_CASE) return buildObjectIntrinsic(intrinsic, call);
    DEMI_ARRAY_INTRINSICS(DEMI_INTRINSIC_CASE) return buildArrayIntrinsic(intrinsic, call);
    DEMI_UNSAFE_INTRINSICS(DEMI_INTRINSIC_CASE) return buildUnsafeIntrinsic(intrinsic, call);
    case Intrinsic::Count: break;
  }
    // clang-format on
#undef DEMI_INTRINSIC_CASE
  DEMI_UNREACHABLE("no such intrinsic");
}

}  // namespace demi::ir
