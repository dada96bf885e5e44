#pragma once

#include "gc/concurrent/candidates.h"
#include "gc/concurrent_collector.h"

namespace demi {

// What emptying old regions has cost, over all cycles.
struct OldCosts {
  struct Times {
    DecayingSeries nanosPerByte;  // really copied
    DecayingSeries nanosPerField;
    DecayingSeries nanosPerRound;  // roots and nmethods
  };

  const Times& expected() const { return times[lastWorkers]; }

  ByWorkers<Times> times;
  size_t lastWorkers = 1;
  DecayingSeries survival;  // of the bytes that were marked
};

// The part of one pause that empties old regions. It follows the young evacuation, in rounds: the first takes
// most of the time that is left, by the prediction, and optional ones take what really remains.
class MixedPause : Pinned {
 public:
  struct Demand {
    int64_t deadline;
    // What it takes even if there is no time for it, as far as there is room for the copies.
    size_t leastRegions;
    size_t leastGarbageBytes;
  };

  // `youngFields` are the fields of young objects that refer to candidates.
  MixedPause(const CollectorContext& context, Candidates& candidates, OldCosts& costs,
             const EvacuationPlan& plan, std::vector<Ref*> youngFields);

  ConcurrentCollector::MixedRounds run(const Demand& demand);

 private:
  struct Round {
    std::vector<RegionIndex> regions;
    std::vector<Ref*> fields;
    size_t liveBytes = 0;

    size_t garbageBytes() const { return (regions.size() * kRegionSize) - liveBytes; }
  };

  Round choose(double nanos, size_t leastRegions, size_t leastGarbageBytes);
  void evacuate(const Round& round);
  void learn(const Round& round, const EvacuationOutcome& outcome, int64_t nanos);
  double copyNanos(size_t liveBytes) const;
  void watchYoung(Interest interest) const;

  const CollectorContext& context_;
  Generations& heap_;
  Candidates& candidates_;
  OldCosts& costs_;
  EvacuationPlan plan_;
  std::vector<Ref*> youngFields_;
  ConcurrentCollector::MixedRounds result_;
};

}  // namespace demi
