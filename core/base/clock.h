#pragma once

#include <cstdint>
#include <ctime>

namespace demi {

inline constexpr int64_t kNanosPerMicro = 1000;
inline constexpr int64_t kNanosPerMilli = 1'000'000;
inline constexpr int64_t kNanosPerSecond = 1'000'000'000;

inline int64_t clockNanos(clockid_t clock) {
  timespec now{};
  clock_gettime(clock, &now);
  return (now.tv_sec * kNanosPerSecond) + now.tv_nsec;
}

inline int64_t monotonicNanos() { return clockNanos(CLOCK_MONOTONIC); }
inline int64_t wallClockNanos() { return clockNanos(CLOCK_REALTIME); }
inline int64_t wallClockMillis() { return wallClockNanos() / kNanosPerMilli; }

// A deadline is a time on the clock of monotonicNanos().
inline constexpr int64_t kNoDeadline = INT64_MAX;
// The one that lies so far ahead, without overflow. It is never kNoDeadline.
int64_t deadlineAfter(int64_t nanos);
int64_t deadlineAfterMillis(int64_t millis);

}  // namespace demi
