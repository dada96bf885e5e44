#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/model/handle.h"

// Between java.lang.String and C++. No string here is null.
namespace demi {

class JavaThread;

// From the modified UTF-8 of class files and JNI, or from the VM's own messages, which may contain that.
Handle newString(JavaThread& thread, std::string_view utf8);
Handle newString(JavaThread& thread, std::u16string_view text);
// From bytes that the operating system or the host gave. All that is not standard UTF-8 becomes U+FFFD.
Handle newStringFromUtf8(JavaThread& thread, std::string_view bytes);
Handle internString(JavaThread& thread, std::string_view utf8);
Handle internString(JavaThread& thread, const Handle& string);

std::u16string toUtf16(JavaThread& thread, const Handle& string);
// For the host and for people.
std::string toUtf8(JavaThread& thread, const Handle& string);
// The same of at most `mostCharacters`, with "..." in place of the rest.
std::string toShortUtf8(JavaThread& thread, const Handle& string, size_t mostCharacters);
// For a name that the operating system takes as a C string. Nothing if the system would see only the part
// before a NUL, or if it has more than PATH_MAX characters, which is found out without copying them.
std::optional<std::string> toSystemName(JavaThread& thread, const Handle& string);
// For comparing with the names in class files.
std::string toModifiedUtf8(JavaThread& thread, const Handle& string);

}  // namespace demi
