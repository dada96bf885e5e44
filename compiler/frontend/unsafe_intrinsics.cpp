// Unsafe's accessors are named by a verb, a type and an ordering, as in getAndAddLongRelease.

#include <algorithm>

#include "compiler/frontend/intrinsics.h"
#include "compiler/ir/facts.h"

namespace demi::ir {
namespace {

struct UnsafeVerb {
  std::string_view text;
  Op op;
  bool tellsSuccess = false;
};
struct UnsafeType {
  std::string_view text;
  JavaType type;
};
struct UnsafeOrder {
  std::string_view text;
  MemoryOrder order;
};

// A longer word comes before any that it starts with.
constexpr auto kUnsafeVerbs = std::to_array<UnsafeVerb>({{"getAndAdd", Op::FetchAndAdd},
                                                         {"getAndSet", Op::Exchange},
                                                         {"compareAndExchange", Op::CompareAndExchange},
                                                         {"compareAndSet", Op::CompareAndExchange, true},
                                                         {"weakCompareAndSet", Op::CompareAndExchange, true},
                                                         {"get", Op::Load},
                                                         {"put", Op::Store}});
constexpr auto kUnsafeTypes = std::to_array<UnsafeType>({{"Int", JavaType::Int},
                                                         {"Long", JavaType::Long},
                                                         {"Reference", JavaType::Reference},
                                                         {"Boolean", JavaType::Boolean},
                                                         {"Byte", JavaType::Byte},
                                                         {"Char", JavaType::Char},
                                                         {"Short", JavaType::Short},
                                                         {"Float", JavaType::Float},
                                                         {"Double", JavaType::Double}});
constexpr auto kUnsafeOrders = std::to_array<UnsafeOrder>({{"Volatile", MemoryOrder::Volatile},
                                                           {"Acquire", MemoryOrder::Acquire},
                                                           {"Release", MemoryOrder::Release},
                                                           {"Opaque", MemoryOrder::Opaque},
                                                           {"Plain", MemoryOrder::Plain},
                                                           {"Unaligned", MemoryOrder::Plain},
                                                           {"", MemoryOrder::Plain}});

struct UnsafeAccessor {
  UnsafeVerb verb;
  Access access;
};

template <class Word, size_t kCount>
const Word* takeWord(std::string_view& name, const std::array<Word, kCount>& words) {
  const auto* word =
      std::ranges::find_if(words, [&](const Word& each) { return name.starts_with(each.text); });
  if (word == words.end()) return nullptr;
  name.remove_prefix(word->text.size());
  return word;
}

std::optional<UnsafeAccessor> accessorOf(const Method& method) {
  std::string_view name = method.name();
  const UnsafeVerb* verb = takeWord(name, kUnsafeVerbs);
  const UnsafeType* type = takeWord(name, kUnsafeTypes);
  const UnsafeOrder* order = takeWord(name, kUnsafeOrders);
  if (verb == nullptr || type == nullptr || !name.empty() ||
      !method.descriptor().starts_with("(Ljava/lang/Object;J"))
    return std::nullopt;
  const bool isAtomic = verb->op != Op::Load && verb->op != Op::Store;
  const uint32_t operands = verb->op == Op::CompareAndExchange ? 2 : uint32_t{verb->op != Op::Load};
  // The JDK builds atomic updates of the other types from these.
  if (isAtomic && (sizeShiftOf(type->type) < 2 || isFloating(type->type))) return std::nullopt;
  if (MethodDescriptor(method.descriptor()).parameterCount() != 2 + operands) return std::nullopt;
  return UnsafeAccessor{.verb = *verb,
                        .access = rawAccess(type->type, 0, isAtomic ? MemoryOrder::Volatile : order->order)};
}

bool mayReachReferent(Compilation& compilation, const Node& base, const Node& offset) {
  const Class* reference = compilation.host.findBootClass("java/lang/ref/Reference");
  if (reference == nullptr) return true;
  if (offset.isConstant() && std::cmp_not_equal(offset.bits, reference->findField("referent")->offset))
    return false;
  const Class* type = base.facts.type;
  return type == nullptr || type->isInterface() || type->isSubtypeOf(*reference) ||
         reference->isSubtypeOf(*type);
}

Node* accessAt(const IntrinsicCall& call, const UnsafeAccessor& accessor, Node* base, Node* offset) {
  GraphBuilder& emit = call.emit;
  Access access = accessor.access;
  access.mayBeReferent = access.type == JavaType::Reference && accessor.verb.op != Op::Store &&
                         !accessor.verb.tellsSuccess && mayReachReferent(call.at.compilation, *base, *offset);
  switch (const Op op = accessor.verb.op) {
    case Op::Load: {
      Node* value = emit.access(op, access, {base, offset});
      return access.type == JavaType::Boolean ? emit.compare(emit.isNonZero(value)) : value;
    }
    case Op::Store: emit.access(op, access, {base, offset, call[3]}); return nullptr;
    case Op::CompareAndExchange: {
      Node* found = emit.access(op, access, {base, offset, call[3], call[4]});
      return accessor.verb.tellsSuccess
                 ? emit.compare({.condition = ConditionCode::Equal, .a = found, .b = call[3]})
                 : found;
    }
    default: return emit.access(op, access, {base, offset, call[3]});
  }
}

// Without an object, the offset is an address.
IntrinsicResult accessMemory(const IntrinsicCall& call) {
  const std::optional accessor = accessorOf(call.method);
  if (!accessor) return std::nullopt;
  GraphBuilder& emit = call.emit;
  const auto inHeap = [&] { return accessAt(call, *accessor, call[1], call[2]); };
  if (accessor->access.type == JavaType::Reference) return call.inlineIf(!emit.isNull(call[1]), inHeap);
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

IntrinsicBuilder findUnsafeIntrinsic(const Method& method) {
  if (method.name() == "loadFence") return fence<MemoryOrder::Acquire>;
  if (method.name() == "storeFence") return fence<MemoryOrder::Release>;
  if (method.name() == "fullFence") return fence<MemoryOrder::Volatile>;
  return accessorOf(method) ? accessMemory : nullptr;
}

}  // namespace demi::ir
