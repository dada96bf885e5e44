#pragma once

#include "core/model/class.h"
#include "core/model/handle.h"

// Since JDK 21, each reflected member has an *accessor* object that does its work by calling a method handle.
// Making the first handle in Java loads some hundred classes, so the VM makes these handles itself.
//
// An *accessor handle* is an empty shell: it has no type, and its form only names a generated method that
// converts the arguments and uses the member. That is enough because it never leaves its accessor, whose
// calls of invokeExact are linked as invokeBasic. The accessors are still the JDK's, so checks, messages and
// stack traces are too, and no C++ frame comes between Method.invoke and its target to pin a virtual thread.
namespace demi {

class JavaThread;

// Whether it is a class of accessors. All that they call has exactly the type of the call.
bool callsAccessorHandles(const Class& caller);

// The handles take objects, apart from a primitive field's value. A method's takes a receiver even if it is
// static.
Handle newMethodAccessorHandle(JavaThread& thread, Method& method);
// Runs `constructor` on a new `type`, which for serialization may be a subclass of its own.
Handle newConstructorAccessorHandle(JavaThread& thread, Class& type, Method& constructor);

struct FieldAccessorHandles {
  Handle getter;
  Handle setter;  // null if it is read-only
};
FieldAccessorHandles newFieldAccessorHandles(JavaThread& thread, Field& field, bool isReadOnly);

}  // namespace demi
