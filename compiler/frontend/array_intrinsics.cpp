// Arrays, and the strings that are made of them.

#include <cstring>

#include "compiler/frontend/array_routines.h"
#include "compiler/frontend/intrinsics.h"
#include "compiler/frontend/parsing.h"
#include "compiler/ir/facts.h"
#include "compiler/limits.h"
#include "core/model/thread.h"

namespace demi::ir {
namespace {

// Loaded, so that the code has no address in it that a snapshot could not relocate.
Node* heapOf(const IntrinsicCall& call) {
  return call.emit.load(immutableAccess(JavaType::Long, offsetof(Thread, heapOfVm)),
                        call.emit.add(Op::CurrentThread, Type::Long));
}

// For a C function that has done nothing unless the test holds.
Node* unlessDeclined(const IntrinsicCall& call, const Test& isDone, Node* result) {
  if (!call.at.mayGuess(DeoptReason::Intrinsic)) return call.inlineIf(isDone, [&] { return result; });
  call.at.guess(isDone, DeoptReason::Intrinsic);
  return result;
}

struct Elements {
  Node* array;
  Node* first;
};

bool areFewElements(const Node& count) {
  constexpr int64_t kMostCopiedSingly = 8;
  return count.isConstant() && count.bits >= 0 && count.bits <= kMostCopiedSingly;
}

// As loads and then stores, which the passes can see through.
void copySingly(GraphBuilder& emit, Class& type, Elements from, Elements to, int64_t count) {
  const bool hasReferences = type.kind == ClassKind::ReferenceArray;
  const Access access = elementAccess(hasReferences ? JavaType::Reference : type.elementType);
  const auto indexIn = [&](Elements range, int64_t i) {
    return emit.refine(emit.binary(Op::Add, range.first, emit.intConstant(static_cast<int32_t>(i))), {});
  };
  std::vector<Node*> values(count);
  for (int64_t i = 0; i < count; ++i) {
    values[i] = emit.access(Op::Load, access, {from.array, indexIn(from, i)},
                            hasReferences ? factsOfInstance(*type.component) : ReferenceFacts{});
  }
  for (int64_t i = 0; i < count; ++i) emit.access(Op::Store, access, {to.array, indexIn(to, i), values[i]});
}

// Both ranges are within their arrays, which are of that type, and the target can hold whatever it is given.
void copyElements(const IntrinsicCall& call, Class& type, Elements from, Elements to, Node* count) {
  GraphBuilder& emit = call.emit;
  if (areFewElements(*count)) return copySingly(emit, type, from, to, count->bits);
  const bool hasReferences = type.kind == ClassKind::ReferenceArray;
  const auto addressOf = [&](Elements range) {
    const Access access = elementAccess(hasReferences ? JavaType::Reference : type.elementType);
    return emit.access(Op::AddressOf, access, {range.array, range.first});
  };
  Node* elements = emit.convert(count, Type::Long);
  if (hasReferences) {
    emit.callFunction(Op::CallLeaf, leaf<copyReferences>("copyReferences"), Type::Void,
                      {heapOf(call), addressOf(to), addressOf(from), elements});
    return;
  }
  Node* size = emit.binary(Op::ShiftLeft, elements, emit.intConstant(type.elementShift));
  emit.callFunction(Op::CallLeaf, leaf<&std::memmove>("memmove"), Type::Void,
                    {addressOf(to), addressOf(from), size});
}

// The source's type, if it is known to be an array's whose elements need no checks.
Class* typeOfSafeCopy(Node* source, Node* target) {
  Class* type = source->facts.type;
  if (type == nullptr || !type->isArray()) return nullptr;
  const bool isSafe =
      unrefined(source) == unrefined(target) ||
      (target->facts.isExact && target->facts.type->isArray() && type->isSubtypeOf(*target->facts.type));
  return isSafe ? type : nullptr;
}

IntrinsicResult arrayCopy(const IntrinsicCall& call) {
  GraphBuilder& emit = call.emit;
  Node* count = call[4];
  if (!areFewElements(*count)) call.at.pollIfDue(kWorkOfLongOperation);
  Class* type = typeOfSafeCopy(call[0], call[2]);
  if (type == nullptr || !call.at.mayGuess(DeoptReason::Intrinsic)) {
    Node* isDone = emit.callFunction(Op::CallLeaf, leaf<tryArrayCopy>("arraycopy"), Type::Int,
                                     {heapOf(call), call[0], call[1], call[2], call[3], count});
    return unlessDeclined(call, emit.isNonZero(isDone), nullptr);
  }
  const auto require = [&](const Test& test) { call.at.guess(test, DeoptReason::Intrinsic); };
  require(!emit.isNull(call[0]));
  require(!emit.isNull(call[2]));
  require({.condition = ConditionCode::GreaterEqual,
           .a = emit.binary(Op::Or, emit.binary(Op::Or, call[1], call[3]), count),
           .b = emit.intConstant(0)});
  for (const size_t array : {0, 2}) {
    require({.condition = ConditionCode::BelowEqual,
             .a = emit.binary(Op::Add, call[array + 1], count),
             .b = emit.lengthOf(call[array])});
  }
  copyElements(call, *type, {call[0], call[1]}, {call[2], call[3]}, count);
  return nullptr;
}

IntrinsicResult cloneArrayOrInstance(const IntrinsicCall& call) {
  GraphBuilder& emit = call.emit;
  Node* original = call[0];
  Class* type = original->facts.type;
  if (type == nullptr || !type->isArray()) return cloneInstance(call);
  Node* length = emit.lengthOf(original);
  Node* copy = allocateArray(call.at, emit.classOf(original), length);
  copyElements(call, *type, {original, emit.intConstant(0)}, {copy, emit.intConstant(0)}, length);
  return copy;
}

IntrinsicResult newArray(const IntrinsicCall& call) {
  GraphBuilder& emit = call.emit;
  const Class* component = call.at.compilation.mirroredBy(call[0]);
  Class* known = component != nullptr ? component->arrayClass.get() : nullptr;
  const Test isNatural{.condition = ConditionCode::GreaterEqual, .a = call[1], .b = emit.intConstant(0)};
  return call.inlineIf(isNatural, [&] {
    if (known != nullptr) return allocateArray(call.at, call.at.compilation.constantOf(*known), call[1]);
    return call.inlineIf(!emit.isNull(call[0]), [&] {
      Node* type = emit.load(rawAccess(JavaType::Long, offsetof(Class, arrayClass), MemoryOrder::Acquire),
                             classOfMirror(emit, call[0]));
      return call.inlineIf(emit.isNonZero(type), [&] { return allocateArray(call.at, type, call[1]); });
    });
  });
}

IntrinsicResult checkIndex(const IntrinsicCall& call) {
  if (!call.at.mayGuess(DeoptReason::Intrinsic)) return std::nullopt;
  // The length that a short segment gives is negative, so a check of that must not move ahead of a loop that
  // may never run.
  const bool isLong = call[0]->type == Type::Long;
  call.at.guess({.condition = ConditionCode::GreaterEqual,
                 .a = call[isLong ? 0 : 1],
                 .b = call.emit.graph.constant(call[0]->type, 0)},
                DeoptReason::Intrinsic);
  call.at.guess(
      {.condition = isLong ? ConditionCode::Less : ConditionCode::Below, .a = call[0], .b = call[1]},
      DeoptReason::Intrinsic);
  return call[0];
}

// A char in a byte array. The callers have checked the index.
template <Op kOp>
IntrinsicResult accessChar(const IntrinsicCall& call) {
  GraphBuilder& emit = call.emit;
  Access access = elementAccess(JavaType::Char);
  access.alias = elementAccess(JavaType::Byte).alias;
  Node* array = call.at.nonNull(call[0]);
  Node* index = emit.refine(call[1], {});
  if (kOp == Op::Load) return emit.access(kOp, access, {array, index});
  emit.access(kOp, access, {array, index, call[2]});
  return nullptr;
}

// For methods that only read, and whose arguments go to a C function as they are.
template <auto kRoutine>
IntrinsicResult readingRoutine(const IntrinsicCall& call) {
  std::vector inputs{heapOf(call)};
  for (size_t i = 0; i < call.arguments.size(); ++i) {
    inputs.push_back(call[i]->type == Type::Reference ? call.at.nonNull(call[i]) : call[i]);
  }
  call.at.pollIfDue(kWorkOfLongOperation);
  return call.emit.callFunction(Op::CallLeaf, leaf<kRoutine>("routine"), call.resultType(), inputs);
}

// For those whose C function returns kRoutineDeclined where Java would throw.
template <auto kRoutine>
IntrinsicResult checkingRoutine(const IntrinsicCall& call) {
  GraphBuilder& emit = call.emit;
  std::vector inputs{heapOf(call)};
  inputs.insert(inputs.end(), call.arguments.begin(), call.arguments.end());
  call.at.pollIfDue(kWorkOfLongOperation);
  Node* node = emit.callFunction(Op::CallLeaf, leaf<kRoutine>("routine"), Type::Int, inputs);
  return unlessDeclined(
      call, {.condition = ConditionCode::NotEqual, .a = node, .b = emit.intConstant(kRoutineDeclined)},
      call.resultType() != Type::Void ? node : nullptr);
}

// Every int is some array's hash, so the routine returns a long, which is negative if it declines.
IntrinsicResult checkingHash(const IntrinsicCall& call) {
  GraphBuilder& emit = call.emit;
  call.at.pollIfDue(kWorkOfLongOperation);
  Node* hash = emit.callFunction(Op::CallLeaf, leaf<hashElements>("hashElements"), Type::Long,
                                 {heapOf(call), call[0], call[1], call[2], call[3], call[4]});
  return unlessDeclined(
      call, {.condition = ConditionCode::GreaterEqual, .a = hash, .b = emit.graph.longConstant(0)},
      emit.convert(hash, Type::Int));
}

IntrinsicResult equalStrings(const IntrinsicCall& call) {
  constexpr float kSameLength = 0.7F;
  GraphBuilder& emit = call.emit;
  Node* length = emit.lengthOf(call.at.nonNull(call[0]));
  const Fork ways = emit.fork(
      {.condition = ConditionCode::Equal, .a = length, .b = emit.lengthOf(call.at.nonNull(call[1]))},
      kSameLength);
  JoinPoint done;
  if (emit.enter(ways.ifTrue)) emit.jump(done, {*readingRoutine<areEqualBytes>(call)});
  if (emit.enter(ways.ifFalse)) emit.jump(done, {emit.intConstant(0)});
  return emit.bindValue(done, Type::Int);
}

IntrinsicResult mismatch(const IntrinsicCall& call) {
  GraphBuilder& emit = call.emit;
  call.at.pollIfDue(kWorkOfLongOperation);
  // Either base may be null, with an address for its offset.
  const auto offsetFromHeap = [&](Node* base, Node* offset) {
    Node* heapBase = emit.load(immutableAccess(JavaType::Long, offsetof(Thread, heap.base)),
                               emit.add(Op::CurrentThread, Type::Long));
    return emit.select(emit.isNull(base), offset, emit.binary(Op::Add, offset, heapBase));
  };
  return emit.callFunction(Op::CallLeaf, leaf<findMismatch>("mismatch"), Type::Int,
                           {call[0], offsetFromHeap(call[0], call[1]), call[2],
                            offsetFromHeap(call[2], call[3]), call[4], call[5]});
}

}  // namespace

IntrinsicResult buildArrayIntrinsic(Intrinsic intrinsic, const IntrinsicCall& call) {
  switch (intrinsic) {
    DEMI_ARRAY_INTRINSICS(DEMI_BUILD_INTRINSIC)
    default: DEMI_UNREACHABLE("that intrinsic is built elsewhere");
  }
}

}  // namespace demi::ir
