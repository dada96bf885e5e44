#include "compiler/frontend/intrinsics.h"

#include "core/model/loader.h"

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

IntrinsicBuilder findIntrinsic(const Method& method) {
  const Class& holder = *method.holder;
  if (!holder.loader->isBoot()) return nullptr;
  const std::string_view name = method.name();
  for (const std::span table :
       {numberIntrinsics(), bigNumberIntrinsics(), objectIntrinsics(), arrayIntrinsics()}) {
    for (const Intrinsic& intrinsic : table) {
      if (intrinsic.name == name && intrinsic.holder == holder.name &&
          (intrinsic.descriptor.empty() || intrinsic.descriptor == method.descriptor())) {
        return intrinsic.build;
      }
    }
  }
  return holder.name == "jdk/internal/misc/Unsafe" ? findUnsafeIntrinsic(method) : nullptr;
}

}  // namespace demi::ir
