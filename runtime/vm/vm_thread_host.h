#pragma once

#include "runtime/threads/thread_host.h"

namespace demi {

// Connects the floor of threads to exceptions, stack walks and the JDK's Thread protocol.
class VmThreadHost final : public ThreadHost {
 public:
  void throwError(JavaThread& thread, ThreadError error) override;
  void setPendingOutOfMemory(JavaThread& thread) noexcept override;
  void meetCancellation(JavaThread& thread, CancellationPoint point) override;
  bool mayCatch(JavaThread& thread, Method& method, const ExceptionHandler& handler) override;
  void run(JavaThread& thread) override;
  void depart(JavaThread& thread) override;
  bool isInForeignCode(JavaThread& thread) override;
};

}  // namespace demi
