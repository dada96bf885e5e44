#include "runtime/vm/vm_native_binder.h"

#include "core/model/method.h"
#include "runtime/jni/native_methods.h"
#include "runtime/natives/internal/restricted_methods.h"
#include "runtime/vm/native_tables.h"

namespace demi {

bool VmNativeBinder::bind(JavaThread& thread, Method& method) {
  const NativeFunction own = kNativeTables.find(method, version_);
  if (own == nullptr) return bindFromJniLibraries(thread, method);
  method.body().nativeFunction.set(reinterpret_cast<const void*>(own));
  return true;
}

void VmNativeBinder::replaceMethodsOf(Class& type) {
  kNativeTables.replaceMethodsOf(type, version_);
  guardRestrictedMethods(type, grants_);
}

}  // namespace demi
