#include "runtime/api/watchdog.h"

#include <sys/prctl.h>

#include <algorithm>
#include <stdexcept>

#include "core/base/clock.h"
#include "runtime/parts/vm.h"
#include "runtime/threads/safepoints.h"
#include "runtime/threads/thread_registry.h"

namespace demi {

Watchdog::~Watchdog() {
  const Lock lock(mutex_);
  isStopping_ = true;
  changed_.notifyOne();
}

Watchdog::Ticket Watchdog::watch(uint64_t millis) {
  const int64_t deadline = deadlineAfterMillis(static_cast<int64_t>(std::min<uint64_t>(millis, INT64_MAX)));
  Ticket ticket;
  {
    const Lock lock(mutex_);
    ticket = deadlines_.insert(deadline);
  }
  if (expect(deadline)) return ticket;
  cancel(ticket);
  throw std::runtime_error(std::string(kNoWatchdog));
}

bool Watchdog::wakeAt(int64_t time) noexcept {
  const Lock lock(mutex_);
  if (!thread_.start<&Watchdog::serve>(*this, {.name = "Demi deadlines"})) return false;
  wakesAt_ = std::min<int64_t>(wakesAt_, time);
  changed_.notifyOne();
  return true;
}

void Watchdog::cancel(Ticket ticket) {
  const Lock lock(mutex_);
  deadlines_.erase(ticket);
}

int64_t Watchdog::alertThreads(int64_t now) {
  int64_t earliest = kNoDeadline;
  vm_.threads().forEach([&](JavaThread& thread) {
    int64_t alarm = thread.alarm;
    while (alarm <= now && !thread.alarm.compare_exchange_weak(alarm, kNoDeadline)) {
    }
    if (alarm <= now) return vm_.safepoints().alertAndWake(thread);
    earliest = std::min(earliest, alarm);
  });
  return earliest;
}

void Watchdog::serve() {
  // The system would otherwise let each wait last 50 microseconds longer.
  prctl(PR_SET_TIMERSLACK, 1);
  Lock lock(mutex_);
  while (!isStopping_) {
    if (changed_.wait(lock, wakesAt_)) continue;
    const int64_t now = monotonicNanos();
    wakesAt_ = deadlines_.empty() ? kNoDeadline : *deadlines_.begin();
    if (wakesAt_ <= now) return vm_.terminate(Vm::Ending::Deadline);
    mutex_.unlock();
    const int64_t earliest = alertThreads(now);
    mutex_.lock();
    wakesAt_ = std::min<int64_t>(wakesAt_, earliest);
  }
}

}  // namespace demi
