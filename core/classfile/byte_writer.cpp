#include "core/classfile/byte_writer.h"

namespace demi {

ByteWriter& ByteWriter::u1(uint64_t value) {
  // Most of what is written is small, and this spares it five reallocations.
  if (bytes_.capacity() == 0) bytes_.reserve(64);
  bytes_.push_back(static_cast<uint8_t>(value));
  return *this;
}

ByteWriter& ByteWriter::u2(uint64_t value) { return u1(value >> 8).u1(value); }
ByteWriter& ByteWriter::u4(uint64_t value) { return u2(value >> 16).u2(value); }

ByteWriter& ByteWriter::append(Bytes bytes) {
  bytes_.insert(bytes_.end(), bytes.begin(), bytes.end());
  return *this;
}

void ByteWriter::patchU2(size_t position, uint64_t value) {
  storeUnaligned(&bytes_[position], std::byteswap(static_cast<uint16_t>(value)));
}

void ByteWriter::patchU4(size_t position, uint64_t value) {
  storeUnaligned(&bytes_[position], std::byteswap(static_cast<uint32_t>(value)));
}

}  // namespace demi
