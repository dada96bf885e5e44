#pragma once

#include "runtime/loader/native_binder.h"

namespace demi {

// Looks among the VM's own natives first, and then in JNI libraries.
class VmNativeBinder final : public NativeBinder {
 public:
  bool bind(JavaThread& thread, Method& method) override;
  void replaceMethodsOf(Class& type) override;
};

}  // namespace demi
