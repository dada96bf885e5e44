#include "runtime/invoke/member_name.h"

#include "runtime/invoke/linkers.h"
#include "runtime/jdk/layouts.h"
#include "runtime/jdk/traits.h"
#include "runtime/loader/class_loading.h"
#include "runtime/loader/name_strings.h"
#include "runtime/loader/resolution.h"
#include "runtime/objects/exceptions.h"
#include "runtime/objects/fields.h"
#include "runtime/objects/strings.h"
#include "runtime/parts/vm.h"
#include "runtime/threads/java_thread.h"

namespace demi {
namespace {

using namespace jdk::member_flags;

int32_t flagsOf(const Handle& member) { return getField(member, jdk::kMemberNameFlags); }

void fill(JavaThread& thread, const Handle& member, void* target, const Class& holder, ReferenceKind kind,
          int32_t flags) {
  member.set(Object::kVmPointerOffset, target);
  setField(member, jdk::kMemberNameClass, mirrorOf(thread, holder));
  setField(member, jdk::kMemberNameFlags, flags | (std::to_underlying(kind) << kKindShift));
}

void fillMethod(JavaThread& thread, const Handle& member, Method& method, Class& named, bool dispatches) {
  const int32_t flags = method.access.bits | (method.isConstructor() ? kIsConstructor : kIsMethod) |
                        (isCallerSensitive(method) ? kIsCallerSensitive : 0);
  const bool isFinal = method.access.isFinal() || method.holder->access.isFinal();
  if (method.isStatic()) {
    fill(thread, member, &method, *method.holder, ReferenceKind::InvokeStatic, flags);
  } else if (!dispatches || isFinal || method.dispatchIndex == Method::kNotDispatched) {
    fill(thread, member, &method, *method.holder, ReferenceKind::InvokeSpecial, flags);
  } else {
    const Class& holder = apparentHolder(method, named);
    fill(thread, member, &method, holder,
         holder.isInterface() ? ReferenceKind::InvokeInterface : ReferenceKind::InvokeVirtual, flags);
  }
}

void fillField(JavaThread& thread, const Handle& member, Field& field, bool isSetter) {
  const ReferenceKind onClass = isSetter ? ReferenceKind::PutStatic : ReferenceKind::GetStatic;
  const ReferenceKind onInstance = isSetter ? ReferenceKind::PutField : ReferenceKind::GetField;
  fill(thread, member, &field, *field.holder, field.access.isStatic() ? onClass : onInstance,
       field.access.bits | kIsField | (isTrustedFinal(field) ? kIsTrustedFinal : 0));
}

// `type` is a Class, a MethodType or a descriptor. Nothing if no class file could hold the result.
std::optional<std::string> descriptorOfMemberType(JavaThread& thread, const Handle& type) {
  if (type.type().kind == ClassKind::Mirror) return classOfMirror(type).descriptor();
  if (isInstanceOf(type, jdk::kString)) return toName(thread, type);
  if (!isInstanceOf(type, jdk::kMethodType)) {
    throwNew(thread, errors::kInternal, "unrecognized type");
  }
  std::string descriptor = "(";
  const Handle parameters = getField(type, jdk::kMethodTypeParameters);
  for (int32_t i = 0; i < parameters.length(); ++i) {
    descriptor += classOfMirror(parameters.element(i)).descriptor();
    if (descriptor.size() > kMaxNameLength) return std::nullopt;
  }
  return descriptor + ')' + classOfMirror(getField(type, jdk::kMethodTypeResult)).descriptor();
}

class MemberResolver {
 public:
  MemberResolver(JavaThread& thread, const Handle& member, const LookupContext& context, Class& named,
                 std::string_view name, std::string_view descriptor)
      : thread_(thread),
        member_(member),
        context_(context),
        named_(named),
        kind_(kindOfMemberName(member)),
        name_(name),
        descriptor_(descriptor) {}

  // Access to a field is checked by the Lookup alone.
  bool resolveField() {
    if (context_.isSpeculative && lookUpField(named_, name_, descriptor_) == nullptr) return false;
    Field& field = linkField(thread_, nullptr, named_, name_, descriptor_);
    fillField(thread_, member_, field, kind_ == ReferenceKind::PutField || kind_ == ReferenceKind::PutStatic);
    return true;
  }

  bool resolveMethod() {
    if (name_ == "<clinit>") return false;
    if (context_.isSpeculative && lookUpMethod(named_, name_, descriptor_) == nullptr) return false;
    Method& method = link(context_.isUnconditional ? nullptr : context_.caller);
    // The public lookup is linked in its caller's name only to be refused.
    if (context_.isUnconditional && !method.access.isPublic()) link(context_.caller);
    if (isSignaturePolymorphic(method)) return resolveLinker(method);
    fillMethod(thread_, member_, method, named_, isDispatchingKind(kind_));
    return true;
  }

