#include "runtime/objects/calls.h"

#include "core/model/class.h"
#include "runtime/jdk/loaded_jdk.h"
#include "runtime/objects/allocation.h"
#include "runtime/objects/boot_classes.h"
#include "runtime/objects/class_source.h"
#include "runtime/objects/exceptions.h"
#include "runtime/objects/executor.h"
#include "runtime/parts/vm.h"
#include "runtime/threads/mount.h"

namespace demi {

Slot callWithSlots(JavaThread& thread, Method& method, std::span<const Slot> arguments) {
  notePossibleSafepoint();
  DEMI_ASSERT(arguments.size() == method.argumentSlots);
  DEMI_ASSERT(thread.pendingException == Ref::Null);
  const PinScope pin(thread.stack);
  const Slot result = thread.vm.executor().call(thread, method, arguments.data());
  if (thread.pendingException != Ref::Null) throw PendingException{};
  thread.meetDemands();
  return result;
}

Method& loadJdkMethod(JavaThread& thread, jdk::MethodRow row) {
  notePossibleSafepoint();
  LoadedJdk& known = thread.vm.jdk();
  if (Method* method = known.find(row)) return *method;
  const auto [holder, name, descriptor] = known.nameOf(row);
  loadBootClass(thread, holder);
  if (Method* method = known.find(row)) return *method;
  throwNew(thread, errors::kNoSuchMethod, "'{}'", sourceMethodOf(holder.name(), name, descriptor));
}

Method& jdkMethod(JavaThread& thread, jdk::MethodRow row) {
  Method& method = loadJdkMethod(thread, row);
  if (!method.holder->isInitialized()) thread.vm.classSource().initialize(thread, *method.holder);
  return method;
}

Method& selectJdkMethod(JavaThread& thread, jdk::MethodRow row, const Handle& receiver) {
  if (!receiver) throwNullPointer(thread);
  Method& method = loadJdkMethod(thread, row);
  // The verifier lets any object pass for an interface, and JNI for any class.
  if (!receiver.type().isSubtypeOf(*method.holder))
    throwDoesNotImplement(thread, receiver.type(), *method.holder);
  return receiver.type().select(method);
}

Handle newInstanceFor(JavaThread& thread, Method& constructor) {
  return newInstance(thread, *constructor.holder);
}

}  // namespace demi
