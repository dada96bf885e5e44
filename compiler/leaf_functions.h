#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

// The table of the C functions that compiled code calls directly. Their addresses differ from one process to
// the next, and between the launcher and the library, so saved code names each by a number that does not.
namespace demi {

// Making one adds it to the table for good.
class LeafEntry {
 public:
  LeafEntry(uint32_t number, const void* address) noexcept;

  const void* address() const { return address_; }
  // Nothing for an address that is no such function.
  static std::optional<uint32_t> numberOf(const void* address);
  // nullptr for a number that none has.
  static const void* addressOf(uint32_t number);

 private:
  uint32_t number_;
  const void* address_;
  const LeafEntry* next_;
};

// A hash of the function's name, which the compiler spells out in that of this template's instance.
template <auto kFunction>
consteval uint32_t leafNumberOf() {
  uint32_t hash = 0;
  for (const char letter : std::string_view(__PRETTY_FUNCTION__)) hash = (hash * 0x0100'0193) ^ letter;
  return hash;
}

// Each function that is named like this anywhere gets its entry when Demi is loaded.
template <auto kFunction>
inline const LeafEntry kLeafEntry(leafNumberOf<kFunction>(), reinterpret_cast<const void*>(kFunction));

}  // namespace demi
