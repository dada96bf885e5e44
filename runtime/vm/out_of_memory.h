#pragma once

#include <string_view>

#include "core/model/published.h"

namespace demi {

class JavaThread;

// What -XX:+ExitOnOutOfMemoryError and its relatives ask for. Only a VM's first error is acted on.
class OutOfMemoryActions {
 public:
  // Before an OutOfMemoryError with the message `what` is thrown. It may reach a safepoint, and does not
  // return if the VM is to end.
  void act(JavaThread& thread, std::string_view what);

 private:
  Published<const JavaThread*> reporter_;  // the thread that had the first error
  Published<bool> isReported_;
};

}  // namespace demi
