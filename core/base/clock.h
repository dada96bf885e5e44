#pragma once

#include <cstdint>
#include <ctime>

namespace demi {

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

}  // namespace demi
