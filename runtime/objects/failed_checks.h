#pragma once

#include <optional>
#include <string_view>

#include "core/model/handle.h"
#include "runtime/objects/exception_cache.h"

// The exceptions of the checks that bytecodes make, in HotSpot's words. These make them but do not throw
// them, since compiled code does that itself, and far faster than C++ unwinds.
namespace demi {

class JavaThread;

// As newThrowable, but the constructor runs only once in a VM, and its work is copied after that.
Handle newCheckException(JavaThread& thread, FailedCheck check, std::optional<std::string_view> message);

Handle newNullPointer(JavaThread& thread);
Handle newDivisionByZero(JavaThread& thread);
Handle newArrayIndex(JavaThread& thread, int32_t index, int32_t length);
Handle newNegativeArraySize(JavaThread& thread, int32_t length);
Handle newArrayStore(JavaThread& thread, const Class& valueType);
Handle newDoesNotImplement(JavaThread& thread, const Class& receiver, const Class& interface);

}  // namespace demi
