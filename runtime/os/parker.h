#pragma once

#include "core/base/clock.h"
#include "core/base/pinned.h"

namespace demi {

// One permit that a thread sleeps for. Giving it twice is the same as giving it once.
class Parker : Pinned {
 public:
  // Takes the permit, waiting for it until the deadline.
  void park(int64_t deadline);
  bool tryTakePermit();
  void unpark();

  // From any thread. The deadline is that of the latest wait.
  bool hasPermit() const;
  bool isAwaited() const;
  int64_t deadline() const { return __atomic_load_n(&deadline_, __ATOMIC_RELAXED); }

 private:
  uint32_t state_ = 0;
  int64_t deadline_ = 0;
};

}  // namespace demi
