#pragma once

#include <memory>

#include "core/base/pinned.h"
#include "core/model/slot.h"

namespace demi {

class JavaThread;
struct Method;

// A native method that the host or a JNI library implements.
class ForeignFunction : Pinned {
 public:
  virtual ~ForeignFunction() = default;
  // As a NativeFunction. The foreign code itself runs inside a BlockingScope.
  virtual Slot call(JavaThread& thread, const Slot* arguments) = 0;
};

// From now on the native `method` calls `function`, or with nullptr is looked up afresh. Some thread may be
// in the function that it replaces, so each lasts as long as the method's loader.
void bindForeignFunction(Method& method, std::unique_ptr<ForeignFunction> function);

}  // namespace demi
