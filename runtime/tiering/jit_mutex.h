#pragma once

#include "core/model/safepoint_checks.h"

namespace demi {

// Guards every decision about compiled code: the queues, each method's TieringState, the ways into installed
// code, and the log of all that. It guards the class hierarchy too, so that code is never installed on an
// assumption that a new class has just broken.
class JitMutex {
  friend class JitLock;
  NoSafepointMutex mutex_;
};

// Holds the JitMutex. A function that needs it held takes one of these as its first parameter.
class JitLock : public NoSafepointLock {
 public:
  explicit JitLock(JitMutex& owner, const char* function = __builtin_FUNCTION())
      : NoSafepointLock(owner.mutex_, function) {}
};

}  // namespace demi
