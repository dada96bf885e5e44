#pragma once

#include <vector>

#include "core/base/bits.h"

namespace demi {

// Appends big-endian numbers, each cut to its width.
class ByteWriter {
 public:
  ByteWriter& u1(uint64_t value);
  ByteWriter& u2(uint64_t value);
  ByteWriter& u4(uint64_t value);
  ByteWriter& append(Bytes bytes);

  void patchU2(size_t position, uint64_t value);
  void patchU4(size_t position, uint64_t value);
  void truncate(size_t size) { bytes_.resize(size); }

  size_t size() const { return bytes_.size(); }
  Bytes bytes() const { return bytes_; }
  std::vector<uint8_t> take() { return std::move(bytes_); }

 private:
  std::vector<uint8_t> bytes_;
};

}  // namespace demi
