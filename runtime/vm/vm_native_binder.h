#pragma once

#include "runtime/jdk/row_types.h"
#include "runtime/loader/native_binder.h"

namespace demi {

// Looks among the VM's own natives first, and then in JNI libraries.
class VmNativeBinder final : public NativeBinder {
 public:
  explicit VmNativeBinder(jdk::Version version) : version_(version) {}

  bool bind(JavaThread& thread, Method& method) override;
  void replaceMethodsOf(Class& type) override;

 private:
  jdk::Version version_;
};

}  // namespace demi
