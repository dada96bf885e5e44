#pragma once

#include "runtime/jdk/row_types.h"
#include "runtime/loader/native_binder.h"

namespace demi {

struct Grants;

// Looks among the VM's own natives first, and then in JNI libraries.
class VmNativeBinder final : public NativeBinder {
 public:
  VmNativeBinder(jdk::Version version, const Grants& grants) : version_(version), grants_(grants) {}

  bool bind(JavaThread& thread, Method& method) override;
  void replaceMethodsOf(Class& type) override;

 private:
  jdk::Version version_;
  const Grants& grants_;
};

}  // namespace demi
