#pragma once

#include <string>
#include <string_view>

// Class files and JNI write NUL as C0 80, and a supplementary character as two surrogates of three bytes.
namespace demi {

bool isAscii(std::string_view text);
// `allowOverlong` is for class files before version 48.
bool isModifiedUtf8(std::string_view text, bool allowOverlong = false);

// Takes modified and standard UTF-8 alike, even overlong forms; text from outside needs decodeUtf8 instead. A
// byte that is neither becomes U+FFFD.
std::u16string toUtf16(std::string_view text);

std::string toModifiedUtf8(std::u16string_view text);
// Reads it as decodeUtf8 does.
std::string toModifiedUtf8(std::string_view utf8);

// A surrogate without its partner becomes '?', as in String.getBytes.
std::string toUtf8(std::u16string_view text);
std::string toUtf8(std::string_view modifiedUtf8);

}  // namespace demi
