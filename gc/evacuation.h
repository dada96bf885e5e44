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
  ScanCounts scanned;
  // The fields of live objects that refer into watched regions, as far as the workers came across them.
  std::vector<Ref*> watchedFields;
};

// Empties a set of regions, either the whole young generation or some old ones. No thread may have a buffer.
class Evacuation final : ReferenceTracer, Pinned {
 public:
  Evacuation(Generations& heap, HeapHost& host, WorkerPool& pool, const EvacuationPlan& plan);

  // One of these two, once. The first finds the fields that lead into the young generation on the dirty
  // cards, and gives each run of them to `prepare` before it is read.
  EvacuationOutcome ofYoung(FunctionRef<void(size_t begin, size_t end)> prepare);
  // `incoming` has every field outside these small regions that refers into them, and the code cache has
  // every such nmethod among its holders of young objects.
  EvacuationOutcome ofOld(std::span<const RegionIndex> regions, std::span<Ref* const> incoming);

 private:
  using Task = FunctionRef<void(EvacuationWorker& worker, size_t index)>;

  void condemn(std::span<const RegionIndex> regions) const;
  void scanCards(FunctionRef<void(size_t begin, size_t end)> prepare);
  void evacuateRoots(bool isYoungOnly);
  void evacuateCodeRoots();

  // Runs `count` tasks, on all workers if together they cost as much as copying `bytes`.
  void share(size_t count, size_t bytes, Task task);
  // The same for the slices of a list.
  template <class Item, class Visitor>
  void shareSlices(std::span<Item> items, size_t perSlice, size_t bytes, const Visitor& visit);
  void hireWorkers();
  // Whatever the workers leave to do is the first's afterwards.
  void runOnWorkers(FunctionRef<void(size_t worker)> job);

  bool isLive(Ref ref) const override { return first_.isLive(ref); }
  void trace(Ref* field) override { first_.trace(field); }
  void finishTracing() override;
  void divide(std::span<Object* const> references, Judge judge) override;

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