 private:
  Method& link(Class* from) { return linkMethodAs(thread_, kind_, from, named_, name_, descriptor_); }

  // The JDK makes its own handles for the public signature-polymorphic methods.
  bool resolveLinker(const Method& method) {
    if (!linkerKindOf(method) && !jdk::kLinkToNative.matches(method)) return false;
    const int32_t modifiers = (method.access.bits & ~AccessFlags::kVarargs) | AccessFlags::kSynthetic;
    Method& stub = linkerStub(thread_, method, descriptor_);
    fill(thread_, member_, &stub, *method.holder,
         method.isStatic() ? ReferenceKind::InvokeStatic : ReferenceKind::InvokeSpecial,
         modifiers | kIsMethod);
    return true;
  }

  JavaThread& thread_;
  const Handle& member_;
  const LookupContext& context_;
  Class& named_;
  ReferenceKind kind_;
  std::string_view name_;
  std::string_view descriptor_;
};

}  // namespace

Method& linkMethodAs(JavaThread& thread, ReferenceKind kind, Class* from, Class& named, std::string_view name,
                     std::string_view descriptor) {
  if (isDispatchingKind(kind)) checkHolderKind(thread, named, kind == ReferenceKind::InvokeInterface);
  linkClass(thread, named);
  Method& method = linkMethod(thread, from, named, name, descriptor);
  checkCall(thread, from, invocationFor(kind), named, method);
  return kind == ReferenceKind::InvokeSpecial && from != nullptr ? from->selectSpecial(method, named)
                                                                 : method;
}

Bytecode invocationFor(ReferenceKind kind) {
  switch (kind) {
    case ReferenceKind::InvokeVirtual: return Bytecode::Invokevirtual;
    case ReferenceKind::InvokeStatic: return Bytecode::Invokestatic;
    case ReferenceKind::InvokeInterface: return Bytecode::Invokeinterface;
    default: return Bytecode::Invokespecial;
  }
}

Class& apparentHolder(const Method& method, Class& named) {
  return method.holder->isInterface() && !named.isInterface() ? named : *method.holder;
}

Field* fieldOfMemberName(const Handle& member) {
  return (flagsOf(member) & kIsField) != 0 ? member.get<Field*>(Object::kVmPointerOffset) : nullptr;
}

ReferenceKind kindOfMemberName(const Handle& member) {
  return static_cast<ReferenceKind>((flagsOf(member) >> kKindShift) & kKindMask);
}

void initMemberName(JavaThread& thread, const Handle& member, Method& method) {
  const NoSafepointScope noSafepoint;
  fillMethod(thread, member, method, *method.holder, true);
}

void initMemberName(JavaThread& thread, const Handle& member, Field& field) {
  const NoSafepointScope noSafepoint;
  fillField(thread, member, field, false);
}

void expandMemberName(JavaThread& thread, const Handle& member) {
  if (member.get<void*>(Object::kVmPointerOffset) == nullptr) {
    throwNew(thread, errors::kInternal, "nothing to expand");
  }
  const auto expand = [&](const auto& target) {
    if (!getField(member, jdk::kMemberNameClass))
      setField(member, jdk::kMemberNameClass, mirrorOf(thread, *target.holder));
    if (!getField(member, jdk::kMemberNameName))
      setField(member, jdk::kMemberNameName, internString(thread, target.name()));
    if (!getField(member, jdk::kMemberNameType))
      setField(member, jdk::kMemberNameType, newString(thread, target.descriptor()));
  };
  const Field* field = fieldOfMemberName(member);
  field != nullptr ? expand(*field) : expand(methodOfMemberName(member));
}

bool resolveMemberName(JavaThread& thread, const Handle& member, const LookupContext& context) {
  if (member.get<void*>(Object::kVmPointerOffset) != nullptr) return true;
  const Handle mirror = getField(member, jdk::kMemberNameClass);
  if (!mirror || !getField(member, jdk::kMemberNameName) || !getField(member, jdk::kMemberNameType)) {
    throwNew(thread, errors::kIllegalArgument, "nothing to resolve");
  }
  const bool isField = (flagsOf(member) & kIsField) != 0;
  Class& named = classOfMirror(mirror);
  const std::optional name = toName(thread, getField(member, jdk::kMemberNameName));
  const std::optional descriptor = descriptorOfMemberType(thread, getField(member, jdk::kMemberNameType));
  if (!named.isPrimitive() && name && descriptor) {
    Class& searched = named.isArray() ? thread.vm.jdk()[jdk::kObject] : named;
    linkClass(thread, searched);
    MemberResolver resolver(thread, member, context, searched, *name, *descriptor);
    if (isField ? resolver.resolveField() : resolver.resolveMethod()) return true;
  }
  if (context.isSpeculative) return false;
  if (isField) throwNew(thread, errors::kNoSuchField, "field resolution failed");
  throwNew(thread, errors::kNoSuchMethod, "method resolution failed");
}

}  // namespace demi
