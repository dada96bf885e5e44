#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <utility>

#include "core/base/mutex.h"
#include "core/model/published.h"

namespace demi {

// The share of time that was busy between one question and the next.
class LoadMeter {
 public:
  double update(double busy, double total) {
    const Lock lock(mutex_);
    if (total > total_) load_ = (busy - std::exchange(busy_, busy)) / (total - std::exchange(total_, total));
    return std::max(0.0, std::min(load_, 1.0));
  }

 private:
  Mutex mutex_;
  double busy_ = 0;
  double total_ = 0;
  double load_ = 0;
};

// What the beans of java.lang.management remember between calls.
struct ManagementState {
  LoadMeter processLoad;
  Mutex mutex;  // for `processorLoads`
  std::map<int32_t, LoadMeter> processorLoads;
  // Only a switch for Java to read back: the kernel keeps each thread's time anyway.
  Published<bool> isCpuTimeOff;
};

}  // namespace demi
