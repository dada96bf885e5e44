#include "compiler/frontend/big_numbers.h"
#include "compiler/frontend/intrinsics.h"
#include "compiler/frontend/parsing.h"
#include "compiler/ir/facts.h"
#include "compiler/limits.h"

namespace demi::ir {
namespace {

// The routine gets each array's address. Where it declines, the Java method runs.
Node* computeInto(const IntrinsicCall& call, Node* result, LeafFunction routine, std::vector<Node*> inputs) {
  GraphBuilder& emit = call.emit;
  for (Node*& input : inputs) {
    if (input->type == Type::Reference) input = call.at.nonNull(input);
  }
  call.at.pollIfDue(kWorkOfLongOperation);
  for (Node*& input : inputs) {
    if (input->type == Type::Reference)
      input = emit.access(Op::AddressOf, rawAccess(JavaType::Byte), {input, emit.intConstant(0)});
  }
  Node* isDone = emit.callFunction(Op::CallLeaf, routine, Type::Int, inputs);
  return call.inlineIf(emit.isNonZero(isDone), [&] { return result; });
}

// (x, xLength, y, yLength, the product's array or null)
IntrinsicResult multiplyToLength(const IntrinsicCall& call) {
  GraphBuilder& emit = call.emit;
  Class& ints = call.at.compilation.jdk.arrayClassOf(JavaType::Int);
  JoinPoint hasArray;
  const Fork isGiven = emit.fork(!emit.isNull(call[4]), 0.5F);
  if (emit.enter(isGiven.ifTrue)) emit.jump(hasArray, {call[4]});
  if (emit.enter(isGiven.ifFalse)) {
    Node* length = emit.binary(Op::Add, call[1], call[3]);
    emit.jump(hasArray, {allocateArray(call.at, call.at.compilation.constantOf(ints), length)});
  }
  Node* product = emit.bindValue(hasArray, Type::Reference);
  return computeInto(call, product, leaf<multiplyMagnitudes>("multiplyMagnitudes"),
                     {call[0], call[1], call[2], call[3], product});
}

// (x, length, product, its length)
IntrinsicResult squareToLength(const IntrinsicCall& call) {
  return computeInto(call, call[2], leaf<multiplyMagnitudes>("multiplyMagnitudes"),
                     {call[0], call[1], call[0], call[1], call[2]});
}

// (a, [b,] n, length, inverse, product)
IntrinsicResult montgomeryProduct(const IntrinsicCall& call) {
  const size_t b = call.arguments.size() - 5;
  return computeInto(call, call[b + 4], leaf<multiplyMontgomery>("multiplyMontgomery"),
                     {call[0], call[b], call[b + 1], call[b + 2], call[b + 3], call[b + 4]});
}

}  // namespace

IntrinsicResult buildBigNumberIntrinsic(Intrinsic intrinsic, const IntrinsicCall& call) {
  switch (intrinsic) {
    DEMI_BIG_NUMBER_INTRINSICS(DEMI_BUILD_INTRINSIC)
    default: DEMI_UNREACHABLE("that intrinsic is built elsewhere");
  }
}

}  // namespace demi::ir
