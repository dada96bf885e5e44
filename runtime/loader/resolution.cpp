#include "runtime/loader/resolution.h"

#include "core/model/loader.h"
#include "runtime/jdk/traits.h"
#include "runtime/loader/access.h"
#include "runtime/loader/class_loading.h"
#include "runtime/loader/settlement.h"
#include "runtime/objects/exceptions.h"
#include "runtime/objects/strings.h"
#include "runtime/threads/java_thread.h"

namespace demi {
namespace {

constexpr uint16_t kFirstVersionWithStrictFinals = 53;

// The boot loader's classes name only each other, so once a member's class is resolved, every attempt on the
// member comes out the same. That spares most of the resolutions of a start-up a lock.
bool membersNeedSettling(const Class& from) { return !from.loader->isBoot(); }

// `find` returns a T&, which is what the constant resolves to unless another thread settles it first.
template <class T>
T& resolveOnce(JavaThread& thread, Class& from, uint16_t index, FunctionRef<T&()> find) {
  const Settlement settlement(thread, from, index);
  T* found = nullptr;
  if (settlement.attempt([&] { found = &find(); }))
    settlement.succeed([&] { from.resolved[index].set(found); });
  return *static_cast<T*>(from.resolved[index].get());
}

void checkFinalUpdate(JavaThread& thread, const Method& from, const Field& field) {
  const bool isStatic = field.access.isStatic();
  const std::string_view kind = isStatic ? "static" : "non-static";
  if (field.holder != from.holder) {
    throwNew(thread, errors::kIllegalAccess,
             "Update to {} final field {}.{} attempted from a different class ({}) than the field's "
             "declaring class",
             kind, field.holder->javaName(), field.name(), from.holder->javaName());
  }
  const std::string_view initializer = isStatic ? "<clinit>" : "<init>";
  if (from.holder->majorVersion >= kFirstVersionWithStrictFinals && from.name() != initializer) {
    throwNew(thread, errors::kIllegalAccess,
             "Update to {} final field {}.{} attempted from a different method ({}) than the initializer "
             "method {} ",
             kind, field.holder->javaName(), field.name(), from.name(), initializer);
  }
}

void checkMethodConstant(JavaThread& thread, const Class& from, Bytecode bytecode, const Class& named,
                         uint16_t index) {
  const auto [name, descriptor] = from.pool.member(index);
  const bool saysInterface = from.pool.tag(index) == ConstantTag::InterfaceMethod;
  if (bytecode == Bytecode::Invokevirtual || bytecode == Bytecode::Invokeinterface) {
    checkHolderKind(thread, named, saysInterface);
  } else if (named.isInterface() != saysInterface) {
    throwNew(thread, errors::kIncompatibleClassChange, "Method '{}' must be {}Methodref constant",
             sourceMethodOf(named.name, name, descriptor), saysInterface ? "" : "Interface");
  }
}

}  // namespace

Class& resolveClass(JavaThread& thread, Class& from, uint16_t index) {
  notePossibleSafepoint();
  if (Class* type = from.resolvedClass(index)) return *type;
  const std::string_view name = from.pool.className(index);
  // No loader knows a hidden class by its name.
  const bool isSelf = name == from.pool.className(from.thisIndex);
  return resolveOnce<Class>(thread, from, index, [&]() -> Class& {
    if (isSelf) return from;
    Class& type = loadClass(thread, *from.loader, name);
    checkClassAccess(thread, from, type);
    return type;
  });
}

Class& resolveForNew(JavaThread& thread, Class& from, uint16_t index) {
  Class& type = resolveClass(thread, from, index);
  if (!type.isConcrete()) throwNew(thread, errors::kInstantiation, "{}", type.javaName());
  // Only the VM can make one that stands for a class.
  if (type.kind == ClassKind::Mirror) throwNew(thread, errors::kIllegalAccess, "{}", type.javaName());
  initializeClass(thread, type);
  return type;
}

Field& resolveField(JavaThread& thread, Method& from, Bytecode bytecode, uint16_t index) {
  notePossibleSafepoint();
  Class& holder = *from.holder;
  Field* field = holder.resolvedField(index);
  if (field == nullptr) {
    Class& named = resolveClass(thread, holder, holder.pool.memberClassIndex(index));
    const ConstantPool::NameAndType member = holder.pool.member(index);
    const auto find = [&]() -> Field& {
      return linkField(thread, &holder, named, member.name, member.descriptor);
    };
    field = membersNeedSettling(holder) ? &resolveOnce<Field>(thread, holder, index, find)
                                        : static_cast<Field*>(holder.resolved[index].setOnce(&find()));
  }
  const bool wantsStatic = bytecode == Bytecode::Getstatic || bytecode == Bytecode::Putstatic;
  if (field->access.isStatic() != wantsStatic) {
    throwNew(thread, errors::kIncompatibleClassChange, "Expected {} field {}.{}",
             wantsStatic ? "static" : "non-static",
             withDots(holder.pool.className(holder.pool.memberClassIndex(index))), field->name());
  }
  const bool writes = bytecode == Bytecode::Putfield || bytecode == Bytecode::Putstatic;
  if (writes && field->access.isFinal() && !isAccessorCode(from)) checkFinalUpdate(thread, from, *field);
  return *field;
}

Method& resolveMethod(JavaThread& thread, Class& from, Bytecode bytecode, uint16_t index) {
  Class& named = resolveClass(thread, from, from.pool.memberClassIndex(index));
  if (Method* known = from.resolvedMethod(index)) {
    checkCall(thread, &from, bytecode, named, *known);
    return *known;
  }
  checkMethodConstant(thread, from, bytecode, named, index);
  const ConstantPool::NameAndType member = from.pool.member(index);
  Method* method = nullptr;
  const auto find = [&] { method = &findUsableMethod(thread, &from, named, member.name, member.descriptor); };
  const Settlement settlement(thread, from, index);
  if (!membersNeedSettling(from)) {
    find();
  } else if (!settlement.attempt(find)) {
    method = from.resolvedMethod(index);
  }
  // These fail for the method's class or for this one instruction, and so settle nothing about the constant.
  linkClass(thread, *method->holder);
  checkCall(thread, &from, bytecode, named, *method);
  if (isSignaturePolymorphic(*method)) return *method;
  const auto publish = [&] { from.resolved[index].set(method); };
  membersNeedSettling(from) ? settlement.succeed(publish) : publish();
  return *method;
}

const Ref* resolveString(JavaThread& thread, Class& from, uint16_t index) {
  return resolveToObject(thread, from, index, [&] { return internString(thread, from.pool.string(index)); });
}

const Ref* resolveToObject(JavaThread& thread, Class& from, uint16_t index, FunctionRef<Handle()> create) {
  if (const Ref* root = from.resolvedObject(index)) return root;
  const Settlement settlement(thread, from, index);
  Handle object;
  if (settlement.attempt([&] { object = create(); })) {
    settlement.succeed(
        [&] { from.resolved[index].set(const_cast<Ref*>(GroupState::of(from).addRoot(object.ref()))); });
  }
  return from.resolvedObject(index);
}

}  // namespace demi
