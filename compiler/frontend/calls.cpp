// Finds out what a call runs: from its constant, from what is known of the receiver, from the classes loaded
// so far, or from the profile. A known target is replaced by an intrinsic, inlined, or called directly.

#include <algorithm>

#include "compiler/frontend/intrinsics.h"
#include "compiler/frontend/parsing.h"
#include "compiler/ir/facts.h"
#include "core/model/profile.h"

namespace demi::ir {
namespace {

// A receiver's class is tested for before a virtual call if it accounts for this much.
constexpr float kWorthwhileShare = 0.3F;

Method* selectMethod(Method* method, Class* receiver) { return &receiver->select(*method); }

// For an instruction that was resolved after it had been compiled. nullptr if the receiver does not fit.
Method* selectAtSite(Method* method, Class* receiver, Published<void*>* named) {
  return receiver->isSubtypeOf(*static_cast<Class*>(named->get())) ? selectMethod(method, receiver) : nullptr;
}

class CallSite {
 public:
  explicit CallSite(ParserFrame& at)
      : at_(at),
        emit_(at.emit),
        compilation_(at.compilation),
        bytecode_(at.instruction().bytecode()),
        index_(at.instruction().constantIndex()),
        descriptor_(at.holder.pool.member(index_).descriptor),
        resultType_(typeOf(typeOfDescriptor(descriptor_.result()))) {}

  Node* parse() {
    popArguments();
    const ConstantPool& pool = at_.holder.pool;
    const bool mayBeDynamic =
        bytecode_ == Bytecode::Invokedynamic ||
        (at_.holder.resolvedMethod(index_) == nullptr &&
         compilation_.jdk.implementsHandles(pool.className(pool.memberClassIndex(index_))));
    if (!mayBeDynamic) return callResolved();
    if (const DynamicLink* link = at_.method.body().dynamicLinkAt(at_.bci())) return callLinked(*link);
    if (bytecode_ != Bytecode::Invokedynamic &&
        !compilation_.jdk.mayBeSignaturePolymorphic(pool.member(index_).name))
      return callUnresolved();
    at_.awaitInterpreter();
    return nullptr;
  }

 private:
  bool hasReceiver() const {
    return bytecode_ != Bytecode::Invokestatic && bytecode_ != Bytecode::Invokedynamic;
  }
  Node*& receiver() { return arguments_.front(); }

  void popArguments() {
    std::vector<Type> types;
    if (hasReceiver()) types.push_back(Type::Reference);
    for (const std::string_view parameter : descriptor_) types.push_back(typeOf(typeOfDescriptor(parameter)));
    arguments_.resize(types.size());
    for (size_t i = types.size(); i-- > 0;) arguments_[i] = at_.pop(types[i]);
  }

  Node* callResolved() {
    Method* method = at_.holder.resolvedMethod(index_);
    Class* named = at_.holder.resolvedClass(at_.holder.pool.memberClassIndex(index_));
    if (method == nullptr || method->isStatic() == hasReceiver()) return callUnresolved();
    if (named == nullptr) named = method->holder;
    if (!hasReceiver()) return at_.isInitialized(*method->holder) ? callKnown(*method) : callUnresolved();
    if (bytecode_ == Bytecode::Invokespecial) {
      if (method->isConstructor() && method->holder != named) return callUnresolved();
      checkSpecialReceiver(method->isConstructor());
      return callKnown(at_.holder.selectSpecial(*method, *named));
    }
    receiver() = at_.nonNull(receiver());
    return callVirtual(*method, bytecode_ == Bytecode::Invokeinterface ? named : nullptr);
  }

  // The verifier lets any object pass for an interface.
  void checkSpecialReceiver(bool isConstructor) {
    receiver() = at_.nonNull(receiver());
    if (at_.holder.isInterface() && !isConstructor) insistOnInterface(at_.holder);
  }

  void insistOnInterface(Class& interface) {
    at_.insist(emit_.isInstanceOf(receiver(), compilation_.constantOf(interface)), DeoptReason::Linkage);
    receiver() = emit_.known(receiver());
  }

