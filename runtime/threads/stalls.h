#pragma once

#include <cstdint>

namespace demi {

// How often, and for how long, a thread has been held up in one way. Its own thread uses it while it runs,
// and others while that stands still or waits to be notified.
class Stalls {
 public:
  // Each does nothing if it is repeated.
  void begin(bool isTimed);
  void end();

  uint64_t count() const { return count_; }
  // The present stall included.
  int64_t nanos() const;
  // Counts the time from now on, that of the present stall too.
  void restartTiming();

 private:
  uint64_t count_ = 0;
  int64_t endedNanos_ = 0;
  int64_t timedSince_ = 0;  // 0 unless a stall is being timed
  bool isStalled_ = false;
};

}  // namespace demi
