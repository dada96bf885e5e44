#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/model/handle.h"
#include "runtime/loader/class_loading.h"

// Arguments and results that natives of several packages have in common.
namespace demi {

class JavaThread;

// From standard UTF-8.
Handle newStringArray(JavaThread& thread, std::span<const std::string> texts);
// Null for nullptr.
Handle mirrorOrNull(JavaThread& thread, const Class* type);
// Throws NullPointerException.
Class& classArgument(JavaThread& thread, const Handle& mirror);
// "java/lang/String" for the Java string "java.lang.String", and "" for null. Throws NoClassDefFoundError if
// it is too long for any class.
std::string internalNameOf(JavaThread& thread, const Handle& name);
// These two throw NullPointerException and ArrayIndexOutOfBoundsException.
ByteRange checkedByteRange(JavaThread& thread, const Handle& array, int32_t offset, int32_t length);
std::vector<uint8_t> copyByteRange(JavaThread& thread, const Handle& array, int32_t offset, int32_t length);

}  // namespace demi
