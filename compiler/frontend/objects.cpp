// Constants, fields, arrays and allocation.

#include "compiler/frontend/parsing.h"
#include "compiler/ir/facts.h"

namespace demi::ir {
namespace {

Node* loadObjectConstant(ParserFrame& at, uint16_t index) {
  const ConstantPool& pool = at.holder.pool;
  const JavaType type = pool.tag(index) == ConstantTag::Dynamic
                            ? typeOfDescriptor(pool.member(index).descriptor)
                            : JavaType::Reference;
  if (const Ref* root = at.holder.resolvedObject(index)) {
    Node* object = at.compilation.objectAt(root);
    return type == JavaType::Reference
               ? object
               : at.compilation.read(*object, boxedField(*object->facts.type).offset, type);
  }
  if (type == JavaType::Reference) {
    return at.emit.load(immutableAccess(type, 0), at.resolveAtRunTime(),
                        {.isNonNull = pool.tag(index) != ConstantTag::Dynamic});
  }
  at.awaitInterpreter();
  return nullptr;
}

Node* loadConstant(ParserFrame& at, uint16_t index) {
  Graph& graph = at.emit.graph;
  const ConstantPool& pool = at.holder.pool;
  switch (pool.tag(index)) {
    case ConstantTag::Integer: return graph.constant(Type::Int, pool.bits32(index));
    case ConstantTag::Float: return graph.constant(Type::Float, pool.bits32(index));
    case ConstantTag::Long: return graph.constant(Type::Long, static_cast<int64_t>(pool.bits64(index)));
    case ConstantTag::Double: return graph.constant(Type::Double, static_cast<int64_t>(pool.bits64(index)));
    case ConstantTag::Class:
      if (Class* type = at.holder.resolvedClass(index)) return at.compilation.mirrorOf(*type);
      return loadMirror(at.emit, at.resolveAtRunTime());
    default: return loadObjectConstant(at, index);
  }
}

struct FieldUse {
  bool isStatic;
  bool isStore;
  JavaType type;
};

// Another instruction may have resolved the constant, to a field that this one must not use.
const Field* usableField(const ParserFrame& at, uint16_t index, FieldUse use) {
  constexpr uint16_t kJava9 = 53;
  const Field* field = at.holder.resolvedField(index);
  if (field == nullptr || field->access.isStatic() != use.isStatic) return nullptr;
  if (use.isStatic && !at.isInitialized(*field->holder)) return nullptr;
  if (!use.isStore || !field->access.isFinal() ||
      at.compilation.jdk.has(MethodTrait::WritesFinalFields, at.method))
    return field;
  const bool isInitializer = use.isStatic ? at.method.isClassInitializer() : at.method.isConstructor();
  return field->holder == &at.holder && (isInitializer || at.holder.majorVersion < kJava9) ? field : nullptr;
}

// The field might turn out to be volatile.
void accessUnresolvedField(ParserFrame& at, FieldUse use, Node* object, Node* value) {
  GraphBuilder& emit = at.emit;
  Node* field = at.resolveAtRunTime();
  Node* base =
      use.isStatic
          ? loadMirror(emit, emit.load(immutableAccess(JavaType::Long, offsetof(Field, holder)), field))
          : at.nonNull(object);
  Node* offset = emit.load(immutableAccess(JavaType::Int, offsetof(Field, offset)), field);
  Access access = rawAccess(use.type, 0, MemoryOrder::Volatile);
  access.mayBeReferent =
      use.type == JavaType::Reference &&
      at.compilation.jdk.mayBe(FieldRole::Referent,
                               at.holder.pool.member(at.instruction().constantIndex()).name);
  if (use.isStore) {
    emit.access(Op::Store, access, {base, offset, value});
  } else {
    at.push(emit.access(Op::Load, access, {base, offset}));
  }
}

Node* checkedIndex(ParserFrame& at, Node* array, Node* index) {
  const Test isInBounds{.condition = ConditionCode::Below, .a = index, .b = at.emit.lengthOf(array)};
  return at.emit.refine(index, {}, at.check(isInBounds, DeoptReason::RangeCheck, array, index));
}

// bastore keeps only the lowest bit if the array is of booleans.
Node* narrowForBytes(GraphBuilder& emit, Node* array, Node* value) {
  const Class* type = array->facts.type;
  if (type != nullptr && type->isArray()) return emit.narrow(value, type->elementType);
  if (value->range.isWithin(0, 1)) return value;
  Class& booleans = emit.compilation.jdk.arrayClassOf(JavaType::Boolean);
  return emit.binary(Op::And, value,
                     emit.select(emit.hasClass(array, booleans), emit.intConstant(1), emit.intConstant(-1)));
}

Node* addAllocation(ParserFrame& at, Node* node, Class& type) {
  node->allocated = &type;
  node->state = at.stateBefore();
  node->facts = {.type = &type, .isExact = true, .isNonNull = true};
  at.compilation.recorder.mention(type);
  return at.emit.add(node);
}

void checkLength(ParserFrame& at, Node* length) {
  at.check({.condition = ConditionCode::GreaterEqual, .a = length, .b = at.emit.intConstant(0)},
           DeoptReason::NegativeArraySize, nullptr, length);
}

// Allocation's slow path refuses a negative length, so only a site where that has happened tests for one.
void checkLengthIfSeenNegative(ParserFrame& at, Node* length) {
  if (Compilation::hasTrapped(at.method, at.bci(), DeoptReason::NegativeArraySize)) checkLength(at, length);
}

// No length is negative. Until the whole has been pushed, the instruction may run again from its start.
Node* allocateNestedArrays(ParserFrame& at, Class& type, std::span<Node* const> lengths) {
  constexpr float kAnotherRow = 0.9F;
  GraphBuilder& emit = at.emit;
  Node* array = allocateArray(at, at.compilation.constantOf(type), lengths.front());
  if (lengths.size() == 1 || emit.isDead()) return array;
  const JoinPoint header =
      emit.beginLoop(std::array{emit.intConstant(0)}, [](uint32_t) { return true; }, emit.block());
  Node* index = header.values.front();
  const Fork goesOn =
      emit.fork({.condition = ConditionCode::Less, .a = index, .b = lengths.front()}, kAnotherRow);
  if (emit.enter(goesOn.ifTrue)) {
    Node* row = allocateNestedArrays(at, *type.component, lengths.subspan(1));
    emit.access(Op::Store, elementAccess(JavaType::Reference), {array, index, row});
    emit.addWithState(Op::Poll, at.stateBefore());
    emit.jumpBack(header, std::array{emit.binary(Op::Add, index, emit.intConstant(1))});
  }
  emit.enter(goesOn.ifFalse);
  return array;
}

}  // namespace

void parseLoadConstant(ParserFrame& at) { at.push(loadConstant(at, at.instruction().constantIndex())); }

void parseField(ParserFrame& at) {
  GraphBuilder& emit = at.emit;
  const Bytecode bytecode = at.instruction().bytecode();
  const uint16_t index = at.instruction().constantIndex();
  const std::string_view descriptor = at.holder.pool.member(index).descriptor;
  const FieldUse use{.isStatic = bytecode <= Bytecode::Putstatic,
                     .isStore = bytecode == Bytecode::Putstatic || bytecode == Bytecode::Putfield,
                     .type = typeOfDescriptor(descriptor)};
  Node* value = use.isStore ? emit.narrow(at.pop(typeOf(use.type)), use.type) : nullptr;
  Node* object = use.isStatic ? nullptr : at.pop(Type::Reference);
  const Field* field = usableField(at, index, use);
  at.hasWrittenFinalField |= bytecode == Bytecode::Putfield && (field == nullptr || field->access.isFinal());
  if (field == nullptr) {
    accessUnresolvedField(at, use, object, value);
    return;
  }
  Node* base = use.isStatic ? at.compilation.mirrorOf(*field->holder) : at.nonNull(object);
  if (use.isStore) {
    emit.store(at.compilation.accessTo(*field), base, value);
  } else {
    at.push(emit.load(at.compilation.accessTo(*field), base,
                      at.compilation.declaredFacts(*field->holder, descriptor)));
  }
}

void parseArrayLoad(ParserFrame& at, JavaType type) {
  Node* index = at.pop(Type::Int);
  Node* array = at.nonNull(at.pop(Type::Reference));
  const Class* arrayType = array->facts.type;
  const bool isComponentKnown = arrayType != nullptr && arrayType->kind == ClassKind::ReferenceArray;
  at.push(at.emit.access(Op::Load, elementAccess(type), {array, checkedIndex(at, array, index)},
                         isComponentKnown ? factsOfInstance(*arrayType->component) : ReferenceFacts{}));
}

void parseArrayStore(ParserFrame& at, JavaType type) {
  Node* value = at.pop(typeOf(type));
  Node* index = at.pop(Type::Int);
  Node* array = at.nonNull(at.pop(Type::Reference));
  index = checkedIndex(at, array, index);
  if (type == JavaType::Reference) checkArrayStore(at, array, value);
  value = type == JavaType::Byte ? narrowForBytes(at.emit, array, value) : at.emit.narrow(value, type);
  at.emit.access(Op::Store, elementAccess(type), {array, index, value});
}

Node* allocate(ParserFrame& at, Class& type) {
  return addAllocation(at, at.emit.graph.newNode(Op::NewInstance, Type::Reference), type);
}

void parseNew(ParserFrame& at) {
  Class* type = at.holder.resolvedClass(at.instruction().constantIndex());
  if (type != nullptr && type->isConcrete() && !type->isArray() && type->kind != ClassKind::Mirror &&
      at.isInitialized(*type)) {
    at.push(allocate(at, *type));
  } else {
    at.push(at.emit.callRuntime(RuntimeEntry::NewInstance, Type::Reference, {at.resolveAtRunTime()},
                                at.stateBefore(), {.isNonNull = true}));
  }
}

Node* allocateArray(ParserFrame& at, Node* type, Node* length) {
  GraphBuilder& emit = at.emit;
  if (!type->isConstant() || emit.isDead()) {
    return emit.callRuntime(RuntimeEntry::NewArray, Type::Reference, {type, length}, at.stateBefore(),
                            {.isNonNull = true});
  }
  return addAllocation(at, emit.graph.newNode(Op::NewArray, Type::Reference, {length}),
                       *std::bit_cast<Class*>(type->bits));
}

void parseNewArray(ParserFrame& at) {
  const Instruction instruction = at.instruction();
  Node* length = at.pop(Type::Int);
  Class* type = nullptr;
  if (instruction.bytecode() == Bytecode::Newarray) {
    type = &at.compilation.jdk.arrayClassOf(instruction.newArrayType());
  } else if (const Class* component = at.holder.resolvedClass(instruction.constantIndex())) {
    type = component->arrayClass.get();
  }
  Node* arrayClass = type != nullptr ? at.compilation.constantOf(*type) : at.resolveAtRunTime();
  checkLengthIfSeenNegative(at, length);
  at.push(allocateArray(at, arrayClass, length));
}

void parseNewMultiArray(ParserFrame& at) {
  constexpr size_t kMostInlineDimensions = 3;
  GraphBuilder& emit = at.emit;
  std::vector<Node*> lengths(at.instruction().dimensions());
  for (size_t i = lengths.size(); i-- > 0;) lengths[i] = at.pop(Type::Int);
  Class* type = at.holder.resolvedClass(at.instruction().constantIndex());
  if (type != nullptr && at.compilation.isOptimizing() && lengths.size() <= kMostInlineDimensions) {
    for (Node* length : lengths) checkLength(at, length);
    at.push(allocateNestedArrays(at, *type, lengths));
    return;
  }
  Node* arrayClass = type != nullptr ? at.compilation.constantOf(*type) : at.resolveAtRunTime();
  for (Node* length : lengths) checkLengthIfSeenNegative(at, length);
  at.push(emit.callRuntime(
      RuntimeEntry::NewMultiArray, Type::Reference,
      {arrayClass, emit.intConstant(at.instruction().dimensions()), emit.storeAsSlots(lengths)},
      at.stateBefore(), {.type = type, .isExact = type != nullptr, .isNonNull = true}));
}

}  // namespace demi::ir
