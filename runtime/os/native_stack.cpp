#include "runtime/os/native_stack.h"

#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace demi {

uintptr_t stackBottom() {
  static constinit thread_local uintptr_t known = 0;
  pthread_attr_t attributes;
  // For the first thread this reads /proc, so it is done once.
  if (known == 0 && pthread_getattr_np(pthread_self(), &attributes) == 0) {
    void* lowest = nullptr;
    size_t size = 0;
    pthread_attr_getstack(&attributes, &lowest, &size);
    pthread_attr_destroy(&attributes);
    known = reinterpret_cast<uintptr_t>(lowest);
  }
  return known;
}

// Reading there makes the stack grow. The kernel is made to do it, since it gets an error where we would get
// a signal. This call reads its set of signals, and then refuses the operation.
void growStackTo(uintptr_t address) {
  constexpr int kNoOperation = -1;
  if (gettid() == getpid()) syscall(SYS_rt_sigprocmask, kNoOperation, address, nullptr, sizeof(uint64_t));
}

}  // namespace demi
