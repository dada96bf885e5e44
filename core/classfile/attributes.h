#pragma once

#include <optional>

#include "core/classfile/constant_pool.h"

namespace demi {

// A table of attributes where it lies in a parsed class file. Attributes are decoded when asked for.
class Attributes {
 public:
  Attributes() = default;
  explicit Attributes(const uint8_t* count) : count_(count) {}

  // Calls visit(name, contents) for each.
  template <class Visitor>
  void forEach(const ConstantPool& pool, Visitor visit) const {
    if (count_ == nullptr) return;
    const uint8_t* at = count_ + 2;
    for (auto left = loadBigEndian<uint16_t>(count_); left > 0; --left) {
      const Bytes contents(at + 6, loadBigEndian<uint32_t>(at + 2));
      visit(pool.text(loadBigEndian<uint16_t>(at)), contents);
      at = contents.data() + contents.size();
    }
  }

  std::optional<Bytes> find(const ConstantPool& pool, std::string_view name) const;

 private:
  const uint8_t* count_ = nullptr;
};

// Reads numbers from an attribute whose shape the parser has checked.
class AttributeReader {
 public:
  explicit AttributeReader(Bytes contents) : at_(contents.data()) {}

  uint8_t u1() { return *at_++; }
  uint16_t u2() { return loadBigEndian<uint16_t>(take(2).data()); }
  uint32_t u4() { return loadBigEndian<uint32_t>(take(4).data()); }
  Bytes take(size_t size) {
    at_ += size;
    return {at_ - size, size};
  }
  const uint8_t* position() const { return at_; }

 private:
  const uint8_t* at_;
};

}  // namespace demi
