#pragma once

#include <string_view>
#include <utility>
#include <vector>

namespace demi {

// The text before the first `separator` and the text after it, which is empty if there is none.
inline std::pair<std::string_view, std::string_view> splitOnce(std::string_view text, char separator) {
  const size_t position = text.find(separator);
  if (position == std::string_view::npos) return {text, {}};
  return {text.substr(0, position), text.substr(position + 1)};
}

// There is one part more than there are separators.
inline std::vector<std::string_view> splitAll(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (;;) {
    const auto [part, rest] = splitOnce(text, separator);
    parts.push_back(part);
    if (part.size() == text.size()) return parts;
    text = rest;
  }
}

// Whether `word` is one of `words`, which spaces separate.
inline bool isOneOf(std::string_view word, std::string_view words) {
  while (!words.empty()) {
    const auto [first, rest] = splitOnce(words, ' ');
    if (first == word) return true;
    words = rest;
  }
  return false;
}

// Removes `prefix` if it is there.
inline bool skipPrefix(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

}  // namespace demi
