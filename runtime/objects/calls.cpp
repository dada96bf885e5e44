#include "runtime/objects/calls.h"

#include "core/model/class.h"
#include "runtime/objects/allocation.h"
#include "runtime/objects/class_source.h"
#include "runtime/objects/exceptions.h"
#include "runtime/objects/executor.h"
#include "runtime/parts/vm.h"

namespace demi {

Slot callWithSlots(JavaThread& thread, Method& method, std::span<const Slot> arguments) {
  notePossibleSafepoint();
  DEMI_ASSERT(arguments.size() == method.argumentSlots);
  DEMI_ASSERT(thread.pendingException == Ref::Null);
  const Slot result = thread.vm.executor().call(thread, method, arguments.data());
  if (thread.pendingException != Ref::Null) throw PendingException{};
  thread.checkMappedAccesses();
  return result;
}

Method& jdkMethod(JavaThread& thread, std::string_view className, std::string_view name,
                  std::string_view descriptor) {
  ClassSource& classes = thread.vm.classSource();
  Class& type = classes.bootClass(thread, className);
  classes.initialize(thread, type);
  return classes.linkedMethod(thread, type, name, descriptor);
}

Method& virtualMethod(JavaThread& thread, const Handle& receiver, std::string_view name,
                      std::string_view descriptor) {
  Class& type = requireNonNull(thread, receiver).type();
  // The JDK's declaration is meant, and not a private or static namesake in a subclass.
  Class* declarer = &type;
  while (!declarer->isTrusted && declarer->super != nullptr) declarer = declarer->super;
  if (thread.vm.classSource().findMethod(*declarer, name, descriptor) == nullptr) declarer = &type;
  return type.select(thread.vm.classSource().linkedMethod(thread, *declarer, name, descriptor));
}

Handle newInstanceFor(JavaThread& thread, Method& constructor) {
  return newInstance(thread, *constructor.holder);
}

}  // namespace demi
