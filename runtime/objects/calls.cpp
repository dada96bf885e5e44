#include "runtime/objects/calls.h"

#include <algorithm>

#include "runtime/interpreter/interpreter.h"
#include "runtime/loader/class_loading.h"
#include "runtime/loader/resolution.h"
#include "runtime/objects/allocation.h"
#include "runtime/objects/exceptions.h"
#include "runtime/parts/vm.h"
#include "runtime/tiering/tiering.h"

namespace demi {

Slot callWithSlots(JavaThread& thread, Method& method, std::span<const Slot> arguments) {
  DEMI_ASSERT(arguments.size() == method.argumentSlots);
  DEMI_ASSERT(thread.pendingException == Ref::Null);
  Slot result{};
  if (method.compiled.get() != nullptr && method.hasBytecode()) {
    result = thread.vm.tiering().call(thread, method, arguments.data());
  } else {
    Slot* slots = freeSlots(thread);
    std::ranges::copy(arguments, slots);
    result = interpret(thread, method, slots);
  }
  if (thread.pendingException != Ref::Null) throw PendingException{};
  thread.checkMappedAccesses();
  return result;
}

Method& jdkMethod(JavaThread& thread, std::string_view className, std::string_view name,
                  std::string_view descriptor) {
  Class& type = loadBootClass(thread, className);
  initializeClass(thread, type);
  return linkMethod(thread, nullptr, type, name, descriptor);
}

Method& virtualMethod(JavaThread& thread, const Handle& receiver, std::string_view name,
                      std::string_view descriptor) {
  Class& type = requireNonNull(thread, receiver).type();
  // The JDK's declaration is meant, and not a private or static namesake in a subclass.
  Class* declarer = &type;
  while (!declarer->isTrusted && declarer->super != nullptr) declarer = declarer->super;
  if (lookUpMethod(*declarer, name, descriptor) == nullptr) declarer = &type;
  return type.select(linkMethod(thread, nullptr, *declarer, name, descriptor));
}

Handle newInstanceFor(JavaThread& thread, Method& constructor) {
  return newInstance(thread, *constructor.holder);
}

}  // namespace demi
