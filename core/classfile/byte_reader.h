#pragma once

#include <string_view>

#include "core/base/bits.h"

namespace demi {

inline std::string_view asText(Bytes bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}
inline Bytes asBytes(std::string_view text) {
  return {reinterpret_cast<const uint8_t*>(text.data()), text.size()};
}

// Reads big-endian numbers from bytes that nothing has checked yet.
class ByteReader {
 public:
  // `throwTruncated` throws the caller's error for reading past the end.
  ByteReader(Bytes bytes, void (*throwTruncated)())
      : at_(bytes.data()), end_(bytes.data() + bytes.size()), throwTruncated_(throwTruncated) {}

  [[gnu::always_inline]] uint8_t u1() { return take(1)[0]; }
  [[gnu::always_inline]] uint16_t u2() { return loadBigEndian<uint16_t>(take(2).data()); }
  [[gnu::always_inline]] uint32_t u4() { return loadBigEndian<uint32_t>(take(4).data()); }
  [[gnu::always_inline]] Bytes take(size_t size) {
    if (size > left()) [[unlikely]] {
      throwTruncated_();
      __builtin_unreachable();
    }
    at_ += size;
    return {at_ - size, size};
  }

  size_t left() const { return static_cast<size_t>(end_ - at_); }
  const uint8_t* position() const { return at_; }

 private:
  const uint8_t* at_;
  const uint8_t* end_;
  void (*throwTruncated_)();
};

}  // namespace demi
