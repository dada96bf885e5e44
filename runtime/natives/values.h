#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/model/handle.h"

// Arguments and results that natives of several packages have in common.
namespace demi {

class JavaThread;

// From standard UTF-8.
Handle newStringArray(JavaThread& thread, std::span<const std::string> texts);
// Null for nullptr.
Handle mirrorOrNull(JavaThread& thread, const Class* type);
// Throws NullPointerException.
Class& classArgument(JavaThread& thread, const Handle& mirror);
// "java/lang/String" for the Java string "java.lang.String", and "" for null.
std::string internalNameOf(JavaThread& thread, const Handle& name);
// Throws NullPointerException and ArrayIndexOutOfBoundsException.
std::vector<uint8_t> copyByteRange(JavaThread& thread, const Handle& array, int32_t offset, int32_t length);

}  // namespace demi
