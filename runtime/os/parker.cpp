#include "runtime/os/parker.h"

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>

namespace demi {
namespace {

constexpr uint32_t kNoPermit = 0;
constexpr uint32_t kHasPermit = 1;
constexpr uint32_t kAsleep = 2;

}  // namespace

bool Parker::tryTakePermit() {
  return __atomic_exchange_n(&state_, kNoPermit, __ATOMIC_SEQ_CST) == kHasPermit;
}

void Parker::park(int64_t deadline) {
  const timespec time{.tv_sec = deadline / kNanosPerSecond, .tv_nsec = deadline % kNanosPerSecond};
  __atomic_store_n(&deadline_, deadline, __ATOMIC_RELAXED);
  uint32_t state = kNoPermit;
  if (__atomic_compare_exchange_n(&state_, &state, kAsleep, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST)) {
    while (syscall(SYS_futex, &state_, FUTEX_WAIT_BITSET_PRIVATE, kAsleep,
                   deadline == kNoDeadline ? nullptr : &time, nullptr, FUTEX_BITSET_MATCH_ANY) != 0 &&
           errno == EINTR) {
    }
  }
  tryTakePermit();
}

void Parker::unpark() {
  if (__atomic_exchange_n(&state_, kHasPermit, __ATOMIC_SEQ_CST) == kAsleep) {
    syscall(SYS_futex, &state_, FUTEX_WAKE_PRIVATE, 1);
  }
}

bool Parker::hasPermit() const { return __atomic_load_n(&state_, __ATOMIC_SEQ_CST) == kHasPermit; }

bool Parker::isAwaited() const { return __atomic_load_n(&state_, __ATOMIC_SEQ_CST) == kAsleep; }

}  // namespace demi
