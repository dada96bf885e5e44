#pragma once

#include "core/model/class.h"

// The part of resolution (JVMS 5.4.3) that needs java.lang.invoke. Each outcome, an error too, is remembered.
namespace demi {

class JavaThread;

// For a String, MethodType, MethodHandle or Dynamic constant. Returns the root that holds its object.
const Ref* resolveObject(JavaThread& thread, Class& from, uint16_t index);
// For the invokedynamic, or the call of a signature-polymorphic method, at `bci`.
const DynamicLink& linkDynamicSite(JavaThread& thread, Method& caller, uint32_t bci);

}  // namespace demi
