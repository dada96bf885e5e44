// Unsafe's loads, stores, atomic updates and fences.

#include "compiler/frontend/intrinsics.h"
#include "compiler/ir/facts.h"

namespace demi::ir {
namespace {

bool mayReachReferent(const KnownJdk& jdk, const Node& base, const Node& offset) {
  const Field* referent = jdk.find(FieldRole::Referent);
  if (referent == nullptr) return true;
  if (offset.isConstant() && std::cmp_not_equal(offset.bits, referent->offset)) return false;
  const Class* type = base.facts.type;
  const Class& reference = *referent->holder;
  return type == nullptr || type->isInterface() || type->isSubtypeOf(reference) ||
         reference.isSubtypeOf(*type);
}

bool holdsOnlyData(const Node& base) {
  const Class* type = base.facts.type;
  return base.type == Type::Long || (type != nullptr && type->isArray() && type->component->isPrimitive());
}

Node* accessAt(const IntrinsicCall& call, const UnsafeAccessor& accessor, Node* base, Node* offset) {
  using enum UnsafeAccessor::Verb;
  GraphBuilder& emit = call.emit;
  Access access = rawAccess(accessor.type, 0, accessor.order);
  if ((accessor.verb == Get || accessor.verb == Put) && accessor.order == MemoryOrder::Plain &&
      accessor.type != JavaType::Reference && holdsOnlyData(*base))
    access.alias = Alias::RawData;
  const bool returnsContents = accessor.verb != Put && accessor.verb != CompareAndSet;
  access.mayBeReferent = access.type == JavaType::Reference && returnsContents &&
                         mayReachReferent(call.at.compilation.jdk, *base, *offset);
  switch (accessor.verb) {
    case Get: {
      Node* value = emit.access(Op::Load, access, {base, offset});
      return access.type == JavaType::Boolean ? emit.compare(emit.isNonZero(value)) : value;
    }
    case Put: emit.access(Op::Store, access, {base, offset, call[3]}); return nullptr;
    case GetAndAdd: return emit.access(Op::FetchAndAdd, access, {base, offset, call[3]});
    case GetAndSet: return emit.access(Op::Exchange, access, {base, offset, call[3]});
    case CompareAndExchange:
    case CompareAndSet: break;
  }
  Node* found = emit.access(Op::CompareAndExchange, access, {base, offset, call[3], call[4]});
  return returnsContents ? found
                         : emit.compare({.condition = ConditionCode::Equal, .a = found, .b = call[3]});
}

// Without an object, the offset is an address.
IntrinsicResult accessMemory(const IntrinsicCall& call) {
  const std::optional accessor = call.at.compilation.jdk.unsafeAccessorOf(call.method);
  if (!accessor) return std::nullopt;
  GraphBuilder& emit = call.emit;
  const auto inHeap = [&] { return accessAt(call, *accessor, call[1], call[2]); };
  if (accessor->type == JavaType::Reference) return call.inlineIf(!emit.isNull(call[1]), inHeap);
  JoinPoint done;
  const auto finish = [&](Node* result) { emit.jump(done, std::span(&result, result != nullptr ? 1 : 0)); };
  const Fork isRaw = emit.fork(emit.isNull(call[1]), 0.5F);
  if (emit.enter(isRaw.ifTrue)) finish(accessAt(call, *accessor, call[2], emit.intConstant(0)));
  if (emit.enter(isRaw.ifFalse)) finish(inHeap());
  return emit.bindValue(done, call.resultType());
}

template <MemoryOrder kOrder>
IntrinsicResult fence(const IntrinsicCall& call) {
  call.emit.fence(kOrder);
  return nullptr;
}

}  // namespace

IntrinsicResult buildUnsafeIntrinsic(Intrinsic intrinsic, const IntrinsicCall& call) {
  switch (intrinsic) {
    DEMI_UNSAFE_INTRINSICS(DEMI_BUILD_INTRINSIC)
    default: DEMI_UNREACHABLE("that intrinsic is built elsewhere");
  }
}

}  // namespace demi::ir
