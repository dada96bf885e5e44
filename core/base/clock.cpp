#include "core/base/clock.h"

#include <algorithm>

namespace demi {

int64_t deadlineAfter(int64_t nanos) {
  const int64_t now = monotonicNanos();
  return now + std::clamp<int64_t>(nanos, 0, kNoDeadline - 1 - now);
}

int64_t deadlineAfterMillis(int64_t millis) {
  return deadlineAfter(std::clamp<int64_t>(millis, 0, kNoDeadline / kNanosPerMilli) * kNanosPerMilli);
}

}  // namespace demi
