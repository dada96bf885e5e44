#pragma once

#include "gc/predictor.h"

namespace demi {

struct Flags;

// The sizes that -Xmx, -Xms and -Xmn come to, or else the memory at hand, in whole regions.
struct HeapLimits {
  // Throws std::invalid_argument.
  explicit HeapLimits(const Flags& flags);

  size_t maxBytes;
  size_t initialBytes;
  size_t minYoungBytes;
  size_t maxYoungBytes;  // 0 if the policy chooses
  // A full collection is futile if it takes more of the time than this, and leaves less of the heap free.
  int64_t futileTimePercent;
  size_t futileFreePercent;
};

// How the heap's regions are divided after a pause, in bytes.
struct Occupancy {
  size_t survivors = 0;
  size_t old = 0;  // with large objects that have survived a pause, of either generation
  size_t free = 0;
};

// Decides how large the generations are. It only does arithmetic: the collector hands it each measurement.
//
// The young generation doubles while pauses take a noticeable share of the time, and shrinks slowly while
// they take next to none, but is never larger than the predictor says the pause goal allows. Nor does it grow
// past a share of all that has been allocated, so a short run does not pay for room that it would fill once.
// The old
// generation may grow to a multiple of what the last full collection left in it.
class SizingPolicy {
 public:
  SizingPolicy(const HeapLimits& limits, int64_t pauseGoalNanos);

  const PausePredictor& predictor() const { return predictor_; }

  // `runNanos` is the time between the pause and the previous one of its kind.
  void afterYoungPause(const PauseSample& sample, int64_t runNanos, const Occupancy& occupancy);
  void afterFullCollection(int64_t pauseNanos, int64_t runNanos, const Occupancy& occupancy);
  // When the program says that this is a good time to be small.
  void shrinkYoung();
  void setOldLimit(size_t liveBytes);
  // The part of the goal that young evacuation leaves to a concurrent cycle.
  void shareGoal(double share) { cycleShare_ = share; }

  size_t edenBytes(const Occupancy& occupancy) const;
  size_t survivorBytes() const;
  bool isOldFull(const Occupancy& occupancy) const { return occupancy.old > oldLimit_; }
  // What the heap is expected to use before the next young pause, and before the next full collection.
  size_t capacity(const Occupancy& occupancy) const;
  size_t eventualCapacity(const Occupancy& occupancy) const;

  // Whether full collections follow each other so closely, and free so little, that it is time to give up.
  bool isThrashing() const;
  void forgiveThrashing() { futileCollections_ = 0; }

 private:
  void setYoungBytes(double bytes, size_t oldBytes);

  HeapLimits limits_;
  double pauseGoalNanos_;
  double cycleShare_ = 0;
  PausePredictor predictor_;
  DecayingSeries pauseNanos_;  // these two since the young generation last grew
  DecayingSeries runNanos_;
  size_t youngBytes_ = 0;
  size_t allocatedBytes_ = 0;
  size_t oldLimit_ = 0;
  uint32_t futileCollections_ = 0;
};

}  // namespace demi
