#pragma once

#include <memory>

#include "gc/evacuation.h"
#include "gc/sizing_policy.h"

namespace demi {

struct Flags;
class Log;
class OsThread;

// What a collector is added to.
struct CollectorContext {
  Generations& heap;
  HeapHost& host;
  WorkerPool& pool;
  const Flags& flags;
  const HeapLimits& limits;
  Log& log;
};

// A collector of the old generation that works mostly while Java runs, in cycles: it marks, and then empties
// some old regions in each young pause. The Collector does all the rest, and calls it at these points. All
// but wantsRemark() and thread() are called in a pause, between suspend() and resume().
class ConcurrentCollector : Pinned {
 public:
  struct Marking {
    ReferenceCounts references;
    size_t liveBytes = 0;
  };
  struct MixedRounds {
    size_t count = 0;
    size_t regions = 0;
    CopyAccount account;
    ReferenceCounts references;
    ScanCounts scanned;
    double predictedCopyNanos = 0;
    int64_t copyNanos = 0;
  };

  virtual ~ConcurrentCollector() = default;

  virtual void suspend() = 0;
  virtual void resume() = 0;

  // At the end of a pause: whether the next should promote everything and begin a cycle. `isDue` is when the
  // default collector would collect in full.
  virtual bool wantsToBegin(const Occupancy& occupancy, bool isDue) = 0;
  virtual void begin(const Occupancy& occupancy) = 0;
  // Any running thread may ask. It then starts a pause, for remark() alone.
  virtual bool wantsRemark() const = 0;
  virtual Marking remark() = 0;
  // Before old memory is walked: makes gaps of its dead objects, whose classes may be gone.
  virtual void prepareToWalk(size_t begin, size_t end) = 0;
  // The part of the pause goal that young evacuation should leave to afterYoung().
  virtual double shareOfGoal() const = 0;
  // After each young evacuation that found room. It should return by `deadline`.
  virtual MixedRounds afterYoung(const EvacuationOutcome& young, const EvacuationPlan& plan,
                                 int64_t deadline) = 0;
  // Before a full collection.
  virtual void abandon() = 0;
  // Any running thread may ask.
  virtual const OsThread& thread() const = 0;
};

// Throws std::invalid_argument in a build that has none.
std::unique_ptr<ConcurrentCollector> makeConcurrentCollector(const CollectorContext& context);

}  // namespace demi
