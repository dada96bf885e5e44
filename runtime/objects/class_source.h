#pragma once

#include <cstddef>
#include <string_view>

#include "core/base/function_ref.h"

namespace demi {

class JavaThread;
struct Class;

// What making objects needs of the class loader, which is on a higher floor because loading a class makes
// objects. Each function may run Java code, collect and throw.
class ClassSource {
 public:
  // Throws NoClassDefFoundError.
  virtual Class& bootClass(JavaThread& thread, std::string_view name) = 0;
  // Returns when the class is initialized, or at once if this thread is initializing it.
  virtual void initialize(JavaThread& thread, Class& type) = 0;
  // Throws IllegalArgumentException for void, and past 255 dimensions.
  virtual Class& arrayOf(JavaThread& thread, Class& component) = 0;
  // Throws OutOfMemoryError unless that many more bytes of metadata fit, after unloading classes if need be.
  virtual void requireMetadata(JavaThread& thread, FunctionRef<size_t()> bytes) = 0;

 protected:
  ~ClassSource() = default;
};

}  // namespace demi
