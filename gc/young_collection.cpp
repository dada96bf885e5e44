// A young pause, in order:
//
//  1. All young regions are condemned.
//  2. The fields on dirty cards that refer to them are queued. Nothing has been copied yet, so the old
//  regions
//     stand still while they are walked. The cards are cleaned, and dirtied again when a field is updated and
//     still refers to a young object.
//  3. The roots' objects are copied, and then all that the queue leads to.
//  4. References and weak roots are settled. A referent that only a dirty card leads to is strong.
//  5. The workers' counts are merged, and the regions in which nothing stayed are freed.

#include "gc/young_collection.h"

#include <algorithm>

#include "core/base/clock.h"
#include "core/model/loader.h"
#include "gc/generations.h"
#include "gc/object_walk.h"
#include "gc/roots.h"

namespace demi {
namespace {

// As a class id it is far above any in use, and as a reference far above any object.
constexpr int kPoison = 0xdb;

void enqueueDirtyRun(const Generations& heap, EvacuationWorker& worker, size_t begin, size_t end) {
  const RegionTable& regions = heap.regions;
  const RegionIndex head = regions.headOf(RegionTable::indexAt(begin));
  const size_t start = RegionTable::offsetOf(head);
  end = std::min(end, start + regions.used(head));
  if (begin >= end) return;

  Ref* low = reinterpret_cast<Ref*>(heap.access.base + begin);
  Ref* high = reinterpret_cast<Ref*>(heap.access.base + end);
  const size_t first = isLarge(regions.kind(head)) ? start : heap.cards.objectCovering(begin);
  forEachOldObject(heap.access, first, end, [&](Object* object, const Class& type) {
    forEachFieldRun(object, type, heap.referenceLayout, [&](std::span<Ref> fields) {
      Ref* from = std::max(fields.data(), low);
      Ref* to = std::min(fields.data() + fields.size(), high);
      if (from < to) worker.enqueue({from, to});
    });
  });
}

void evacuateRoots(Generations& heap, HeapHost& host, EvacuationWorker& worker) {
  heap.cards.takeDirtyRuns(RegionTable::offsetOf(heap.regions.limit()),
                           [&](size_t begin, size_t end) { enqueueDirtyRun(heap, worker, begin, end); });
  const auto evacuate = [&](Ref& root) { return worker.evacuateRoot(root); };
  const RootScanner scan(evacuate, true);
  scanStrongRoots(heap, host, scan);
  host.visitLoaders([&](Loader& loader) { scan(loader.roots); });
  scanCodeRoots(host, scan);
}

void freeCondemned(RegionTable& regions, std::span<const RegionIndex> collected, bool poisons) {
  for (const RegionIndex index : collected) {
    if (regions.isCondemned(index)) {
      regions.setCondemned(index, false);
      if (poisons) std::memset(regions.start(index), kPoison, std::min(regions.used(index), kRegionSize));
      regions.release(index);
    } else if (isYoung(regions.kind(index))) {
      regions.keepYoung(index);
    }
  }
}

}  // namespace

YoungOutcome collectYoungGeneration(Generations& heap, HeapHost& host, const EvacuationPlan& plan,
                                    bool poisons) {
  const std::vector<RegionIndex> collected = heap.regions.takeYoung();
  for (const RegionIndex index : collected) heap.regions.setCondemned(index, true);
  heap.eden.reset(kNoRegion, 0);
  heap.survivors.reset(kNoRegion, plan.survivorBytes);

  EvacuationWorker worker(heap, plan);
  evacuateRoots(heap, host, worker);

  YoungOutcome outcome;
  const int64_t copyStart = monotonicNanos();
  worker.finishTracing();
  outcome.references = worker.processReferences();
  outcome.copyNanos = monotonicNanos() - copyStart;

  const auto update = [&](Ref& root) { return worker.updateWeakRoot(root); };
  host.visitWeakRoots(RootScanner(update, true));

  outcome.account.merge(worker.finish());
  outcome.strandedBytes = worker.strandedBytes();
  freeCondemned(heap.regions, collected, poisons);
  return outcome;
}

}  // namespace demi
