// A Class's identity and its place in the hierarchy. What it declares is in natives/reflect.
#include "core/classfile/byte_reader.h"
#include "core/classfile/format.h"
#include "runtime/jdk/loaded_jdk.h"
#include "runtime/loader/class_loading.h"
#include "runtime/loader/name_strings.h"
#include "runtime/natives/lang/assertions.h"
#include "runtime/natives/native.h"
#include "runtime/natives/values.h"
#include "runtime/objects/allocation.h"
#include "runtime/objects/backtrace.h"
#include "runtime/objects/exceptions.h"
#include "runtime/objects/fields.h"
#include "runtime/objects/strings.h"
#include "runtime/parts/vm.h"

namespace demi {
namespace {

Class& classBehind(const JavaThread& thread, BareRef mirror) {
  return *thread.heap.object(mirror)->vmPointer<Class>();
}

Handle forName(JavaThread& thread, const Handle& name, bool initialize, const Handle& classLoader,
               BareRef /*caller*/) {
  const std::string given = requireClassName(thread, requireNonNull(thread, name), errors::kClassNotFound);
  if (given.contains('/')) throwNew(thread, errors::kClassNotFound, "{}", given);
  const std::string internal = withSlashes(given);
  const bool hasEmptyPart = internal.starts_with('/') || internal.contains("//");
  Class* type = hasEmptyPart ? nullptr : findClass(thread, loaderOf(thread, classLoader), internal);
  if (type == nullptr) throwNew(thread, errors::kClassNotFound, "{}", internal);
  const Handle mirror = mirrorOf(thread, *type);
  if (initialize) initializeClass(thread, *type);
  return mirror;
}

bool isInstance(JavaThread& thread, BareRef self, BareRef object) {
  const Class& type = classBehind(thread, self);
  return object != Ref::Null && !type.isPrimitive() && thread.heap.classOf(object).isSubtypeOf(type);
}

bool isAssignableFrom(JavaThread& thread, BareRef self, BareRef other) {
  if (other == Ref::Null) throwNullPointer(thread);
  const Class& to = classBehind(thread, self);
  const Class& from = classBehind(thread, other);
  return to.isPrimitive() || from.isPrimitive() ? &to == &from : from.isSubtypeOf(to);
}

template <bool (Class::*kTest)() const>
bool testClass(JavaThread& thread, BareRef self) {
  return (classBehind(thread, self).*kTest)();
}

bool isHiddenClass(JavaThread& thread, BareRef self) { return classBehind(thread, self).isHidden; }

Handle initClassName(JavaThread& thread, const Handle& self) {
  return internedNameOf(thread, classOfMirror(self));
}

BareRef getSuperclass(JavaThread& thread, BareRef self) {
  const Class& type = classBehind(thread, self);
  return type.isInterface() || type.super == nullptr ? Ref::Null : type.super->mirror;
}

Handle getInterfaces(JavaThread& thread, const Handle& self) {
  const std::span<Class*> interfaces = classOfMirror(self).directInterfaces;
  const Handle array = newObjectArray(thread, self.type(), static_cast<int32_t>(interfaces.size()));
  for (size_t i = 0; i < interfaces.size(); ++i) array.setElement(i, mirrorOf(thread, *interfaces[i]));
  return array;
}

Handle getSigners(JavaThread& thread, const Handle& self) {
  const auto signers = self.get<Handle>(jdkOf(self).signersOffset());
  return signers ? cloneObject(thread, signers) : signers;
}

void setSigners(JavaThread& /*thread*/, const Handle& self, const Handle& signers) {
  const Class& type = classOfMirror(self);
  if (!type.isArray() && !type.isPrimitive()) self.set(jdkOf(self).signersOffset(), signers);
}

Handle protectionDomainOf(JavaThread& /*thread*/, const Handle& self) {
  return self.get<Handle>(jdkOf(self).protectionDomainOffset());
}

int32_t classFileVersion(JavaThread& thread, const Handle& self) {
  const Class* type = &classOfMirror(self);
  while (type->isArray()) type = type->component;
  if (type->isPrimitive()) return versionOfJava(std::to_underlying(thread.vm.jdk().version()));
  // The class file has the minor version in the high half too.
  constexpr size_t kVersionOffset = 4;
  return loadBigEndian<int32_t>(&type->file[kVersionOffset]);
}

int32_t rawAccessFlags(JavaThread& /*thread*/, const Handle& self) { return classOfMirror(self).access.bits; }

Handle getPrimitiveClass(JavaThread& thread, const Handle& name) {
  const std::string keyword = toModifiedUtf8(thread, requireNonNull(thread, name));
  for (const char descriptor : std::string_view("ZCFDBSIJV")) {
    const JavaType type = typeOfDescriptor(descriptor);
    if (keywordOf(type) == keyword) return mirrorOf(thread, thread.vm.jdk().primitive(type));
  }
  throwNew(thread, errors::kClassNotFound, "{}", keyword);
}

}  // namespace

DEMI_NATIVES(ClassIdentity, "java/lang/Class") = {
    {"registerNatives", "()V", kDoNothing},
    {"forName0", "(Ljava/lang/String;ZLjava/lang/ClassLoader;Ljava/lang/Class;)Ljava/lang/Class;",
     kNative<forName>},
    {"isInstance", "(Ljava/lang/Object;)Z", kNative<isInstance>},
    {"isAssignableFrom", "(Ljava/lang/Class;)Z", kNative<isAssignableFrom>},
    {"isInterface", "()Z", kNative<testClass<&Class::isInterface>>, jdk::kUpTo21},
    {"isArray", "()Z", kNative<testClass<&Class::isArray>>, jdk::kUpTo21},
    {"isPrimitive", "()Z", kNative<testClass<&Class::isPrimitive>>, jdk::kUpTo21},
    {"isHidden", "()Z", kNative<isHiddenClass>},
    {"initClassName", "()Ljava/lang/String;", kNative<initClassName>},
    {"getSuperclass", "()Ljava/lang/Class;", kNative<getSuperclass>},
    {"getInterfaces0", "()[Ljava/lang/Class;", kNative<getInterfaces>},
    {"getSigners", "()[Ljava/lang/Object;", kNative<getSigners>, jdk::kUpTo21},
    {"setSigners", "([Ljava/lang/Object;)V", kNative<setSigners>, jdk::kUpTo21},
    {"getProtectionDomain0", "()Ljava/security/ProtectionDomain;", kNative<protectionDomainOf>, jdk::kUpTo21},
    {"getClassFileVersion0", "()I", kNative<classFileVersion>, jdk::kSince21},
    {"getClassAccessFlagsRaw0", "()I", kNative<rawAccessFlags>, jdk::kSince21},
    {"getPrimitiveClass", "(Ljava/lang/String;)Ljava/lang/Class;", kNative<getPrimitiveClass>},
    {"desiredAssertionStatus0", "(Ljava/lang/Class;)Z", kNative<desiredAssertionStatus>},
};

}  // namespace demi
