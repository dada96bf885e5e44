#pragma once

#include <deque>

#include "gc/evacuation_worker.h"
#include "gc/predictor.h"

namespace demi {

class HeapHost;
class WorkerPool;

struct EvacuationOutcome {
  CopyAccount account;
  ReferenceCounts references;
  size_t workers = 1;
  PhaseTimes times;
  // The fields of live objects that refer into watched regions, as far as the workers came across them.
  std::vector<Ref*> watchedFields;
};

// Empties a set of regions, either the whole young generation or some old ones. No thread may have a buffer.
class Evacuation : Pinned {
 public:
  Evacuation(Generations& heap, HeapHost& host, WorkerPool& pool, const EvacuationPlan& plan);

  // One of these two, once. The first finds the fields that lead into the young generation on the dirty
  // cards, and gives each run of them to `prepare` before it is read.
  EvacuationOutcome ofYoung(FunctionRef<void(size_t begin, size_t end)> prepare);
  // `incoming` has every field outside these small regions that refers into them.
  EvacuationOutcome ofOld(std::span<const RegionIndex> regions, std::span<Ref* const> incoming);

 private:
  void condemn(std::span<const RegionIndex> regions) const;
  void evacuateRoots(bool isYoungOnly);
  void trace();
  EvacuationOutcome finish(std::span<const RegionIndex> regions, bool isYoungOnly);
  void freeCondemned(std::span<const RegionIndex> regions) const;
  // The time since the last call.
  int64_t lap();

  Generations& heap_;
  HeapHost& host_;
  WorkerPool& pool_;
  const EvacuationPlan plan_;
  Mutex spaceMutex_;
  std::deque<EvacuationWorker> workers_;
  EvacuationWorker& first_;
  EvacuationOutcome outcome_;
  int64_t lapStart_;
};

}  // namespace demi
