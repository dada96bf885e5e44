#include "runtime/loader/type_errors.h"

#include "core/classfile/instruction.h"
#include "core/model/class_group.h"
#include "runtime/loader/access.h"
#include "runtime/loader/resolution.h"
#include "runtime/objects/exceptions.h"
#include "runtime/objects/failed_checks.h"
#include "runtime/objects/stack_walk.h"
#include "runtime/parts/vm.h"
#include "runtime/threads/java_thread.h"

namespace demi {
namespace {

std::string describeFailedCast(JavaThread& thread, const Class& from, const Class& to) {
  return fmt::format("class {} cannot be cast to class {} ({})", from.javaName(), to.javaName(),
                     describeOrigins(thread, from, to));
}

std::string_view kindOf(const Class& type) {
  if (type.isInterface()) return "interface";
  return type.access.isAbstract() ? "abstract class" : "class";
}

// The method that the newest frame's call names, if that is what selected `selected`. Otherwise the call came
// through reflection, a method handle or the host, and `selected` has to stand for it.
const Method& resolvedMethodBehind(JavaThread& thread, const Method& selected) {
  const Method* resolved = nullptr;
  walkStack(thread, [&](const JavaFrame& caller) {
    if (!caller.method->hasBytecode()) return false;
    const Instruction call(caller.method->body().code.bytecode, caller.bci);
    if (call.bytecode() == Bytecode::Invokevirtual || call.bytecode() == Bytecode::Invokeinterface)
      resolved = caller.method->holder->resolvedMethod(call.constantIndex());
    return false;
  });
  const bool matches = resolved != nullptr && resolved->name() == selected.name() &&
                       resolved->descriptor() == selected.descriptor();
  return matches ? *resolved : selected;
}

}  // namespace

std::string CastMessages::of(JavaThread& thread, const Class& from, const Class& to) {
  // Another class may come to lie where an unloaded one did.
  if (!from.group->isPermanent || !to.group->isPermanent) return describeFailedCast(thread, from, to);
  Entry& entry = entries_[(std::to_underlying(from.id) + std::to_underlying(to.id)) % entries_.size()];
  const NoSafepointLock lock(mutex_);
  if (entry.from != &from || entry.to != &to) entry = {&from, &to, describeFailedCast(thread, from, to)};
  return entry.message;
}

Handle newClassCast(JavaThread& thread, const Class& from, const Class& to) {
  return newCheckException(thread, FailedCheck::Cast, thread.vm.castMessages().of(thread, from, to));
}

void throwClassCast(JavaThread& thread, const Class& from, const Class& to) {
  throwObject(thread, newClassCast(thread, from, to));
}

void throwAbstractMethod(JavaThread& thread, const Method& selected, const Class& receiver) {
  if (selected.failure == Method::Failure::NotPublic)
    throwNew(thread, errors::kIllegalAccess, "'{}'", selected.sourceName());
  if (selected.failure == Method::Failure::ConflictingDefaults)
    checkDefaultsAgree(thread, receiver, selected);
  const Method& resolved = resolvedMethodBehind(thread, selected);
  throwNew(
      thread, errors::kAbstractMethod,
      "Receiver class {} does not define or inherit an implementation of the resolved method '{}{}' of {} "
      "{}.{}",
      receiver.javaName(), resolved.access.isAbstract() ? "abstract " : "",
      sourceMethodOf("", resolved.name(), resolved.descriptor()), kindOf(*resolved.holder),
      resolved.holder->javaName(),
      &resolved == &selected ? "" : fmt::format(" Selected method is 'abstract {}'.", selected.sourceName()));
}

}  // namespace demi
