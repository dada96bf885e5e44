#pragma once

#include "core/model/handle.h"

// The exceptions of the checks that bytecodes make, in HotSpot's words. These make them but do not throw
// them, since compiled code does that itself, and far faster than C++ unwinds.
namespace demi {

class JavaThread;

Handle newNullPointer(JavaThread& thread);
Handle newDivisionByZero(JavaThread& thread);
Handle newArrayIndex(JavaThread& thread, int32_t index, int32_t length);
Handle newNegativeArraySize(JavaThread& thread, int32_t length);
Handle newArrayStore(JavaThread& thread, const Class& valueType);
Handle newClassCast(JavaThread& thread, const Class& from, const Class& to);
Handle newDoesNotImplement(JavaThread& thread, const Class& receiver, const Class& interface);

}  // namespace demi
