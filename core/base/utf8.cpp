#include "core/base/utf8.h"

#include <bit>
#include <cstdint>

namespace demi {
namespace {

constexpr char32_t kMalformed = 0xfffd;

// The second byte decides whether a sequence is the shortest for its value, and whether that is in range.
bool mayFollow(uint8_t lead, size_t index, uint8_t next) {
  const uint8_t lowest = index == 1 && lead == 0xe0 ? 0xa0 : index == 1 && lead == 0xf0 ? 0x90 : 0x80;
  const uint8_t highest = index == 1 && lead == 0xf4 ? 0x8f : 0xbf;
  return next >= lowest && next <= highest;
}

// Takes one character off the front. A sequence that breaks off counts as one, without the byte that broke
// it.
char32_t takeCharacter(std::string_view& bytes) {
  const auto lead = static_cast<uint8_t>(bytes.front());
  bytes.remove_prefix(1);
  if (lead < 0x80) return lead;
  if (lead < 0xc2 || lead > 0xf4) return kMalformed;
  const auto length = static_cast<size_t>(std::countl_one(lead));
  char32_t value = lead & (0x7f >> length);
  for (size_t index = 1; index < length; ++index) {
    if (bytes.empty() || !mayFollow(lead, index, static_cast<uint8_t>(bytes.front()))) return kMalformed;
    value = (value << 6) | (bytes.front() & 0x3f);
    bytes.remove_prefix(1);
  }
  const bool isSurrogate = value >= 0xd800 && value <= 0xdfff;
  return isSurrogate ? kMalformed : value;
}

}  // namespace

std::u16string decodeUtf8(std::string_view bytes) {
  std::u16string text;
  text.reserve(bytes.size());
  while (!bytes.empty()) {
    const char32_t value = takeCharacter(bytes);
    if (value <= 0xffff) {
      text += static_cast<char16_t>(value);
    } else {
      text += static_cast<char16_t>(0xd800 + ((value - 0x10000) >> 10));
      text += static_cast<char16_t>(0xdc00 + (value & 0x3ff));
    }
  }
  return text;
}

}  // namespace demi
