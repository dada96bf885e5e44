// Arrays, and the strings that are made of them.

#include <cstring>

#include "compiler/frontend/array_routines.h"
#include "compiler/frontend/intrinsics.h"
#include "compiler/frontend/parsing.h"
#include "compiler/ir/facts.h"

namespace demi::ir {
namespace {

Node* heapOf(const IntrinsicCall& call) { return call.emit.graph.pointer(&call.at.compilation.host.heap()); }

Node* addressOfElement(Emitter& emit, Node* array, Node* index, JavaType type) {
  return emit.access(Op::AddressOf, elementAccess(type), {array, index});
}

Node* tryCopy(const IntrinsicCall& call, Node* source, Node* from, Node* target, Node* to, Node* count) {
  return call.emit.callFunction(Op::CallLeaf, leaf<tryArrayCopy>("arraycopy"), Type::Int,
                                {heapOf(call), source, from, target, to, count});
}

// Between primitive arrays of one known type, the checks are inline and the rest is memmove.
void copyPrimitives(const IntrinsicCall& call, JavaType type) {
  Emitter& emit = call.emit;
  const auto require = [&](const Test& test) { call.at.guess(test, DeoptReason::Intrinsic); };
  Node* count = call[4];
  require(!emit.isNull(call[0]));
  require(!emit.isNull(call[2]));
  require({.condition = Condition::GreaterEqual,
           .a = emit.binary(Op::Or, emit.binary(Op::Or, call[1], call[3]), count),
           .b = emit.intConstant(0)});
  for (const size_t array : {0, 2}) {
    require({.condition = Condition::BelowEqual,
             .a = emit.binary(Op::Add, call[array + 1], count),
             .b = emit.lengthOf(call[array])});
  }
  Node* size = emit.binary(Op::ShiftLeft, emit.convert(count, Type::Long),
                           emit.intConstant(static_cast<int32_t>(sizeShiftOf(type))));
  emit.callFunction(
      Op::CallLeaf, leaf<&std::memmove>("memmove"), Type::Void,
      {addressOfElement(emit, call[2], call[3], type), addressOfElement(emit, call[0], call[1], type), size});
}

IntrinsicResult arrayCopy(const IntrinsicCall& call) {
  const Class* type = call[0]->facts.type;
  if (type != nullptr && type->kind == ClassKind::PrimitiveArray && type == call[2]->facts.type &&
      call.at.mayGuess(DeoptReason::Intrinsic)) {
    copyPrimitives(call, type->elementType);
    return nullptr;
  }
  Node* isDone = tryCopy(call, call[0], call[1], call[2], call[3], call[4]);
  return call.inlineIf(call.emit.isNonZero(isDone), []() -> Node* { return nullptr; });
}

IntrinsicResult cloneArray(const IntrinsicCall& call) {
  Emitter& emit = call.emit;
  Node* original = call[0];
  if (original->facts.type == nullptr || !original->facts.type->isArray()) return cloneInstance(call);
  Node* length = emit.lengthOf(original);
  Node* copy = allocateArray(call.at, emit.classOf(original), length);
  tryCopy(call, original, emit.intConstant(0), copy, emit.intConstant(0), length);
  return copy;
}

IntrinsicResult newArray(const IntrinsicCall& call) {
  Emitter& emit = call.emit;
  const Class* component = call.at.compilation.mirroredBy(call[0]);
  Class* known = component != nullptr ? component->arrayClass.get() : nullptr;
  const Test isNatural{.condition = Condition::GreaterEqual, .a = call[1], .b = emit.intConstant(0)};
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
  call.at.guess({.condition = Condition::GreaterEqual, .a = call[1], .b = call.emit.intConstant(0)},
                DeoptReason::Intrinsic);
  call.at.guess({.condition = Condition::Below, .a = call[0], .b = call[1]}, DeoptReason::Intrinsic);
  return call[0];
}

// A char in a byte array. The callers have checked the index.
template <Op kOp>
IntrinsicResult accessChar(const IntrinsicCall& call) {
  Emitter& emit = call.emit;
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
  Node* node = call.emit.graph.newNode(Op::CallLeaf, call.resultType(), inputs);
  node->function = leaf<kRoutine>("routine");
  return call.emit.add(node);
}

// For those whose C function returns kRoutineDeclined where Java would throw.
template <auto kRoutine>
IntrinsicResult checkingRoutine(const IntrinsicCall& call) {
  Emitter& emit = call.emit;
  std::vector inputs{heapOf(call)};
  inputs.insert(inputs.end(), call.arguments.begin(), call.arguments.end());
  Node* node = emit.graph.newNode(Op::CallLeaf, Type::Int, inputs);
  node->function = leaf<kRoutine>("routine");
  emit.add(node);
  return call.inlineIf({.condition = Condition::NotEqual, .a = node, .b = emit.intConstant(kRoutineDeclined)},
                       [&] { return call.resultType() != Type::Void ? node : nullptr; });
}

IntrinsicResult mismatch(const IntrinsicCall& call) {
  Emitter& emit = call.emit;
  // Either base may be null, with an address for its offset.
  const auto offsetFromHeap = [&](Node* base, Node* offset) {
    Node* heapBase = emit.graph.pointer(call.at.compilation.host.heap().base);
    return emit.select(emit.isNull(base), offset, emit.binary(Op::Add, offset, heapBase));
  };
  return emit.callFunction(Op::CallLeaf, leaf<findMismatch>("mismatch"), Type::Int,
                           {call[0], offsetFromHeap(call[0], call[1]), call[2],
                            offsetFromHeap(call[2], call[3]), call[4], call[5]});
}

constexpr std::string_view kLatin1 = "java/lang/StringLatin1";
constexpr std::string_view kUtf16 = "java/lang/StringUTF16";

constexpr auto kArrayIntrinsics = std::to_array<Intrinsic>({
    {"java/lang/System", "arraycopy", "", arrayCopy},
    {"java/lang/Object", "clone", "", cloneArray},
    {"java/lang/reflect/Array", "newArray", "", newArray},
    {"jdk/internal/util/Preconditions", "checkIndex", "(IILjava/util/function/BiFunction;)I", checkIndex},
    {"jdk/internal/util/ArraysSupport", "vectorizedMismatch", "", mismatch},
    {"java/lang/StringCoding", "hasNegatives", "", checkingRoutine<hasNegativeBytes>},
    {kLatin1, "equals", "([B[B)Z", readingRoutine<areEqualBytes>},
    {kLatin1, "indexOf", "([BII)I", readingRoutine<indexOfByte>},
    {kLatin1, "inflate", "([BI[CII)V", checkingRoutine<inflateBytes>},
    {kLatin1, "inflate", "([BI[BII)V", checkingRoutine<inflateBytes>},
    {kUtf16, "compress", "([CI[BII)I", checkingRoutine<compressChars>},
    {kUtf16, "compress", "([BI[BII)I", checkingRoutine<compressChars>},
    {kUtf16, "getChar", "([BI)C", accessChar<Op::Load>},
    {kUtf16, "putChar", "([BII)V", accessChar<Op::Store>},
});

}  // namespace

std::span<const Intrinsic> arrayIntrinsics() { return kArrayIntrinsics; }

}  // namespace demi::ir
