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

 private:
  uint32_t state_ = 0;
};

}  // namespace demi
