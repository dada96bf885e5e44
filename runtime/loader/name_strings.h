#pragma once

#include <optional>
#include <string>

#include "core/model/handle.h"
#include "runtime/jdk/row_types.h"

// Strings that Java code hands to the loader. They may be as large as the heap, so none is copied out whole.
namespace demi {

class JavaThread;

// The most bytes that a class file can give any name or descriptor.
inline constexpr size_t kMaxNameLength = 65535;

// In modified UTF-8. Nothing if it is too long to be a name.
std::optional<std::string> toName(JavaThread& thread, const Handle& string);
// The same for a class, but it throws the class `error`.
std::string requireClassName(JavaThread& thread, const Handle& string, jdk::ErrorRow error);
// In UTF-8, for a message. Of a very long string, only the beginning.
std::string abridged(JavaThread& thread, const Handle& string);

}  // namespace demi
