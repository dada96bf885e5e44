#pragma once

#include <set>

#include "core/base/mutex.h"
#include "core/base/os_thread.h"

namespace demi {

class Vm;

// Terminates a VM when a call outlasts its deadline. Its thread starts with the first deadline.
class Watchdog : Pinned {
 public:
  using Ticket = std::multiset<int64_t>::const_iterator;

  explicit Watchdog(Vm& vm) : vm_(vm) {}
  ~Watchdog();

  Ticket watch(uint64_t millis);
  void cancel(Ticket ticket);

 private:
  void serve();

  Vm& vm_;
  Mutex mutex_;
  Condition changed_;
  std::multiset<int64_t> deadlines_;
  int64_t wakesAt_ = kNoDeadline;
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
