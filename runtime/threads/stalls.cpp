#include "runtime/threads/stalls.h"

#include <utility>

#include "core/base/clock.h"

namespace demi {

void Stalls::begin(bool isTimed) {
  if (std::exchange(isStalled_, true)) return;
  ++count_;
  if (isTimed) timedSince_ = monotonicNanos();
}

void Stalls::end() {
  endedNanos_ = nanos();
  timedSince_ = 0;
  isStalled_ = false;
}

int64_t Stalls::nanos() const {
  return endedNanos_ + (timedSince_ != 0 ? monotonicNanos() - timedSince_ : 0);
}

void Stalls::restartTiming() {
  endedNanos_ = 0;
  timedSince_ = isStalled_ ? monotonicNanos() : 0;
}

}  // namespace demi
