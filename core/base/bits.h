#pragma once

#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>

namespace demi {

using Bytes = std::span<const uint8_t>;

inline constexpr size_t kKB = 1024;
inline constexpr size_t kMB = kKB * kKB;
inline constexpr size_t kGB = kKB * kMB;

// `alignment` is a power of two.
template <std::integral T>
constexpr T alignDown(T value, size_t alignment) {
  return value & ~static_cast<T>(alignment - 1);
}

template <std::integral T>
constexpr T alignUp(T value, size_t alignment) {
  return alignDown(static_cast<T>(value + static_cast<T>(alignment - 1)), alignment);
}

template <class T>
T loadUnaligned(const void* address) {
  T value;
  std::memcpy(static_cast<void*>(&value), address, sizeof(T));
  return value;
}

template <class T>
void storeUnaligned(void* address, T value) {
  std::memcpy(address, static_cast<const void*>(&value), sizeof(T));
}

template <std::integral T>
T loadBigEndian(const uint8_t* address) {
  static_assert(std::endian::native == std::endian::little);
  return std::byteswap(loadUnaligned<T>(address));
}

}  // namespace demi
