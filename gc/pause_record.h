#pragma once

#include <cstdint>

#include "gc/age_census.h"

namespace demi {

// The figures of one pause, for reports. A full collection has no copy phase.
struct PauseRecord {
  int64_t uptimeNanos = 0;  // at its end
  int64_t pauseNanos = 0;
  bool isFull = false;
  double predictedCopyNanos = 0;
  double copyNanos = 0;
  size_t copied = 0;
  size_t promoted = 0;
  uint32_t tenuringThreshold = 0;  // for the next pause
  AgeTable census;
};

}  // namespace demi
