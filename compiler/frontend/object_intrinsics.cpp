// Objects, classes, threads and references.

#include "compiler/frontend/intrinsics.h"
#include "compiler/frontend/parsing.h"
#include "compiler/ir/facts.h"
#include "core/base/clock.h"
#include "core/model/thread.h"

namespace demi::ir {
namespace {

ReferenceFacts factsOfRole(const Compilation& compilation, ClassRole role) {
  Class* type = compilation.jdk.find(role);
  return combined({.isNonNull = true}, type != nullptr ? factsOfInstance(*type) : ReferenceFacts{});
}

// Object's constructor does something only for an object that has a finalizer.
IntrinsicResult constructObject(const IntrinsicCall& call) {
  const ReferenceFacts facts = call[0]->facts;
  if (Class* type = facts.type; type != nullptr && !type->isInterface()) {
    if (type->hasFinalizer) return std::nullopt;
    if (facts.isExact) return nullptr;
    if (const Dependency assumed = Dependency::noFinalizers(*type); assumed.holds()) {
      call.at.compilation.recorder.addDependency(assumed);
      return nullptr;
    }
  }
  GraphBuilder& emit = call.emit;
  Node* hasFinalizer =
      emit.load(immutableAccess(JavaType::Boolean, offsetof(Class, hasFinalizer)), emit.classOf(call[0]));
  return call.inlineIf(!emit.isNonZero(hasFinalizer), []() -> Node* { return nullptr; });
}

IntrinsicResult getClass(const IntrinsicCall& call) {
  Compilation& compilation = call.at.compilation;
  if (call[0]->facts.isExact) return compilation.mirrorOf(*call[0]->facts.type);
  return loadMirror(call.emit, call.emit.classOf(call[0]), factsOfRole(compilation, ClassRole::Mirror));
}

Node* identityHashOf(const IntrinsicCall& call) {
  GraphBuilder& emit = call.emit;
  Node* word = emit.load(rawAccess(JavaType::Int, Object::kHashWordOffset), call[0]);
  Node* hash = emit.binary(Op::And, word, emit.intConstant(Object::kHashMask));
  return call.inlineIf(emit.isNonZero(hash), [&] { return hash; });
}

IntrinsicResult hashCode(const IntrinsicCall& call) { return identityHashOf(call); }

IntrinsicResult identityHashCode(const IntrinsicCall& call) {
  return call.inlineIf(!call.emit.isNull(call[0]), [&] { return identityHashOf(call); });
}

IntrinsicResult doNothing(const IntrinsicCall& /*call*/) { return nullptr; }

// An address in the Thread is never kept in a register, since a frame that has yielded goes on in another.
Node* osThread(const IntrinsicCall& call) { return call.emit.add(Op::CurrentThread, Type::Long); }

// Where there are no virtual threads, the current one never changes.
IntrinsicResult onlyThread(const IntrinsicCall& call) {
  return call.emit.load(immutableAccess(JavaType::Reference, offsetof(Thread, threadObject)), osThread(call),
                        factsOfRole(call.at.compilation, ClassRole::Thread));
}

// Only a call or setCurrentThread changes it, so a loop that checks a segment's owner reads it once.
IntrinsicResult currentThread(const IntrinsicCall& call) {
  Access access = rawAccess(JavaType::Reference, offsetof(Thread, currentThread));
  access.alias = Alias::CurrentThread;
  return call.emit.load(access, osThread(call), factsOfRole(call.at.compilation, ClassRole::Thread));
}

IntrinsicResult currentCarrier(const IntrinsicCall& call) {
  return call.emit.load(rawAccess(JavaType::Reference, offsetof(Thread, threadObject)), osThread(call),
                        factsOfRole(call.at.compilation, ClassRole::Thread));
}

IntrinsicResult setCurrentThread(const IntrinsicCall& call) {
  call.emit.store(rawAccess(JavaType::Reference, offsetof(Thread, currentThread)), osThread(call), call[1]);
  return nullptr;
}

Access criticalSections() { return rawAccess(JavaType::Long, offsetof(Thread, stack.criticalSections)); }

IntrinsicResult pinContinuation(const IntrinsicCall& call) {
  GraphBuilder& emit = call.emit;
  Node* count = emit.load(criticalSections(), osThread(call));
  emit.store(criticalSections(), osThread(call),
             emit.binary(Op::Add, count, emit.graph.constant(Type::Long, 1)));
  return nullptr;
}

IntrinsicResult unpinContinuation(const IntrinsicCall& call) {
  GraphBuilder& emit = call.emit;
  Node* count = emit.load(criticalSections(), osThread(call));
  return call.inlineIf(emit.isNonZero(count), [&]() -> Node* {
    emit.store(criticalSections(), osThread(call),
               emit.binary(Op::Add, count, emit.graph.constant(Type::Long, -1)));
    return nullptr;
  });
}

IntrinsicResult scopedValueCache(const IntrinsicCall& call) {
  return call.emit.load(rawAccess(JavaType::Reference, offsetof(Thread, scopedValueCache)), osThread(call));
}

IntrinsicResult setScopedValueCache(const IntrinsicCall& call) {
  call.emit.store(rawAccess(JavaType::Reference, offsetof(Thread, scopedValueCache)), osThread(call),
                  call[0]);
  return nullptr;
}

IntrinsicResult reachabilityFence(const IntrinsicCall& call) {
  call.emit.add(Op::KeepAlive, Type::Void, {call[0]});
  return nullptr;
}

IntrinsicResult getReferent(const IntrinsicCall& call) {
  const Compilation& compilation = call.at.compilation;
  return call.emit.load(compilation.accessTo(*compilation.jdk.find(FieldRole::Referent)), call[0]);
}

IntrinsicResult refersTo(const IntrinsicCall& call) {
  const Compilation& compilation = call.at.compilation;
  Access access = compilation.accessTo(*compilation.jdk.find(FieldRole::Referent));
  access.mayBeReferent = false;  // comparing keeps nothing alive
  return call.emit.compare(
      {.condition = ConditionCode::Equal, .a = call.emit.load(access, call[0]), .b = call[1]});
}

IntrinsicResult isInstanceOfClass(const IntrinsicCall& call) {
  return testInstance(call.emit, call[1], [&] { return classOfMirror(call.emit, call[0]); });
}

IntrinsicResult cast(const IntrinsicCall& call) {
  if (!call.at.mayGuess(DeoptReason::Intrinsic)) return std::nullopt;
  GraphBuilder& emit = call.emit;
  unlessNull(emit, call[1], [&](Node* instance) {
    call.at.guess(emit.isInstanceOf(instance, classOfMirror(emit, call[0])), DeoptReason::Intrinsic);
  });
  return castTo(emit, call[1], call.at.compilation.mirroredBy(call[0]));
}

IntrinsicResult isAssignableFrom(const IntrinsicCall& call) {
  GraphBuilder& emit = call.emit;
  return call.inlineIf(!emit.isNull(call[1]), [&] {
    return emit.add(Op::IsSubtype, Type::Int, {classOfMirror(emit, call[1]), classOfMirror(emit, call[0])});
  });
}

Node* hasKindBetween(const IntrinsicCall& call, ClassKind first, ClassKind last) {
  GraphBuilder& emit = call.emit;
  const Class* type = call.at.compilation.mirroredBy(call[0]);
  Node* kind = type != nullptr ? emit.intConstant(std::to_underlying(type->kind))
                               : emit.load(immutableAccess(JavaType::Byte, offsetof(Class, kind)),
                                           classOfMirror(emit, call[0]));
  return emit.compare({.condition = ConditionCode::BelowEqual,
                       .a = emit.binary(Op::Subtract, kind, emit.intConstant(std::to_underlying(first))),
                       .b = emit.intConstant(std::to_underlying(last) - std::to_underlying(first))});
}

IntrinsicResult isArrayClass(const IntrinsicCall& call) {
  return hasKindBetween(call, ClassKind::ReferenceArray, ClassKind::PrimitiveArray);
}

IntrinsicResult isPrimitiveClass(const IntrinsicCall& call) {
  return hasKindBetween(call, ClassKind::Primitive, ClassKind::Primitive);
}

IntrinsicResult isInterfaceClass(const IntrinsicCall& call) {
  GraphBuilder& emit = call.emit;
  if (const Class* type = call.at.compilation.mirroredBy(call[0]))
    return emit.intConstant(type->isInterface() ? 1 : 0);
  Node* flags =
      emit.load(immutableAccess(JavaType::Char, offsetof(Class, access)), classOfMirror(emit, call[0]));
  return emit.compare(emit.isNonZero(emit.binary(Op::And, flags, emit.intConstant(AccessFlags::kInterface))));
}

IntrinsicResult getSuperclass(const IntrinsicCall& call) {
  GraphBuilder& emit = call.emit;
  if (Class* type = call.at.compilation.mirroredBy(call[0]))
    return type->isInterface() || type->super == nullptr ? emit.graph.null()
                                                         : call.at.compilation.mirrorOf(*type->super);
  Node* super =
      emit.load(immutableAccess(JavaType::Long, offsetof(Class, super)), classOfMirror(emit, call[0]));
  super = emit.select(emit.isNonZero(*isInterfaceClass(call)), emit.graph.longConstant(0), super);
  return call.inlineIf(emit.isNonZero(super), [&] { return loadMirror(emit, super, {}); });
}

IntrinsicResult getModifiers(const IntrinsicCall& call) {
  GraphBuilder& emit = call.emit;
  Node* cached =
      emit.load(rawAccess(JavaType::Int, offsetof(Class, modifiers)), classOfMirror(emit, call[0]));
  return call.inlineIf(emit.isNonZero(cached), [&] {
    return emit.binary(Op::Subtract, cached, emit.intConstant(Class::kHasModifiers));
  });
}

IntrinsicResult arrayLength(const IntrinsicCall& call) {
  GraphBuilder& emit = call.emit;
  return call.inlineIf(!emit.isNull(call[0]), [&] {
    Node* component =
        emit.load(immutableAccess(JavaType::Long, offsetof(Class, component)), emit.classOf(call[0]));
    return call.inlineIf(emit.isNonZero(component), [&] { return emit.lengthOf(emit.refine(call[0], {})); });
  });
}

template <auto kClock>
IntrinsicResult readClock(const IntrinsicCall& call) {
  return call.emit.callFunction(Op::CallLeaf, leaf<kClock>("clock"), Type::Long, {});
}

IntrinsicResult nanoTime(const IntrinsicCall& call) {
  Node* offset =
      call.emit.load(immutableAccess(JavaType::Long, offsetof(Thread, clockOffset)), osThread(call));
  return call.emit.binary(Op::Add, *readClock<monotonicNanos>(call), offset);
}

IntrinsicResult allocateInstance(const IntrinsicCall& call) {
  Class* type = call.at.compilation.mirroredBy(call[1]);
  const bool isPlain =
      type != nullptr && type->kind == ClassKind::Instance && type->isConcrete() && type->isInitialized();
  return isPlain ? IntrinsicResult(allocate(call.at, *type)) : std::nullopt;
}

// valueOf, which shares the boxes of small values.
IntrinsicResult box(const IntrinsicCall& call) {
  Compilation& compilation = call.at.compilation;
  Class& type = *call.method.holder;
  if (!compilation.isOptimizing() || !type.isInitialized()) return std::nullopt;
  const Field* field = compilation.jdk.cacheOf(type);
  if (field == nullptr || !field->holder->isInitialized()) return std::nullopt;
  Node* cache = compilation.read(*compilation.mirrorOf(*field->holder), field->offset, JavaType::Reference);
  Node* node = call.emit.graph.newNode(Op::Box, Type::Reference, {call[0], cache});
  node->state = call.at.stateBefore();
  node->facts = {.type = &type, .isExact = true, .isNonNull = true};
  compilation.recorder.mention(type);
  return call.emit.add(node);
}

// The answer is a constant if the method that asks is inlined into the one that it asks about.
IntrinsicResult getCallerClass(const IntrinsicCall& call) {
  Compilation& compilation = call.at.compilation;
  if (!compilation.jdk.has(MethodTrait::CallerSensitive, call.at.method)) return std::nullopt;
  for (const ParserFrame* outer = call.at.caller; outer != nullptr; outer = outer->caller) {
    if (!compilation.jdk.has(MethodTrait::SkippedByCallerChecks, outer->method))
      return compilation.mirrorOf(outer->holder);
  }
  return std::nullopt;
}

IntrinsicResult isCompileConstant(const IntrinsicCall& call) {
  return call.emit.intConstant(unrefined(call[0])->has(kFloats) ? 1 : 0);
}

// Returns its argument. The Java method would also count the outcomes, for HotSpot's compiler to read.
IntrinsicResult profileBoolean(const IntrinsicCall& call) { return call[0]; }

}  // namespace

IntrinsicResult cloneInstance(const IntrinsicCall& call) {
  constexpr uint32_t kLargestCopiedInline = 128;
  Compilation& compilation = call.at.compilation;
  Node* original = call[0];
  Class* type = original->facts.type;
  const Class* cloneable = compilation.jdk.find(ClassRole::Cloneable);
  // MemberName has a field that only the VM knows of.
  if (type == nullptr || cloneable == nullptr || type->kind != ClassKind::Instance || !type->isConcrete() ||
      type->hasFinalizer || !type->isInitialized() || !type->isSubtypeOf(*cloneable) ||
      type->instanceSize > kLargestCopiedInline || type == compilation.jdk.find(ClassRole::MemberName))
    return std::nullopt;
  GraphBuilder& emit = call.emit;
  return call.inlineIf(emit.hasClass(original, *type), [&] {
    Node* copy = allocate(call.at, *type);
    for (const Class* holder = type; holder != nullptr; holder = holder->super) {
      for (const Field& field : holder->fields) {
        if (field.access.isStatic()) continue;
        Access access = compilation.accessTo(field);
        access.order = MemoryOrder::Plain;
        emit.store(access, copy, emit.load(access, original));
      }
    }
    emit.fence(MemoryOrder::StoreStore);
    return copy;
  });
}

IntrinsicResult buildObjectIntrinsic(Intrinsic intrinsic, const IntrinsicCall& call) {
  switch (intrinsic) {
    DEMI_OBJECT_INTRINSICS(DEMI_BUILD_INTRINSIC)
    default: DEMI_UNREACHABLE("that intrinsic is built elsewhere");
  }
}

}  // namespace demi::ir
