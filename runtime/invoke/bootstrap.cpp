#include "runtime/invoke/bootstrap.h"

#include "runtime/loader/access.h"
#include "runtime/loader/class_loading.h"

namespace demi {
namespace {

bool isHandleOf(const ConstantPool& pool, uint16_t handle, jdk::MethodRow row, bool isOfInterface) {
  const auto [kind, index] = pool.methodHandle(handle);
  const ConstantTag tag = isOfInterface ? ConstantTag::InterfaceMethod : ConstantTag::Method;
  if (kind != ReferenceKind::InvokeStatic || pool.tag(index) != tag) return false;
  const ConstantPool::NameAndType member = pool.member(index);
  return row.matches(pool.className(pool.memberClassIndex(index)), member.name, member.descriptor);
}

}  // namespace

BootstrapSite::BootstrapSite(Class& holder, uint16_t index)
    : caller(holder), name(holder.pool.member(index).name), descriptor(holder.pool.member(index).descriptor) {
  AttributeReader reader(holder.attributes.find(holder.pool, "BootstrapMethods").value_or(Bytes{}));
  reader.u2();
  for (uint16_t before = holder.pool.bootstrapIndex(index); before > 0; --before) {
    reader.u2();
    reader.take(reader.u2() * sizeof(uint16_t));
  }
  method = reader.u2();
  arguments.resize(reader.u2());
  for (uint16_t& argument : arguments) argument = reader.u2();
}

bool BootstrapSite::uses(jdk::MethodRow bootstrap) const {
  return isHandleOf(caller.pool, method, bootstrap, false);
}

bool BootstrapSite::passes(size_t position, jdk::MethodRow row, bool isOfInterface) const {
  return hasArgument(position, ConstantTag::MethodHandle) &&
         isHandleOf(caller.pool, arguments[position], row, isOfInterface);
}

Class& resolveType(JavaThread& thread, Class& caller, std::string_view descriptor) {
  Class& type = loadDescriptor(thread, *caller.loader, descriptor);
  if (!type.isPrimitive()) checkClassAccess(thread, caller, type);
  return type;
}

LoadedSignature resolveSignature(JavaThread& thread, Class& caller, std::string_view descriptor) {
  const MethodDescriptor parsed(descriptor);
  LoadedSignature signature{.descriptor = descriptor};
  for (const std::string_view parameter : parsed) {
    signature.parameters.push_back(&resolveType(thread, caller, parameter));
  }
  signature.result = &resolveType(thread, caller, parsed.result());
  return signature;
}

}  // namespace demi
