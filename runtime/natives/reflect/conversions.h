#pragma once

#include "core/classfile/descriptor.h"
#include "core/model/handle.h"
#include "core/model/slot.h"

// The conversions that reflection applies to arguments, results and array elements.
namespace demi {

class JavaThread;

// `to` is primitive. These throw IllegalArgumentException.
Slot widenValue(JavaThread& thread, Slot value, JavaType from, JavaType to);
Slot unboxAndWiden(JavaThread& thread, const Handle& object, JavaType to);
[[noreturn]] void throwArgumentMismatch(JavaThread& thread);

// A reference as it is, a primitive in its box, and null for void.
Handle toObject(JavaThread& thread, JavaType type, Slot value);

}  // namespace demi
