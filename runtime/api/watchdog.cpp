#include "runtime/api/watchdog.h"

#include <algorithm>
#include <stdexcept>

#include "core/base/clock.h"
#include "runtime/parts/vm.h"

namespace demi {

Watchdog::~Watchdog() {
  const Lock lock(mutex_);
  isStopping_ = true;
  changed_.notifyOne();
}

Watchdog::Ticket Watchdog::watch(uint64_t millis) {
  const int64_t deadline = deadlineAfterMillis(static_cast<int64_t>(std::min<uint64_t>(millis, INT64_MAX)));
  const Lock lock(mutex_);
  if (!thread_.start<&Watchdog::serve>(*this, {.name = "Demi deadlines"}))
    throw std::runtime_error("Could not start the thread that keeps deadlines");
  // Calls that follow each other under the same limit do not wake it.
  if (deadline < wakesAt_) {
    wakesAt_ = deadline;
    changed_.notifyOne();
  }
  return deadlines_.insert(deadline);
}

void Watchdog::cancel(Ticket ticket) {
  const Lock lock(mutex_);
  deadlines_.erase(ticket);
}

void Watchdog::serve() {
  Lock lock(mutex_);
  while (!isStopping_) {
    if (changed_.wait(lock, wakesAt_)) continue;
    wakesAt_ = deadlines_.empty() ? kNoDeadline : *deadlines_.begin();
    if (wakesAt_ > monotonicNanos()) continue;
    vm_.terminate(Vm::Ending::Deadline);
    return;
  }
}

}  // namespace demi
