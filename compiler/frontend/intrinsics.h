#pragma once

#include "compiler/frontend/parser_frame.h"
#include "compiler/leaf_functions.h"

// Builds the IR of the intrinsics that compiler/intrinsic_list.h lists.

namespace demi::ir {

struct IntrinsicCall {
  ParserFrame& at;
  GraphBuilder& emit;
  Method& method;
  std::span<Node* const> arguments;
  // Calls the real method, for the cases that the intrinsic leaves to it.
  FunctionRef<Node*()> callMethod;

  Node* operator[](size_t index) const { return emit.known(arguments[index]); }
  Type resultType() const { return typeOf(method.resultType); }
  // `inlineForm` where the test holds, and the real method elsewhere.
  Node* inlineIf(const Test& test, FunctionRef<Node*()> inlineForm) const;
};

// The call's result, which is nullptr for void; or nothing, if the method is to be called after all.
using IntrinsicResult = std::optional<Node*>;

IntrinsicResult buildIntrinsic(Intrinsic intrinsic, const IntrinsicCall& call);

// One for each family of intrinsics, which has a file to itself.
IntrinsicResult buildNumberIntrinsic(Intrinsic intrinsic, const IntrinsicCall& call);
IntrinsicResult buildBigNumberIntrinsic(Intrinsic intrinsic, const IntrinsicCall& call);
IntrinsicResult buildObjectIntrinsic(Intrinsic intrinsic, const IntrinsicCall& call);
IntrinsicResult buildArrayIntrinsic(Intrinsic intrinsic, const IntrinsicCall& call);
IntrinsicResult buildUnsafeIntrinsic(Intrinsic intrinsic, const IntrinsicCall& call);

// Turns a row of intrinsic_list.h into a case of the switch in one of those.
#define DEMI_BUILD_INTRINSIC(name, ...) \
  case Intrinsic::name: return __VA_ARGS__(call);

// Object.clone, of what is not known to be an array.
IntrinsicResult cloneInstance(const IntrinsicCall& call);

template <auto kFunction>
LeafFunction leaf(const char* name) {
  return {.address = kLeafEntry<kFunction>.address(), .name = name};
}

}  // namespace demi::ir
