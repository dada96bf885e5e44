#pragma once

#include "compiler/frontend/parser_frame.h"

// Methods of the JDK that the compiler replaces with IR of its own.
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
using IntrinsicBuilder = IntrinsicResult (*)(const IntrinsicCall& call);

struct Intrinsic {
  std::string_view holder;
  std::string_view name;
  std::string_view descriptor;  // empty for every overload
  IntrinsicBuilder build;
};

// nullptr if there is none.
IntrinsicBuilder findIntrinsic(const Method& method);

// The tables, a file each.
std::span<const Intrinsic> numberIntrinsics();
std::span<const Intrinsic> bigNumberIntrinsics();
std::span<const Intrinsic> objectIntrinsics();
std::span<const Intrinsic> arrayIntrinsics();
IntrinsicBuilder findUnsafeIntrinsic(const Method& method);

// Object.clone, of what is not known to be an array.
IntrinsicResult cloneInstance(const IntrinsicCall& call);

template <auto kFunction>
LeafFunction leaf(const char* name) {
  return {.address = reinterpret_cast<const void*>(kFunction), .name = name};
}

}  // namespace demi::ir
