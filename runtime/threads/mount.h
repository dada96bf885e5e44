#pragma once

#include "core/model/handle.h"
#include "runtime/threads/java_frame.h"

namespace demi {

// A continuation while it runs on a thread's stack, as far as lower floors than runtime/continuations need to
// know of it. Its newest frames are on the stack above `carrierTop`. Older ones may still be *frozen* in the
// heap, and belong between those and the carrier's.
class Mount : Pinned {
 public:
  Mount* const outer;
  const StackTop carrierTop;
  const size_t carrierLocks;  // how many entries of the lock stack are older than it
  const Handle& continuation;
  const bool isVirtualThread;

  // From the newest. False if the visitor stopped the walk.
  virtual bool walkFrozenFrames(FrameVisitor visit) const = 0;

  // For a lock that the newest Java frame wants and someone else holds. If the virtual thread can give up its
  // carrier meanwhile, this throws PendingException, and the frame goes on once it has the lock. Otherwise it
  // returns.
  virtual void unmountToEnter(const Handle& object) = 0;
  // The same for Object.wait, where 0 is no time limit. It returns true in place of throwing.
  virtual bool unmountToWait(const Handle& object, int64_t millis) = 0;

 protected:
  Mount(ExecutionStack& stack, const Handle& object, bool isVirtual)
      : outer(stack.mount),
        carrierTop(stack.top()),
        carrierLocks(stack.heldLocks().size()),
        continuation(object),
        isVirtualThread(isVirtual) {}
  ~Mount() = default;
};

// That of the virtual thread which runs on the stack, or nullptr.
inline const Mount* virtualThreadOn(const ExecutionStack& stack) {
  const Mount* mount = stack.mount;
  while (mount != nullptr && !mount->isVirtualThread) mount = mount->outer;
  return mount;
}

// Surrounds a call of Java code from C++ that has more to do afterwards. Only Java's frames can be frozen, so
// a continuation that was mounted before it is *pinned* meanwhile, and cannot yield.
class PinScope : Pinned {
 public:
  explicit PinScope(ExecutionStack& stack) : stack_(stack) { ++stack_.pins; }
  ~PinScope() { --stack_.pins; }

 private:
  ExecutionStack& stack_;
};

}  // namespace demi
