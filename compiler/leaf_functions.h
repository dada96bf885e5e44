#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <typeinfo>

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

constexpr uint32_t hashOfLeafName(std::string_view name) {
  uint32_t hash = 0;
  for (const char letter : name) hash = (hash * 0x0100'0193) ^ letter;
  return hash;
}

// A hash of the function's name, which g++ spells out in that of this template's instance. clang leaves out
// the function's own template arguments there, and has them only in a mangled name.
#ifdef __clang__
template <auto kFunction>
struct LeafName {};

template <auto kFunction>
uint32_t leafNumberOf() noexcept {
  return hashOfLeafName(typeid(LeafName<kFunction>).name());
}
#else
template <auto kFunction>
consteval uint32_t leafNumberOf() {
  return hashOfLeafName(__PRETTY_FUNCTION__);
}
#endif

// Each function that is named like this anywhere gets its entry when Demi is loaded.
template <auto kFunction>
inline const LeafEntry kLeafEntry(leafNumberOf<kFunction>(), reinterpret_cast<const void*>(kFunction));

}  // namespace demi
