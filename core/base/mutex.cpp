#include "core/base/mutex.h"

namespace demi {

bool Condition::wait(Lock& lock, int64_t deadline) {
  if (deadline == kNoDeadline) return pthread_cond_wait(&condition_, &lock.mutex_.mutex_) == 0;
  const timespec time{.tv_sec = deadline / kNanosPerSecond, .tv_nsec = deadline % kNanosPerSecond};
  return pthread_cond_clockwait(&condition_, &lock.mutex_.mutex_, CLOCK_MONOTONIC, &time) == 0;
}

}  // namespace demi
