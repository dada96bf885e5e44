#pragma once

#include "core/classfile/byte_writer.h"
#include "core/classfile/constant_pool.h"

namespace demi {

// Collects constants, each once, and returns their indices. Text is modified UTF-8.
// Throws BadClassFile when a text is too long or the pool is full.
class ConstantPoolBuilder {
 public:
  ConstantPoolBuilder();

  uint16_t utf8(std::string_view text);
  uint16_t intConstant(int32_t value);
  uint16_t floatConstant(float value);
  uint16_t longConstant(int64_t value);
  uint16_t doubleConstant(double value);
  uint16_t string(std::string_view text);
  // "java/lang/String" or "[I".
  uint16_t classRef(std::string_view name);
  uint16_t nameAndType(std::string_view name, std::string_view descriptor);
  // `tag` is Field, Method or InterfaceMethod.
  uint16_t member(ConstantTag tag, std::string_view owner, std::string_view name,
                  std::string_view descriptor);
  uint16_t methodHandle(ReferenceKind kind, uint16_t memberIndex);
  uint16_t methodType(std::string_view descriptor);
  // `tag` is Dynamic or InvokeDynamic, and `bootstrap` comes from ClassWriter::addBootstrapMethod.
  uint16_t dynamic(ConstantTag tag, uint16_t bootstrap, std::string_view name, std::string_view descriptor);

  // Valid until the next constant is added.
  ConstantPool view() const { return {entries_.bytes().data(), offsets_}; }
  void writeTo(ByteWriter& out) const;

 private:
  uint16_t add(ConstantTag tag, uint64_t number, std::string_view text = {});
  uint16_t& bucketFor(std::string_view entry);
  void rehash();

  ByteWriter entries_;
  std::vector<uint32_t> offsets_;
  std::vector<uint16_t> buckets_;
};

}  // namespace demi
