#include "runtime/loader/resolution.h"

#include "core/classfile/instruction.h"
#include "runtime/invoke/invoke.h"
#include "runtime/loader/access.h"
#include "runtime/loader/class_loading.h"
#include "runtime/loader/class_registry.h"
#include "runtime/loader/well_known.h"
#include "runtime/support/exceptions.h"
#include "runtime/support/fields.h"
#include "runtime/support/strings.h"
#include "runtime/threads/java_thread.h"
#include "runtime/vm.h"

namespace demi {
namespace {

constexpr uint16_t kFirstVersionWithStrictFinals = 53;

// A new error like the first, so that its stack trace is this attempt's.
[[noreturn]] void throwAgain(JavaThread& thread, const Handle& first) {
  if (!first.type().loader->isBoot()) throwObject(thread, first);
  const auto message = first.get<Handle>(thread.vm.wellKnown()[KnownField::ThrowableMessage]);
  const auto cause = getField<Handle>(first, "cause");
  const std::optional<std::string> text =
      message ? std::optional(toModifiedUtf8(thread, message)) : std::nullopt;
  throwObject(thread, newThrowable(thread, first.type().name, text, cause == first ? Handle{} : cause));
}

// A resolution that has failed with a LinkageError fails the same way ever after.
template <class Resolve>
decltype(auto) withStickyErrors(JavaThread& thread, Loader& loader, LoaderState::Site site,
                                const Resolve& resolve) {
  LoaderState& state = LoaderState::of(loader);
  if (const Handle first = state.errorAt(thread, site)) throwAgain(thread, first);
  try {
    return resolve();
  } catch (const PendingException&) {
    const Handle error(thread, thread.pendingException);
    if (isInstanceOf(error, errors::kLinkage)) state.rememberError(site, error);
    throw;
  }
}

template <class T>
T& remember(Class& from, uint16_t index, T& value) {
  return *static_cast<T*>(from.resolved[index].setOnce(const_cast<std::remove_const_t<T>*>(&value)));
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

Method& linkMethodConstant(JavaThread& thread, Class& from, Bytecode bytecode, Class& named, uint16_t index) {
  const auto [name, descriptor] = from.pool.member(index);
  const bool saysInterface = from.pool.tag(index) == ConstantTag::InterfaceMethod;
  if (bytecode == Bytecode::Invokevirtual || bytecode == Bytecode::Invokeinterface) {
    checkHolderKind(thread, named, saysInterface);
  } else if (named.isInterface() != saysInterface) {
    throwNew(thread, errors::kIncompatibleClassChange, "Method '{}' must be {}Methodref constant",
             sourceMethodOf(named.name, name, descriptor), saysInterface ? "" : "Interface");
  }
  return linkMethod(thread, &from, named, name, descriptor);
}

LinkedCall linkSite(JavaThread& thread, Class& from, const Instruction& instruction) {
  const uint16_t index = instruction.constantIndex();
  if (instruction.bytecode() == Bytecode::Invokedynamic) return linkInvokeDynamic(thread, from, index);
  return linkPolymorphicCall(thread, from, index, resolveMethod(thread, from, instruction.bytecode(), index));
}

}  // namespace

Class& resolveClass(JavaThread& thread, Class& from, uint16_t index) {
  if (Class* type = from.resolvedClass(index)) return *type;
  const std::string_view name = from.pool.className(index);
  // No loader knows a hidden class by its name.
  if (name == from.pool.className(from.thisIndex)) return remember(from, index, from);
  return withStickyErrors(thread, *from.loader, {&from, index}, [&]() -> Class& {
    Class& type = loadClass(thread, *from.loader, name);
    checkClassAccess(thread, from, type);
    return remember(from, index, type);
  });
}

Class& resolveForNew(JavaThread& thread, Class& from, uint16_t index) {
  Class& type = resolveClass(thread, from, index);
  if (!type.isConcrete()) throwNew(thread, errors::kInstantiation, "{}", type.javaName());
  initializeClass(thread, type);
  return type;
}

Field& resolveField(JavaThread& thread, Method& from, Bytecode bytecode, uint16_t index) {
  Class& holder = *from.holder;
  Field* field = holder.resolvedField(index);
  if (field == nullptr) {
    Class& named = resolveClass(thread, holder, holder.pool.memberClassIndex(index));
    const auto [name, descriptor] = holder.pool.member(index);
    field = &remember(holder, index, linkField(thread, &holder, named, name, descriptor));
  }
  const bool wantsStatic = bytecode == Bytecode::Getstatic || bytecode == Bytecode::Putstatic;
  if (field->access.isStatic() != wantsStatic) {
    throwNew(thread, errors::kIncompatibleClassChange, "Expected {} field {}.{}",
             wantsStatic ? "static" : "non-static",
             withDots(holder.pool.className(holder.pool.memberClassIndex(index))), field->name());
  }
  const bool writes = bytecode == Bytecode::Putfield || bytecode == Bytecode::Putstatic;
  if (writes && field->access.isFinal()) checkFinalUpdate(thread, from, *field);
  return *field;
}

Method& resolveMethod(JavaThread& thread, Class& from, Bytecode bytecode, uint16_t index) {
  Class& named = resolveClass(thread, from, from.pool.memberClassIndex(index));
  Method* known = from.resolvedMethod(index);
  Method& method = known != nullptr ? *known : linkMethodConstant(thread, from, bytecode, named, index);
  checkCall(thread, &from, bytecode, named, method);
  return known != nullptr || isSignaturePolymorphic(method) ? method : remember(from, index, method);
}

const Ref* resolveObject(JavaThread& thread, Class& from, uint16_t index) {
  if (const Ref* root = from.resolvedObject(index)) return root;
  Handle object;
  if (from.pool.tag(index) == ConstantTag::String) {
    object = internString(thread, from.pool.string(index));
  } else {
    // A dynamic constant may be its own bootstrap argument.
    thread.checkNativeStack();
    object = withStickyErrors(thread, *from.loader, {&from, index},
                              [&] { return createInvokeConstant(thread, from, index); });
  }
  const Ref* root = from.loader->roots.add(object.ref());
  const Ref* winner = &remember(from, index, *root);
  if (winner != root) from.loader->roots.remove(root);
  return winner;
}

const DynamicLink& linkDynamicSite(JavaThread& thread, Method& caller, uint32_t bci) {
  MethodBody& body = caller.body();
  if (const DynamicLink* link = body.dynamicLinkAt(bci)) return *link;
  Loader& loader = *caller.holder->loader;
  const LinkedCall call = withStickyErrors(thread, loader, {&caller, bci}, [&] {
    return linkSite(thread, *caller.holder, Instruction(body.code.bytecode, bci));
  });
  if (call.target != nullptr) LoaderState::of(loader).dependOn(*call.target->holder);

  const Lock lock(loader.mutex);
  // Of the threads that link a site at once, one wins (JVMS 5.4.3.6).
  if (const DynamicLink* link = body.dynamicLinkAt(bci)) return *link;
  const auto* link = loader.arena.make<DynamicLink>(
      DynamicLink{.kind = call.kind,
                  .target = call.target,
                  .appendix = call.appendix ? loader.roots.add(call.appendix.ref()) : nullptr,
                  .bci = bci,
                  .next = body.dynamicLinks.get()});
  body.dynamicLinks.set(link);
  return *link;
}

}  // namespace demi
