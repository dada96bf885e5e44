#pragma once

#include <array>
#include <string>
#include <utility>

#include "core/classfile/class_file.h"

namespace demi {

// "VerifyError: MESSAGE" or the like, or "accepted".
template <class Action>
std::string refusalOf(const Action& action) {
  try {
    action();
    return "accepted";
  } catch (const BadClassFile& error) {
    constexpr std::array kErrors{
        "ClassFormatError: ", "UnsupportedClassVersionError: ", "NoClassDefFoundError: ", "VerifyError: "};
    return std::string(kErrors.at(std::to_underlying(error.kind()))) + error.what();
  }
}

// Jasmin text from a form in which a bar ends a line.
inline std::string withLineBreaks(std::string text) {
  for (char& c : text) c = c == '|' ? '\n' : c;
  return text;
}

inline std::string repeated(std::string_view text, size_t times) {
  std::string result;
  for (size_t i = 0; i < times; ++i) result += text;
  return result;
}

}  // namespace demi
