#include "runtime/os/native_stack.h"

#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>

#include "runtime/os/side_stack.h"

namespace demi {

namespace {

// For the first thread this reads /proc, so it is done once.
const StackBounds& findOwnStack() {
  // The first thread's stack may have no limit, and then is said to reach down to memory that is yet to be
  // others'.
  constexpr size_t kLargestStack = size_t{16} << 30;
  if (ownStack.size != 0) return ownStack;
  pthread_attr_t attributes;
  if (pthread_getattr_np(pthread_self(), &attributes) != 0) return ownStack = {.size = UINTPTR_MAX};
  void* lowest = nullptr;
  size_t size = 0;
  pthread_attr_getstack(&attributes, &lowest, &size);
  pthread_attr_destroy(&attributes);
  const size_t kept = std::min(size, kLargestStack);
  return ownStack = {.bottom = reinterpret_cast<uintptr_t>(lowest) + (size - kept), .size = kept};
}

}  // namespace

bool isOnOwnStack() {
  findOwnStack();
  return isKnownToBeOnOwnStack();
}

uintptr_t stackBottom() {
  const SideStack* side = SideStack::current();
  return side != nullptr ? side->bottom() : findOwnStack().bottom;
}

// Reading there makes the stack grow. The kernel is made to do it, since it gets an error where we would get
// a signal. This call reads its set of signals, and then refuses the operation.
void growStackTo(uintptr_t address) {
  constexpr int kNoOperation = -1;
  if (gettid() == getpid()) syscall(SYS_rt_sigprocmask, kNoOperation, address, nullptr, sizeof(uint64_t));
}

}  // namespace demi
