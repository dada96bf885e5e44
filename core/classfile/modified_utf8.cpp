#include "core/classfile/modified_utf8.h"

#include <array>
#include <bit>
#include <cstdint>

#include "core/base/utf8.h"

namespace demi {
namespace {

constexpr char32_t kReplacementCharacter = 0xfffd;
constexpr char32_t kFirstSupplementary = 0x10000;
constexpr char32_t kLastCodePoint = 0x10ffff;
constexpr char32_t kHighSurrogates = 0xd800;
constexpr char32_t kLowSurrogates = 0xdc00;

struct Sequence {
  char32_t value;
  size_t length;  // 0 if the bytes are malformed
};

Sequence decodeSequence(std::string_view text) {
  const auto lead = static_cast<uint8_t>(text[0]);
  const auto length = static_cast<size_t>(std::countl_one(lead));
  if (length == 0) return {.value = lead, .length = 1};
  if (length == 1 || length > 4 || length > text.size()) return {};
  char32_t value = lead & (0x7f >> length);
  for (const char next : text.substr(1, length - 1)) {
    if ((next & 0xc0) != 0x80) return {};
    value = (value << 6) | (next & 0x3f);
  }
  return value <= kLastCodePoint ? Sequence{.value = value, .length = length} : Sequence{};
}

// NUL takes two bytes.
size_t modifiedLengthOf(char32_t value) {
  if (value != 0 && value < 0x80) return 1;
  if (value < 0x800) return 2;
  return value < kFirstSupplementary ? 3 : 4;
}

void appendSequence(std::string& out, char32_t value, size_t length) {
  static constexpr std::array<uint8_t, 5> kLeads{0, 0, 0xc0, 0xe0, 0xf0};
  out += static_cast<char>(kLeads[length] | (value >> (6 * (length - 1))));
  for (size_t i = length - 1; i > 0; --i) out += static_cast<char>(0x80 | ((value >> (6 * (i - 1))) & 0x3f));
}

bool isSurrogateIn(char32_t half, char32_t value) { return value >> 10 == half >> 10; }

}  // namespace

bool isAscii(std::string_view text) {
  uint8_t all = 0;
  for (const char c : text) all |= static_cast<uint8_t>(c);
  return all < 0x80;
}

bool isModifiedUtf8(std::string_view text, bool allowOverlong) {
  if (text.contains('\0')) return false;
  if (isAscii(text)) return true;
  while (!text.empty()) {
    const auto [value, length] = decodeSequence(text);
    if (length == 0 || length == 4 || (!allowOverlong && length != modifiedLengthOf(value))) return false;
    text.remove_prefix(length);
  }
  return true;
}

std::u16string toUtf16(std::string_view text) {
  std::u16string out;
  out.reserve(text.size());
  while (!text.empty()) {
    const auto [value, length] = decodeSequence(text);
    if (value >= kFirstSupplementary) {
      out += static_cast<char16_t>(kHighSurrogates + ((value - kFirstSupplementary) >> 10));
      out += static_cast<char16_t>(kLowSurrogates + (value & 0x3ff));
    } else {
      out += static_cast<char16_t>(length == 0 ? kReplacementCharacter : value);
    }
    text.remove_prefix(length == 0 ? 1 : length);
  }
  return out;
}

std::string toModifiedUtf8(std::u16string_view text) {
  std::string out;
  out.reserve(text.size());
  for (const char16_t unit : text) appendSequence(out, unit, modifiedLengthOf(unit));
  return out;
}

std::string toModifiedUtf8(std::string_view utf8) {
  return isAscii(utf8) && !utf8.contains('\0') ? std::string(utf8) : toModifiedUtf8(decodeUtf8(utf8));
}

std::string toUtf8(std::u16string_view text) {
  std::string out;
  out.reserve(text.size());
  for (size_t i = 0; i < text.size(); ++i) {
    char32_t value = text[i];
    const bool isHigh = isSurrogateIn(kHighSurrogates, value);
    if (isHigh && i + 1 < text.size() && isSurrogateIn(kLowSurrogates, text[i + 1])) {
      value = kFirstSupplementary + ((value - kHighSurrogates) << 10) + (text[++i] - kLowSurrogates);
    } else if (isHigh || isSurrogateIn(kLowSurrogates, value)) {
      value = '?';
    }
    appendSequence(out, value, value == 0 ? 1 : modifiedLengthOf(value));
  }
  return out;
}

std::string toUtf8(std::string_view modifiedUtf8) {
  return isAscii(modifiedUtf8) ? std::string(modifiedUtf8) : toUtf8(toUtf16(modifiedUtf8));
}

}  // namespace demi