  Node* callUnresolved() {
    Node* method = at_.resolveAtRunTime();
    if (bytecode_ == Bytecode::Invokespecial) {
      checkSpecialReceiver(at_.holder.pool.member(index_).name == "<init>");
    } else if (hasReceiver()) {
      receiver() = at_.nonNull(receiver());
      at_.profileType(receiver());
      Node* named = emit_.graph.pointer(&at_.holder.resolved[at_.holder.pool.memberClassIndex(index_)]);
      method = emit_.callFunction(Op::CallPure, leaf<selectAtSite>("selectAtSite"), Type::Long,
                                  {method, emit_.classOf(receiver()), named});
      at_.insist(emit_.isNonZero(method), DeoptReason::Linkage);
    }
    return call(method);
  }

  // `interface` is one that the receiver must be checked to implement.
  Node* callVirtual(Method& method, Class* interface) {
    if (interface != nullptr && isInstance(receiver()->facts, *interface) == true) interface = nullptr;
    if (method.dispatchIndex == Method::kNotDispatched) {
      if (interface != nullptr) insistOnInterface(*interface);
      return callKnown(method);
    }
    if (Method* target = interface == nullptr ? findOnlyTarget(method) : nullptr) return callKnown(*target);
    // The sites of method handles have no profile of their targets' receivers.
    const TypeProfile* types = isLinked_ ? nullptr : at_.profileType(receiver());
    return types != nullptr ? callByProfile(method, interface, *types) : callDispatched(method, interface);
  }

  Method* findOnlyTarget(Method& method) {
    const ReferenceFacts facts = receiver()->facts;
    Class* type = method.holder;
    if (facts.type != nullptr && facts.type->isSubtypeOf(*type) &&
        (facts.type->isLinked() || facts.type->isArray())) {
      if (facts.isExact) return &facts.type->select(method);
      if (!facts.type->isInterface() && !facts.type->isArray()) type = facts.type;
    }
    if (type->isInterface() || (method.holder->isInterface() && !type->isConcrete())) return nullptr;
    Method& target = type->select(method);
    if (target.access.isAbstract()) return nullptr;
    if (target.access.isFinal() || type->access.isFinal()) return &target;
    if (!compilation_.isOptimizing() || !compilation_.request.maySpeculate) return nullptr;
    if (!target.holder->isInterface() && !target.isOverridden.get()) {
      compilation_.recorder.addDependency(Dependency::notOverridden(target));
    } else if (Dependency::noSubclasses(*type).holds()) {
      compilation_.recorder.addDependency(Dependency::noSubclasses(*type));
    } else {
      return nullptr;
    }
    return &target;
  }

  struct LikelyReceiver {
    Class* type;
    float count;
  };

  // Tests for one or two classes, and for any other traps or makes the virtual call.
  Node* callByProfile(Method& method, Class* interface, const TypeProfile& types) {
    std::vector<LikelyReceiver> likely;
    auto remaining = static_cast<float>(types.others);
    for (const TypeProfile::Row& row : types.rows) {
      Class* type = plausibleClass(compilation_, row.type, *receiver());
      if (type == nullptr || !type->isSubtypeOf(interface != nullptr ? *interface : *method.holder)) continue;
      likely.push_back({.type = type, .count = static_cast<float>(row.count) + 1});
      remaining += likely.back().count;
    }
    std::ranges::sort(likely, std::greater{}, &LikelyReceiver::count);
    const bool isComplete = types.others == 0 && at_.mayGuess(DeoptReason::TypeProfile);
    if (!isComplete) {
      std::erase_if(likely, [&](const LikelyReceiver& each) {
        Method& target = each.type->select(method);
        return each.count < remaining * kWorthwhileShare ||
               (!compilation_.jdk.intrinsicOf(target) && !judgeInlining(at_, target).inlines);
      });
    }

    JoinPoint done;
    const float frequency = at_.frequency;
    const float total = remaining;
    Node* object = receiver();
    const auto finish = [&](Node* result) {
      emit_.jump(done, std::span(&result, result != nullptr ? 1 : 0));
    };
    for (const LikelyReceiver& each : likely) {
      Fork matches;
      if (isComplete && &each == &likely.back()) {
        at_.guess(emit_.hasClass(object, *each.type), DeoptReason::TypeProfile);
      } else {
        matches = emit_.fork(emit_.hasClass(object, *each.type), each.count / remaining);
        emit_.enter(matches.ifTrue);
      }
      at_.frequency = frequency * each.count / total;
      receiver() = emit_.refine(object, {.type = each.type, .isExact = true, .isNonNull = true});
      finish(callKnown(each.type->select(method)));
      emit_.enter(matches.ifFalse);
      remaining -= each.count;
    }
    at_.frequency = frequency;
    receiver() = object;
    if (!emit_.isDead()) finish(callDispatched(method, interface));
    return emit_.bindValue(done, resultType_);
  }

