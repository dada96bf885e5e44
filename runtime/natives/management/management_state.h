#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <utility>
#include <vector>

#include "core/base/mutex.h"
#include "core/model/published.h"
#include "runtime/natives/management/memory_watch.h"

namespace demi {

struct FlagInfo;
struct Flags;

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
  ManagementState(Vm& vm, Flags& vmFlags) : memory(vm), flags(vmFlags) {}

  MemoryWatch memory;
  // The VM's own, and those of them that Java has set. Only a pause changes these.
  Flags& flags;
  std::vector<const FlagInfo*> managedFlags;

  LoadMeter processLoad;
  Mutex mutex;  // for `processorLoads`
  std::map<int32_t, LoadMeter> processorLoads;
  // Only switches for Java to read back: each thread's time and bytes are counted anyway.
  Published<bool> isCpuTimeOff;
  Published<bool> isAllocationCountOff;
};

}  // namespace demi
