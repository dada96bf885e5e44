#pragma once

#include "runtime/continuations/freezer.h"
#include "runtime/threads/mount.h"

namespace demi {

// Why a continuation cannot yield, in the numbers that Java knows.
enum class PinReason : int32_t { None = 0, CriticalSection = 2, Native = 3, Monitor = 4 };

// One run of a continuation, from Continuation.enterSpecial until it yields or ends.
//
// To yield, it freezes the frames that it has on the thread's stack, and leaves an exception pending for
// which no handler runs. That unwinds them, with the C++ frames between them, back to run().
class MountedContinuation final : public Mount {
 public:
  MountedContinuation(JavaThread& thread, const Handle& object, bool isVirtual);
  ~MountedContinuation();

  // The innermost one, or nullptr.
  static MountedContinuation* of(const JavaThread& thread);

  // What the continuation throws is left pending.
  void run(bool hasStarted);
  // From Continuation.doYield, which then returns at once. Throws as FrozenStack::makeRoom does.
  PinReason yield();
  // Whether yield() would fail, and why.
  PinReason pinReason();

  bool walkFrozenFrames(FrameVisitor visit) const override;
  void unmountToEnter(const Handle& object) override;
  bool unmountToWait(const Handle& object, int64_t millis) override;

 private:
  bool mayKeepLocks() const;
  // For all but the frames of native methods.
  PinReason pinReasonOfState() const;
  // False, with nothing pending, if the virtual thread must block its carrier instead.
  bool prepareToSleep(Freezer& freezer);
  void beginUnwinding();
  // False if the virtual thread has yet to get a lock, and so yields again.
  bool takeLocks();

  JavaThread& thread_;
  const uint32_t carrierPins_;
  const size_t carrierCheckedLocks_;
  const uint64_t outerCriticalSections_;
};

}  // namespace demi