  Node* callDispatched(Method& method, Class* interface) {
    if (interface != nullptr && interface != method.holder)
      insistOnInterface(*std::exchange(interface, nullptr));
    const auto load = [&](Node* base, size_t offset) {
      return emit_.load(immutableAccess(JavaType::Long, offset), base);
    };
    const size_t position = sizeof(Method*) * static_cast<size_t>(method.dispatchIndex);
    Node* type = emit_.classOf(receiver());
    if (!method.holder->isInterface()) return call(load(type, sizeof(Class) + position));

    Node* mask = emit_.load(immutableAccess(JavaType::Int, offsetof(Class, interfaceMask)), type);
    Node* slot =
        emit_.binary(Op::And, mask, emit_.intConstant(static_cast<int32_t>(method.holder->interfaceId)));
    Access slotAccess = immutableAccess(JavaType::Long, 0);
    slotAccess.shift = sizeShiftOf(JavaType::Long);
    Node* table = emit_.access(Op::Load, slotAccess, {load(type, offsetof(Class, interfaceSlots)), slot});
    if (interface != nullptr) {
      at_.insist({.condition = ConditionCode::Equal,
                  .a = load(table, offsetof(InterfaceTable, interface)),
                  .b = compilation_.constantOf(*interface)},
                 DeoptReason::Linkage);
    }
    return call(load(table, sizeof(InterfaceTable) + position));
  }

  Node* callLinked(const DynamicLink& link) {
    isLinked_ = true;
    if (hasReceiver()) receiver() = at_.nonNull(receiver());
    if (link.kind == DynamicLink::Kind::InvokeBasic)
      return callMember(DynamicLink::Kind::LinkToStatic, entryOfHandle(receiver()));
    if (link.kind == DynamicLink::Kind::Direct) {
      // The code behind a VarHandle is shared by all its callers, so only here can a profile tell which kind
      // of segment this one uses.
      if (bytecode_ == Bytecode::Invokevirtual && arguments_.size() > 1 &&
          compilation_.jdk.isSegment(*descriptor_.begin()))
        arguments_[1] = guessSoleClass(at_, arguments_[1]);
      if (link.appendix != nullptr) arguments_.push_back(compilation_.objectAt(link.appendix));
      return callKnown(*link.target);
    }
    Node* member = at_.nonNull(arguments_.back());
    arguments_.pop_back();
    if (link.kind != DynamicLink::Kind::LinkToStatic) receiver() = at_.nonNull(receiver());
    return callMember(link.kind, member);
  }

  // A method handle's *form* says what the handle does, and its *entry* names the method that does it. A
  // handle may be given another form, but only an equivalent one, so a constant handle's form counts as
  // constant.
  Node* entryOfHandle(Node* handle) {
    const auto follow = [&](Node* object, FieldRole role) {
      const Field& field = *compilation_.jdk.find(role);
      const Node* plain = unrefined(object);
      Node* value = plain->op == Op::ObjectConstant ? compilation_.read(*plain, field.offset, field.type)
                                                    : emit_.load(fieldAccess(field), object);
      return at_.nonNull(value);
    };
    return follow(follow(handle, FieldRole::HandleForm), FieldRole::FormEntry);
  }

