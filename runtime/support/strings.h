#pragma once

#include <string>
#include <string_view>

#include "core/model/handle.h"

// Between java.lang.String and C++. No string here is null.
namespace demi {

class JavaThread;

// From UTF-8, standard or as class files modify it. A malformed byte becomes U+FFFD.
Handle newString(JavaThread& thread, std::string_view utf8);
Handle newString(JavaThread& thread, std::u16string_view text);
Handle internString(JavaThread& thread, std::string_view utf8);
Handle internString(JavaThread& thread, const Handle& string);

std::u16string toUtf16(JavaThread& thread, const Handle& string);
// For the operating system and for people.
std::string toUtf8(JavaThread& thread, const Handle& string);
// For comparing with the names in class files.
std::string toModifiedUtf8(JavaThread& thread, const Handle& string);

}  // namespace demi
