#pragma once

#include "runtime/loader/group_state.h"

namespace demi {

class JavaThread;

// Decides, once, how the resolution of a constant or a call site comes out (JVMS 5.4.3). Threads may attempt
// it at the same time, and fare differently. The first to succeed, or to fail with a LinkageError, decides
// for all of them and for good. Other errors, such as a stack overflow, decide nothing.
class Settlement {
 public:
  Settlement(JavaThread& thread, Class& from, uint16_t index);
  // For the call at `bci`. With an `index`, its errors are that constant's, and so those of all calls of it.
  Settlement(JavaThread& thread, Method& caller, uint32_t bci, uint16_t index = 0);

  // Runs `resolve`. False if that failed although another thread has succeeded. Throws the error of whichever
  // thread failed first.
  bool attempt(FunctionRef<void()> resolve) const;
  // Unless another thread has decided meanwhile, runs `publish` under the group's mutex. Throws if that one
  // failed.
  void succeed(FunctionRef<void()> publish) const;
  // For a constant whose classes and members have been found, but which gets no value of its own.
  void succeedWithoutValue() const;

 private:
  bool hasSucceeded() const;

  JavaThread& thread_;
  Class& from_;
  GroupState::Site site_;
  const MethodBody* caller_ = nullptr;
  uint32_t bci_ = 0;
};

}  // namespace demi
