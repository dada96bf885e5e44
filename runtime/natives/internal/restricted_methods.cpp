#include "runtime/natives/internal/restricted_methods.h"

#include "core/base/split.h"
#include "core/model/class.h"
#include "core/model/loader.h"
#include "runtime/jdk/foreign.h"
#include "runtime/natives/native.h"
#include "runtime/objects/exceptions.h"
#include "runtime/objects/fields.h"
#include "runtime/objects/strings.h"
#include "runtime/options/vm_config.h"

namespace demi {
namespace {

// Not any class of the JDK, since some call whatever method they are given.
bool isTrustedWithRestrictedMethods(const Handle& caller) {
  if (!caller) return false;
  const Class& type = classOfMirror(caller);
  return type.isInBootModule && jdk::usesRestrictedMethods(type.name);
}

// A method that is not known here needs the grant that gives the most.
void requireGrantFor(JavaThread& thread, const Handle& owner, const Handle& methodName) {
  const Grants& grants = thread.vm.config().grants;
  const std::string name = toUtf8(thread, methodName);
  // Loading asks for the grant itself, unless the library is built in.
  if (isOneOf(name, jdk::kMethodsThatLoadLibraries)) return;
  const bool widens = isOneOf(name, jdk::kMethodsThatWidenSegments);
  if (widens ? grants.rawMemory : grants.nativeLibraries) return;
  if (grants.rawMemory && isOneOf(name, jdk::kMethodsThatEnableAccess)) return;
  throwNew(thread, errors::kIllegalCaller, "{}::{}: This VM lacks the grant DEMI_GRANT_{}",
           classOfMirror(owner).javaName(), name, widens ? "RAW_MEMORY" : "NATIVE_LIBRARIES");
}

// Null early in the boot. A call from the host counts as one from the class path.
Handle moduleOfCaller(JavaThread& thread, const Handle& caller) {
  if (caller) return getField(caller, jdk::kClassModule);
  return getField(call(thread, jdk::kGetSystemClassLoader), jdk::kClassLoaderUnnamedModule);
}

void ensureNativeAccess21(JavaThread& thread, const Handle& caller, const Handle& owner, const Handle& name) {
  if (isTrustedWithRestrictedMethods(caller)) return;
  requireGrantFor(thread, owner, name);
  call(thread, jdk::kModuleEnsureNativeAccess21, moduleOfCaller(thread, caller), owner, name);
}

// `isJni` says that the method is the caller's own native one, for which it has loaded a library.
void ensureNativeAccess25(JavaThread& thread, const Handle& caller, const Handle& owner, const Handle& name,
                          bool isJni) {
  if (isTrustedWithRestrictedMethods(caller)) return;
  if (!isJni) requireGrantFor(thread, owner, name);
  if (const Handle module = moduleOfCaller(thread, caller))
    call(thread, jdk::kModuleEnsureNativeAccess25, module, owner, name, caller, isJni);
}

}  // namespace

void guardRestrictedMethods(Class& type, const Grants& grants) {
  if ((grants.rawMemory && grants.nativeLibraries) || !jdk::kReflection.matches(type)) return;
  for (Method& method : type.methods) {
    const auto replace = [&](jdk::MethodRow row, const NativeCode& code) {
      if (!row.matches(method)) return;
      method.body().nativeFunction.set(reinterpret_cast<const void*>(code.function));
      // It may have run in a VM with wider grants that was then saved, and calls go straight to such code.
      method.body().quickened.set(nullptr);
    };
    replace(jdk::kEnsureNativeAccess21, kNative<ensureNativeAccess21>);
    replace(jdk::kEnsureNativeAccess25, kNative<ensureNativeAccess25>);
  }
}

}  // namespace demi
