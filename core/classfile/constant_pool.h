#pragma once

#include <string_view>

#include "core/base/bits.h"

namespace demi {

class SnapshotWriter;

enum class ConstantTag : uint8_t {
  Invalid = 0,  // index 0, the second half of a long or double, or out of range
  Utf8 = 1,
  Integer = 3,
  Float = 4,
  Long = 5,
  Double = 6,
  Class = 7,
  String = 8,
  Field = 9,
  Method = 10,
  InterfaceMethod = 11,
  NameAndType = 12,
  MethodHandle = 15,
  MethodType = 16,
  Dynamic = 17,
  InvokeDynamic = 18,
  Module = 19,
  Package = 20,
};

enum class ReferenceKind : uint8_t {
  GetField = 1,
  GetStatic,
  PutField,
  PutStatic,
  InvokeVirtual,
  InvokeStatic,
  InvokeSpecial,
  NewInvokeSpecial,
  InvokeInterface,
};

// Modified UTF-8 text where it lies in a class file, after its two bytes of length.
class Utf8 {
 public:
  Utf8() = default;
  explicit Utf8(const uint8_t* length) : length_(length) {}
  std::string_view view() const {
    return {reinterpret_cast<const char*>(length_ + 2), loadBigEndian<uint16_t>(length_)};
  }

 private:
  const uint8_t* length_ = nullptr;
};

// A parsed class's constants, read in place. Each accessor needs an entry with the matching tag.
class ConstantPool {
 public:
  struct NameAndType {
    std::string_view name;
    std::string_view descriptor;
  };
  struct MethodHandle {
    ReferenceKind kind;
    uint16_t memberIndex;
  };

  ConstantPool() = default;
  // `offsets` gives the position of each entry's tag in `file`, or 0 where there is no entry.
  ConstantPool(const uint8_t* file, std::span<const uint32_t> offsets) : file_(file), offsets_(offsets) {}

  uint32_t size() const { return static_cast<uint32_t>(offsets_.size()); }
  ConstantTag tag(uint32_t index) const {
    return index < size() && offsets_[index] != 0 ? ConstantTag{file_[offsets_[index]]}
                                                  : ConstantTag::Invalid;
  }

  // Whether it is a Utf8 or a NameAndType, which only serve other entries. For any index below size().
  bool isName(uint32_t index) const {
    // Where there is no entry, this reads the file's magic number, which is no tag.
    const ConstantTag tag{file_[offsets_[index]]};
    return tag == ConstantTag::Utf8 || tag == ConstantTag::NameAndType;
  }

  Utf8 utf8(uint16_t index) const { return Utf8(body(index)); }
  std::string_view text(uint16_t index) const { return utf8(index).view(); }
  // The bits of an Integer or Float, and of a Long or Double.
  uint32_t bits32(uint16_t index) const { return loadBigEndian<uint32_t>(body(index)); }
  uint64_t bits64(uint16_t index) const { return loadBigEndian<uint64_t>(body(index)); }

  std::string_view className(uint16_t index) const { return text(firstIndex(index)); }
  std::string_view string(uint16_t index) const { return text(firstIndex(index)); }
  std::string_view methodType(uint16_t index) const { return text(firstIndex(index)); }
  NameAndType nameAndType(uint16_t index) const {
    return {.name = text(firstIndex(index)), .descriptor = text(secondIndex(index))};
  }
  MethodHandle methodHandle(uint16_t index) const {
    return {.kind = ReferenceKind{*body(index)}, .memberIndex = loadBigEndian<uint16_t>(body(index) + 1)};
  }

  // For Field, Method and InterfaceMethod.
  uint16_t memberClassIndex(uint16_t index) const { return firstIndex(index); }
  // For those three, Dynamic and InvokeDynamic.
  NameAndType member(uint16_t index) const { return nameAndType(secondIndex(index)); }
  // For Dynamic and InvokeDynamic: a position in the BootstrapMethods attribute.
  uint16_t bootstrapIndex(uint16_t index) const { return firstIndex(index); }

  // The two indices that follow a tag, unchecked.
  uint16_t firstIndex(uint16_t index) const { return loadBigEndian<uint16_t>(body(index)); }
  uint16_t secondIndex(uint16_t index) const { return loadBigEndian<uint16_t>(body(index) + 2); }

  void relocateIn(SnapshotWriter& out) const;

 private:
  const uint8_t* body(uint16_t index) const { return file_ + offsets_[index] + 1; }

  const uint8_t* file_ = nullptr;
  std::span<const uint32_t> offsets_;
};

}  // namespace demi
