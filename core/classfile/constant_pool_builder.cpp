#include "core/classfile/constant_pool_builder.h"

#include "core/classfile/format.h"

namespace demi {
namespace {

std::string_view entryAt(Bytes entries, uint32_t offset) {
  const ConstantTag tag{entries[offset]};
  const size_t text = tag == ConstantTag::Utf8 ? loadBigEndian<uint16_t>(&entries[offset + 1]) : 0;
  return asText(entries.subspan(offset, 1 + constantSizeOf(tag) + text));
}

}  // namespace

// The first byte is padding, because an offset of 0 stands for no entry.
ConstantPoolBuilder::ConstantPoolBuilder() : offsets_(1), buckets_(128) {
  entries_.u1(0);
  offsets_.reserve(buckets_.size() / 2);
}

uint16_t& ConstantPoolBuilder::bucketFor(std::string_view entry) {
  for (size_t probe = std::hash<std::string_view>()(entry);; ++probe) {
    uint16_t& bucket = buckets_[probe & (buckets_.size() - 1)];
    if (bucket == 0 || entryAt(entries_.bytes(), offsets_[bucket]) == entry) return bucket;
  }
}

void ConstantPoolBuilder::rehash() {
  buckets_.assign(buckets_.size() * 4, 0);
  for (size_t index = 1; index < offsets_.size(); ++index) {
    if (offsets_[index] != 0) bucketFor(entryAt(entries_.bytes(), offsets_[index])) = index;
  }
}

uint16_t ConstantPoolBuilder::add(ConstantTag tag, uint64_t number, std::string_view text) {
  if (offsets_.size() * 2 > buckets_.size()) rehash();
  const auto offset = static_cast<uint32_t>(entries_.size());
  entries_.u1(static_cast<uint8_t>(tag));
  for (uint32_t left = constantSizeOf(tag); left > 0; --left) entries_.u1(number >> (8 * (left - 1)));
  entries_.append(asBytes(text));

  uint16_t& bucket = bucketFor(entryAt(entries_.bytes(), offset));
  if (bucket != 0) {
    entries_.truncate(offset);
    return bucket;
  }
  bucket = static_cast<uint16_t>(offsets_.size());
  offsets_.push_back(offset);
  if (takesTwoEntries(tag)) offsets_.push_back(0);
  if (offsets_.size() > UINT16_MAX) throwFormatError("A class can have at most 65534 constants");
  return bucket;
}

uint16_t ConstantPoolBuilder::utf8(std::string_view text) {
  if (text.size() > UINT16_MAX) throwFormatError("A name or a string can have at most 65535 bytes");
  return add(ConstantTag::Utf8, text.size(), text);
}

uint16_t ConstantPoolBuilder::intConstant(int32_t value) {
  return add(ConstantTag::Integer, static_cast<uint32_t>(value));
}

uint16_t ConstantPoolBuilder::floatConstant(float value) {
  return add(ConstantTag::Float, std::bit_cast<uint32_t>(value));
}

uint16_t ConstantPoolBuilder::longConstant(int64_t value) {
  return add(ConstantTag::Long, static_cast<uint64_t>(value));
}

uint16_t ConstantPoolBuilder::doubleConstant(double value) {
  return add(ConstantTag::Double, std::bit_cast<uint64_t>(value));
}

uint16_t ConstantPoolBuilder::string(std::string_view text) { return add(ConstantTag::String, utf8(text)); }

uint16_t ConstantPoolBuilder::classRef(std::string_view name) { return add(ConstantTag::Class, utf8(name)); }

uint16_t ConstantPoolBuilder::nameAndType(std::string_view name, std::string_view descriptor) {
  const uint32_t first = utf8(name);
  return add(ConstantTag::NameAndType, (first << 16) | utf8(descriptor));
}

uint16_t ConstantPoolBuilder::member(ConstantTag tag, std::string_view owner, std::string_view name,
                                     std::string_view descriptor) {
  const uint32_t first = classRef(owner);
  return add(tag, (first << 16) | nameAndType(name, descriptor));
}

uint16_t ConstantPoolBuilder::methodHandle(ReferenceKind kind, uint16_t memberIndex) {
  return add(ConstantTag::MethodHandle, (static_cast<uint32_t>(kind) << 16) | memberIndex);
}

uint16_t ConstantPoolBuilder::methodType(std::string_view descriptor) {
  return add(ConstantTag::MethodType, utf8(descriptor));
}

uint16_t ConstantPoolBuilder::dynamic(ConstantTag tag, uint16_t bootstrap, std::string_view name,
                                      std::string_view descriptor) {
  return add(tag, (uint32_t{bootstrap} << 16) | nameAndType(name, descriptor));
}

void ConstantPoolBuilder::writeTo(ByteWriter& out) const {
  out.u2(offsets_.size()).append(entries_.bytes().subspan(1));
}

}  // namespace demi
