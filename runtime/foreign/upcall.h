#pragma once

#include <jni.h>

#include <vector>

#include "core/base/pinned.h"
#include "runtime/foreign/c_frame.h"
#include "runtime/foreign/trampolines.h"

namespace demi {

class Vm;

// A method handle that C can call through a trampoline. Its parameters and its result are primitives.
class Upcall : Pinned {
 public:
  Upcall(JavaThread& thread, std::vector<CPlace> arguments, std::vector<CPlace> results);
  // Waits for the calls that are under way. Unless it was closed, C may go on using the trampoline, which is
  // then never given to another upcall.
  ~Upcall();

  // Returns the address for C, or 0 if the system has no memory for one.
  int64_t open(const Handle& target);
  // From now on a call returns zeros.
  void close();
  // Once it is closed, and from a running thread: lets go of the target, unless a call is still under way.
  bool tryToRelease();

  // On any thread. If it cannot run the target to its end, it gives C zeros, and the VM has ended.
  void run(CFrame frame) noexcept;

 private:
  JavaThread* findOrAttachThread() const;
  void dropTarget();
  void callTarget(JavaThread& thread, CFrame frame) const;

  Vm& vm_;
  JavaVM& javaVm_;
  std::vector<CPlace> arguments_;
  std::vector<CPlace> results_;
  const Ref* target_ = nullptr;  // a global root
  Trampoline* trampoline_ = nullptr;
};

}  // namespace demi
