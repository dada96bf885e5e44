#pragma once

#include "core/base/pinned.h"
#include "core/classfile/access_flags.h"
#include "core/classfile/code_builder.h"
#include "core/classfile/specified_names.h"

namespace demi {

// Writes a class file. It checks nothing but the format's limits on size, past which it throws BadClassFile.
//
//   ClassWriter writer(AccessFlags::kFinal, "Answer");
//   CodeBuilder code(writer.pool());
//   code.pushInt(42);
//   code.returnValue(JavaType::Int);
//   writer.addMethod(AccessFlags::kStatic, "get", "()I", code);
//   const std::vector<uint8_t> file = writer.finish();
class ClassWriter : Pinned {
 public:
  ClassWriter(uint16_t access, std::string_view name, std::string_view superName = kObjectClassName);

  // The default is 61.0.
  void setVersion(uint16_t major, uint16_t minor = 0);
  ConstantPoolBuilder& pool() { return pool_; }
  AttributesBuilder& attributes() { return attributes_; }

  void setSuperclass(std::string_view name) { superIndex_ = pool_.classRef(name); }
  void addInterface(std::string_view name);
  // Each returns the new member's attributes, which stay valid until the next member is added.
  AttributesBuilder& addField(uint16_t access, std::string_view name, std::string_view descriptor);
  AttributesBuilder& addMethod(uint16_t access, std::string_view name, std::string_view descriptor);
  AttributesBuilder& addMethod(uint16_t access, std::string_view name, std::string_view descriptor,
                               CodeBuilder& code);
  // `handle` and `arguments` are constants' indices.
  uint16_t addBootstrapMethod(uint16_t handle, std::span<const uint16_t> arguments);

  // Call it once.
  std::vector<uint8_t> finish();

 private:
  struct Member {
    uint16_t access;
    uint16_t name;
    uint16_t descriptor;
    AttributesBuilder attributes;
  };

  AttributesBuilder& addMember(std::vector<Member>& members, uint16_t access, std::string_view name,
                               std::string_view descriptor);

  ConstantPoolBuilder pool_;
  AttributesBuilder attributes_{pool_};
  uint16_t majorVersion_ = 61;
  uint16_t minorVersion_ = 0;
  uint16_t access_;
  uint16_t thisIndex_;
  uint16_t superIndex_;
  std::vector<uint16_t> interfaces_;
  std::vector<Member> fields_;
  std::vector<Member> methods_;
  ByteWriter bootstrapMethods_;
  uint32_t bootstrapCount_ = 0;
};

}  // namespace demi
