#pragma once

#include <array>

#include "core/model/object.h"

namespace demi {

class Log;

// Bytes, by the age that their objects had on entering a pause.
class AgeTable {
 public:
  static constexpr uint32_t kCohorts = Object::kMaxAge + 1;

  size_t operator[](uint32_t age) const { return bytes_[age]; }
  void add(uint32_t age, size_t bytes) { bytes_[age] += bytes; }
  void merge(const AgeTable& other);
  size_t total() const;

 private:
  std::array<size_t, kCohorts> bytes_{};
};

// What one collection found alive in the young generation, apart from large objects, which are never copied.
// A worker keeps its own for the whole collection, however many rounds of tracing that takes.
struct Census {
  AgeTable live;
  AgeTable promoted;  // a part of `live`

  void merge(const Census& other) {
    live.merge(other.live);
    promoted.merge(other.promoted);
  }
};

// Follows each cohort from one pause to the next, and keeps objects young up to the last age at which many of
// them still die.
class TenuringPolicy {
 public:
  TenuringPolicy(uint32_t minimum, uint32_t maximum);

  // Objects of this age or more are promoted.
  uint32_t threshold() const { return threshold_; }
  // The share of the survivors of the previous pause that have died before reaching `age` in `census`.
  double mortality(const Census& census, uint32_t age) const;

  void afterYoungPause(const Census& census);
  // Everything has been promoted, which says nothing about the threshold.
  void afterFullCollection() { previous_ = {}; }

  // Before the census is handed in.
  void logCohorts(Log& log, uint64_t collection, const Census& census) const;
  void logThreshold(Log& log, uint64_t collection) const;

 private:
  size_t previousOf(uint32_t age) const { return age == 0 ? 0 : previous_[age - 1]; }
  uint32_t chooseThreshold(const Census& census) const;

  uint32_t minimum_;
  uint32_t maximum_;
  uint32_t threshold_;
  AgeTable previous_;  // what the last pause left young: promotion is not death
};

}  // namespace demi
