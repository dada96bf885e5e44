#include "compiler/frontend/parsing.h"
#include "compiler/ir/facts.h"
#include "core/model/class_group.h"
#include "core/model/profile.h"

namespace demi::ir {
namespace {

Access mirrorAccess() { return immutableAccess(JavaType::Reference, offsetof(Class, mirror)); }

constexpr float kNullProbability = 0.1F;

Class* soleClassIn(const ParserFrame& at, const TypeProfile* types, const Node& object) {
  if (types == nullptr || types->rows[1].count != 0 || object.facts.isExact ||
      !at.mayGuess(DeoptReason::TypeProfile)) {
    return nullptr;
  }
  return plausibleClass(at.compilation, types->rows[0].type, object);
}

// Guards that the operand of a type test is what the profile has always seen there.
Node* speculateOn(ParserFrame& at, Node* object, const Class* tested) {
  GraphBuilder& emit = at.emit;
  const TypeProfile* types = at.profileType(object);
  if (types == nullptr || tested == nullptr || isInstance(object->facts, *tested).has_value()) return object;
  if (types->nulls == 0 && at.mayGuess(DeoptReason::NullSeen))
    at.guess(!emit.isNull(object), DeoptReason::NullSeen);
  object = emit.known(object);
  Class* sole = object->facts.isNonNull ? soleClassIn(at, types, *object) : nullptr;
  // That an object is not of some class says too little about it to be worth the risk.
  if (sole != nullptr && sole->isSubtypeOf(*tested))
    at.guess(emit.hasClass(object, *sole), DeoptReason::TypeProfile);
  return emit.known(object);
}

}  // namespace

void unlessNull(GraphBuilder& emit, Node* object, FunctionRef<void(Node*)> check) {
  JoinPoint done;
  const Fork isNull = emit.fork(emit.isNull(object), kNullProbability);
  emit.enter(isNull.ifTrue);
  emit.jump(done);
  if (emit.enter(isNull.ifFalse)) check(emit.known(object));
  emit.jump(done);
  emit.bind(done);
}

// Makes a new node even when it can record nothing about the type, so that the object's uses cannot move
// above the cast.
Node* castTo(GraphBuilder& emit, Node* object, Class* type) {
  object = emit.known(object);
  const bool factsTell = type != nullptr && !type->isPrimitive() &&
                         isInstance(combined(object->facts, factsOfInstance(*type)), *type) == true;
  return emit.refine(object, factsTell ? factsOfInstance(*type) : ReferenceFacts{});
}

Node* loadMirror(GraphBuilder& emit, Node* type, ReferenceFacts facts) {
  return emit.load(mirrorAccess(), type, facts);
}

Node* classOfMirror(GraphBuilder& emit, Node* mirror) {
  if (Class* type = emit.compilation.mirroredBy(mirror)) return emit.compilation.constantOf(*type);
  const Node* source = unrefined(mirror);
  if (source->op == Op::Load && source->input(0)->op == Op::ClassWithId && source->access == mirrorAccess()) {
    return source->input(0);
  }
  return emit.load(immutableAccess(JavaType::Long, Object::kVmPointerOffset), mirror);
}

Class* plausibleClass(Compilation& compilation, ClassId id, const Node& object) {
  Class* type = id != ClassId::None ? compilation.host.classWithId(id) : nullptr;
  if (type != nullptr && type->group->isKeptOnlyByCode.get()) return nullptr;
  if (type == nullptr || type->isPrimitive() ||
      !(type->isArray() || (type->isConcrete() && type->isLinked())))
    return nullptr;
  return object.facts.type == nullptr || type->isSubtypeOf(*object.facts.type) ? type : nullptr;
}

Node* guessSoleClass(ParserFrame& at, Node* object) {
  const TypeProfile* types = at.profileType(object);
  Class* sole = soleClassIn(at, types, *object);
  if (sole == nullptr || types->nulls != 0) return object;
  at.guess(!at.emit.isNull(object), DeoptReason::TypeProfile);
  at.guess(at.emit.hasClass(at.emit.known(object), *sole), DeoptReason::TypeProfile);
  return at.emit.known(object);
}

void parseCheckCast(ParserFrame& at) {
  GraphBuilder& emit = at.emit;
  Class* type = at.holder.resolvedClass(at.instruction().constantIndex());
  Node* object = speculateOn(at, at.pop(Type::Reference), type);
  if (type != nullptr && isInstance(object->facts, *type) == true) {
    at.push(object);
    return;
  }
  unlessNull(emit, object, [&](Node* instance) {
    Node* target = type != nullptr ? at.compilation.constantOf(*type) : at.resolveAtRunTime();
    at.check(emit.isInstanceOf(instance, target), DeoptReason::ClassCheck, instance);
  });
  at.push(castTo(emit, object, type));
}

Node* testInstance(GraphBuilder& emit, Node* object, FunctionRef<Node*()> type) {
  JoinPoint done;
  Node* target = nullptr;
  const Fork isNull = emit.fork(emit.isNull(object), kNullProbability);
  emit.enter(isNull.ifTrue);
  emit.jump(done, {emit.intConstant(0)});
  if (emit.enter(isNull.ifFalse)) {
    target = type();
    emit.jump(done, {emit.compare(emit.isInstanceOf(emit.known(object), target))});
  }
  Node* result = emit.bindValue(done, Type::Int);
  if (result->op == Op::Phi && target != nullptr && target->isConstant()) {
    emit.noteInstanceTest(result, object, *std::bit_cast<Class*>(target->bits));
  }
  return result;
}

void parseInstanceOf(ParserFrame& at) {
  Class* type = at.holder.resolvedClass(at.instruction().constantIndex());
  Node* object = speculateOn(at, at.pop(Type::Reference), type);
  at.push(testInstance(at.emit, object, [&] {
    return type != nullptr ? at.compilation.constantOf(*type) : at.resolveAtRunTime();
  }));
}

void checkArrayStore(ParserFrame& at, Node* array, Node* value) {
  GraphBuilder& emit = at.emit;
  const TypeProfile* types = at.profileType(array);
  if (unrefined(value)->isConstant()) return;
  if (Class* sole = soleClassIn(at, types, *array)) {
    at.guess(emit.hasClass(array, *sole), DeoptReason::TypeProfile);
    array = emit.known(array);
  }
  Class* component = array->facts.isExact ? array->facts.type->component : nullptr;
  if (component != nullptr && isInstance(value->facts, *component) == true) return;
  // An array can hold what came out of it.
  const Node* source = unrefined(value);
  if (source->op == Op::Load && source->access == elementAccess(JavaType::Reference) &&
      unrefined(source->input(0)) == unrefined(array)) {
    return;
  }
  unlessNull(emit, value, [&](Node* instance) {
    Node* target =
        component != nullptr
            ? at.compilation.constantOf(*component)
            : emit.load(immutableAccess(JavaType::Long, offsetof(Class, component)), emit.classOf(array));
    at.check(emit.isInstanceOf(instance, target), DeoptReason::ArrayStoreCheck, instance);
  });
}

}  // namespace demi::ir
