#pragma once

#include <fmt/core.h>

#include <string>
#include <type_traits>

#include "core/classfile/modified_utf8.h"

namespace demi {

// Writes JSON that is all ASCII and has no `<`, so that it can stand in a page whatever its strings hold.
class JsonWriter {
 public:
  const std::string& text() const { return text_; }

  // A number, a bool, or a string in the modified UTF-8 of class files.
  template <class T>
  void value(const T& content) {
    separate();
    if constexpr (std::is_arithmetic_v<T>) {
      text_ += fmt::format("{}", content);
    } else {
      text_ += '"';
      for (const char16_t unit : toUtf16(content)) {
        const bool isPlain = unit >= ' ' && unit <= '~' && unit != '"' && unit != '\\' && unit != '<';
        text_ += isPlain ? std::string(1, static_cast<char>(unit)) : fmt::format("\\u{:04x}", uint16_t{unit});
      }
      text_ += '"';
    }
  }

  // The next value is this member's.
  JsonWriter& key(std::string_view name) {
    value(name);
    text_ += ':';
    return *this;
  }
  template <class T>
  void member(std::string_view name, const T& content) {
    key(name).value(content);
  }

  template <class Members>
  void object(const Members& writeMembers) {
    separate();
    text_ += '{';
    writeMembers();
    text_ += '}';
  }
  template <class Range, class Element>
  void array(const Range& range, const Element& writeElement) {
    separate();
    text_ += '[';
    for (const auto& element : range) writeElement(element);
    text_ += ']';
  }
  // An array with one object for each element.
  template <class Range, class Members>
  void objects(const Range& range, const Members& writeMembers) {
    array(range, [&](const auto& element) { object([&] { writeMembers(element); }); });
  }

 private:
  void separate() {
    if (!text_.empty() && !std::string_view("{[:").contains(text_.back())) text_ += ',';
  }

  std::string text_;
};

}  // namespace demi