  Node* callMember(DynamicLink::Kind kind, Node* member) {
    const bool isVirtual =
        kind == DynamicLink::Kind::LinkToVirtual || kind == DynamicLink::Kind::LinkToInterface;
    const Node* plain = unrefined(member);
    auto* target = plain->op == Op::ObjectConstant
                       ? std::bit_cast<Method*>(
                             compilation_.read(*plain, Object::kVmPointerOffset, JavaType::Long)->bits)
                       : nullptr;
    if (target == nullptr || !target->holder->isLinked() ||
        target->body().argumentTypes.size() != arguments_.size()) {
      Node* method = emit_.load(rawAccess(JavaType::Long, Object::kVmPointerOffset), member);
      if (!isVirtual) return call(method);
      return call(emit_.callFunction(Op::CallPure, leaf<selectMethod>("selectMethod"), Type::Long,
                                     {method, emit_.classOf(receiver())}));
    }
    trustArgumentsOf(*target);
    if (!isVirtual) return callKnown(*target);
    return callVirtual(*target, target->holder->isInterface() ? target->holder : nullptr);
  }

  // A method handle's arguments have the right types for reasons that the compiler cannot see.
  void trustArgumentsOf(Method& target) {
    auto argument = arguments_.begin();
    const auto trust = [&](ReferenceFacts facts) {
      Node*& value = *argument++;
      if (value->type == Type::Reference && !value->has(kFloats)) value = emit_.refine(value, facts);
    };
    if (!target.isStatic())
      trust(target.holder->isInterface() ? ReferenceFacts{} : factsOfInstance(*target.holder));
    for (const std::string_view parameter : MethodDescriptor(target.descriptor())) {
      trust(compilation_.declaredFacts(*target.holder, parameter));
    }
  }

  Node* callKnown(Method& target) {
    if (emit_.isDead()) return nullptr;
    const auto callTarget = [&] { return call(compilation_.constantOf(target)); };
    // Through a method handle, a site may ignore the target's result.
    const bool ignoresResult = resultType_ == Type::Void && target.resultType != JavaType::Void;
    const Type siteType = std::exchange(resultType_, ignoresResult ? typeOf(target.resultType) : resultType_);
    if (resultType_ != typeOf(target.resultType)) return callTarget();

    IntrinsicResult result;
    if (const std::optional intrinsic = compilation_.jdk.intrinsicOf(target)) {
      result = buildIntrinsic(
          *intrinsic,
          {.at = at_, .emit = emit_, .method = target, .arguments = arguments_, .callMethod = callTarget});
    }
    const InliningVerdict verdict =
        result ? InliningVerdict{.inlines = true, .reason = "intrinsic"} : judgeInlining(at_, target);
    compilation_.host.noteInlining(at_.depth, at_.bci(), target, verdict.inlines, verdict.reason);
    if (!result) result = verdict.inlines ? parseInlined(at_, target, arguments_) : callTarget();
    resultType_ = siteType;
    return ignoresResult ? nullptr : *result;
  }

  Node* call(Node* method) {
    if (emit_.isDead()) return resultType_ != Type::Void ? emit_.graph.constant(resultType_, 0) : nullptr;
    std::vector inputs{method};
    inputs.insert(inputs.end(), arguments_.begin(), arguments_.end());
    Node* node = emit_.graph.newNode(Op::Call, resultType_, inputs);
    node->state = at_.stateAfter();
    node->facts = compilation_.declaredFacts(at_.holder, descriptor_.result());
    if (at_.needsLandingPad()) {
      Block* origin = emit_.block();
      emit_.end(node);
      Block* normal = emit_.newSuccessorOf(origin, 1);
      emit_.enter(emit_.newSuccessorOf(origin, 0));
      Node* exception = emit_.add(Op::CaughtException, Type::Reference);
      exception->facts.isNonNull = true;
      at_.throwException(exception);
      emit_.enter(normal);
    } else {
      emit_.add(node);
    }
    return resultType_ != Type::Void ? node : nullptr;
  }

  ParserFrame& at_;
  GraphBuilder& emit_;
  Compilation& compilation_;
  const Bytecode bytecode_;
  const uint16_t index_;
  const MethodDescriptor descriptor_;
  Type resultType_;
  std::vector<Node*> arguments_;
  bool isLinked_ = false;
};

}  // namespace

void parseInvoke(ParserFrame& at) {
  Node* result = CallSite(at).parse();
  if (!at.emit.isDead()) at.push(result);
}

}  // namespace demi::ir
