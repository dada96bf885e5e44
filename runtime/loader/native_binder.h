#pragma once

#include "core/model/slot.h"

namespace demi {

class JavaThread;
struct Class;
struct Method;

// A Java method that is written in the VM's own C++. It may throw PendingException, and takes the references
// out of `arguments` before its first safepoint.
using NativeFunction = Slot (*)(JavaThread& thread, const Slot* arguments);

// Finds the C or C++ code of methods. That code is on higher floors, since it uses the loader.
class NativeBinder {
 public:
  // Gives a native method its MethodBody::nativeFunction, or a foreignFunction from a JNI library. False if
  // there is none. It may run Java code.
  virtual bool bind(JavaThread& thread, Method& method) = 0;
  // For a class in a boot module that is being linked: gives a nativeFunction to those of its methods that
  // have bytecode but that the VM runs in its own way, such as Math.sin.
  virtual void replaceMethodsOf(Class& type) = 0;

 protected:
  ~NativeBinder() = default;
};

}  // namespace demi
