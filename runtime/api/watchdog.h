#pragma once

#include <atomic>
#include <set>

#include "core/base/mutex.h"
#include "core/base/os_thread.h"
#include "runtime/threads/host_call.h"

namespace demi {

class Vm;

inline constexpr std::string_view kNoWatchdog = "Could not start the thread that keeps time limits";

// Terminates a VM when a call outlasts its deadline, and alerts the threads whose alarms are due. Its thread
// starts with the first of either.
class Watchdog final : public AlarmKeeper, Pinned {
 public:
  using Ticket = std::multiset<int64_t>::const_iterator;

  explicit Watchdog(Vm& vm) : vm_(vm) {}
  ~Watchdog();

  Ticket watch(uint64_t millis);
  void cancel(Ticket ticket);

  // Calls that follow each other under the same limit do not wake it. It looks at the alarms only after it
  // has put off its own waking, so either it sees a new one, or whoever has set that sees the need to wake
  // it.
  bool expect(int64_t time) noexcept override { return time >= wakesAt_ || wakeAt(time); }

 private:
  bool wakeAt(int64_t time) noexcept;
  // Returns the earliest alarm that is left.
  int64_t alertThreads(int64_t now);
  void serve();

  Vm& vm_;
  Mutex mutex_;
  Condition changed_;
  std::multiset<int64_t> deadlines_;
  std::atomic<int64_t> wakesAt_ = kNoDeadline;
  bool isStopping_ = false;
  OsThread thread_;
};

class DeadlineScope : Pinned {
 public:
  // 0 is no limit.
  DeadlineScope(Watchdog& watchdog, uint64_t millis) : watchdog_(millis != 0 ? &watchdog : nullptr) {
    if (watchdog_ != nullptr) ticket_ = watchdog_->watch(millis);
  }
  ~DeadlineScope() {
    if (watchdog_ != nullptr) watchdog_->cancel(ticket_);
  }

 private:
  Watchdog* watchdog_;
  Watchdog::Ticket ticket_;
};

}  // namespace demi
