#include "core/classfile/class_writer.h"

#include "core/classfile/format.h"

namespace demi {

ClassWriter::ClassWriter(uint16_t access, std::string_view name, std::string_view superName)
    : access_(access), thisIndex_(pool_.classRef(name)), superIndex_(pool_.classRef(superName)) {}

void ClassWriter::setVersion(uint16_t major, uint16_t minor) {
  majorVersion_ = major;
  minorVersion_ = minor;
}

void ClassWriter::addInterface(std::string_view name) { interfaces_.push_back(pool_.classRef(name)); }

AttributesBuilder& ClassWriter::addMember(std::vector<Member>& members, uint16_t access,
                                          std::string_view name, std::string_view descriptor) {
  members.push_back({.access = access,
                     .name = pool_.utf8(name),
                     .descriptor = pool_.utf8(descriptor),
                     .attributes = AttributesBuilder(pool_)});
  return members.back().attributes;
}

AttributesBuilder& ClassWriter::addField(uint16_t access, std::string_view name,
                                         std::string_view descriptor) {
  return addMember(fields_, access, name, descriptor);
}

AttributesBuilder& ClassWriter::addMethod(uint16_t access, std::string_view name,
                                          std::string_view descriptor) {
  return addMember(methods_, access, name, descriptor);
}

AttributesBuilder& ClassWriter::addMethod(uint16_t access, std::string_view name, std::string_view descriptor,
                                          CodeBuilder& code) {
  const uint32_t receiver = AccessFlags{access}.isStatic() ? 0 : 1;
  AttributesBuilder& attributes = addMethod(access, name, descriptor);
  attributes.add("Code", code.finish(receiver + MethodDescriptor(descriptor).parameterSlots()).bytes());
  return attributes;
}

uint16_t ClassWriter::addBootstrapMethod(uint16_t handle, std::span<const uint16_t> arguments) {
  bootstrapMethods_.u2(handle).u2(checkedCount(arguments.size(), "bootstrap arguments"));
  for (const uint16_t argument : arguments) bootstrapMethods_.u2(argument);
  return static_cast<uint16_t>(checkedCount(++bootstrapCount_, "bootstrap methods") - 1);
}

std::vector<uint8_t> ClassWriter::finish() {
  if (bootstrapCount_ > 0) {
    attributes_.add("BootstrapMethods",
                    ByteWriter().u2(bootstrapCount_).append(bootstrapMethods_.bytes()).bytes());
  }
  ByteWriter out;
  out.u4(kClassMagic).u2(minorVersion_).u2(majorVersion_);
  pool_.writeTo(out);
  out.u2(access_).u2(thisIndex_).u2(superIndex_).u2(checkedCount(interfaces_.size(), "interfaces"));
  for (const uint16_t interface : interfaces_) out.u2(interface);
  for (const std::vector<Member>* members : {&fields_, &methods_}) {
    out.u2(checkedCount(members->size(), "fields, and as many methods"));
    for (const Member& member : *members) {
      out.u2(member.access).u2(member.name).u2(member.descriptor);
      member.attributes.writeTo(out);
    }
  }
  attributes_.writeTo(out);
  return out.take();
}

}  // namespace demi
