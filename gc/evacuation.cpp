// An evacuation, in order:
//
//  1. Its regions are condemned.
//  2. The fields outside them that refer into them are queued. Nothing has been copied yet, so the old
//  regions
//     stand still while their dirty cards are walked. A card is cleaned, and dirtied again when a field on it
//     is updated and still refers to a young object.
//  3. The roots' objects are copied, and then all that the queue leads to. One worker begins, and wakes the
//     others only when it has copied enough to show that the pause is no small one.
//  4. References and weak roots are settled. A referent that only a field of step 2 leads to is strong.
//  5. The workers' counts are merged, and the regions in which nothing stayed are freed.

#include "gc/evacuation.h"

#include <algorithm>

#include "core/base/clock.h"
#include "core/model/loader.h"
#include "gc/generations.h"
#include "gc/object_walk.h"
#include "gc/roots.h"
#include "gc/worker_pool.h"

namespace demi {

Evacuation::Evacuation(Generations& heap, HeapHost& host, WorkerPool& pool, const EvacuationPlan& plan)
    : heap_(heap),
      host_(host),
      pool_(pool),
      plan_(plan),
      first_(workers_.emplace_back(heap, plan, spaceMutex_)),
      lapStart_(monotonicNanos()) {}

EvacuationOutcome Evacuation::ofYoung(FunctionRef<void(size_t, size_t)> prepare) {
  RegionTable& regions = heap_.regions;
  const std::vector<RegionIndex> young = regions.takeYoung();
  condemn(young);
  heap_.eden.reset(kNoRegion, 0);
  heap_.survivors.reset(kNoRegion, plan_.survivorBytes);

  heap_.cards.takeDirtyRuns(RegionTable::offsetOf(regions.limit()), [&](size_t begin, size_t end) {
    outcome_.times.cards += (end - begin) / CardTable::kCardSize;
    end = std::min(end, regions.endOfUsed(RegionTable::indexAt(begin)));
    if (begin >= end) return;
    prepare(begin, end);
    forEachOldFieldRun(heap_, begin, end, [&](std::span<Ref> fields) { first_.enqueue(fields); });
  });
  return finish(young, true);
}

EvacuationOutcome Evacuation::ofOld(std::span<const RegionIndex> regions, std::span<Ref* const> incoming) {
  DEMI_ASSERT(plan_.tenuringThreshold == 0);
  condemn(regions);
  for (Ref* field : incoming) {
    const RegionIndex holder = RegionTable::indexAt(heap_.access.offsetOf(field));
    if (!heap_.regions.isCondemned(holder) && heap_.regions.isCondemned(*field)) first_.trace(field);
  }
  EvacuationOutcome outcome = finish(regions, false);
  outcome.account.fromOld = std::exchange(outcome.account.census, {}).live.total();
  return outcome;
}

void Evacuation::condemn(std::span<const RegionIndex> regions) const {
  for (const RegionIndex index : regions) heap_.regions.setInterest(index, Interest::Condemned);
}

void Evacuation::evacuateRoots(bool isYoungOnly) {
  const auto evacuate = [&](Ref& root) { return first_.evacuateRoot(root); };
  const RootScanner scan(evacuate, isYoungOnly);
  scanStrongRoots(heap_, host_, scan);
  host_.visitLoaders([&](Loader& loader) {
    scan(loader.roots);
    if (isYoungOnly) return;
    for (Class* type : loader.classes) scan(type->mirror);
  });
  outcome_.times.rootNanos = lap();
  scanCodeRoots(host_, scan);
  outcome_.times.codeNanos = lap();
}

void Evacuation::trace() {
  if (plan_.workers == 1 || !first_.traceUntilWorthSharing()) {
    first_.finishTracing();
    return;
  }
  std::vector<FieldQueue*> queues{&first_.queue()};
  while (workers_.size() < plan_.workers) {
    queues.push_back(&workers_.emplace_back(heap_, plan_, spaceMutex_).queue());
  }
  StealingTeam team(std::move(queues));
  pool_.run(workers_.size(), [&](size_t index) { workers_[index].traceInTeam(team, index); });
  for (size_t index = 1; index < workers_.size(); ++index) {
    first_.references().takeFrom(workers_[index].references());
  }
}

EvacuationOutcome Evacuation::finish(std::span<const RegionIndex> regions, bool isYoungOnly) {
  outcome_.times.cardNanos = lap();
  evacuateRoots(isYoungOnly);
  trace();
  outcome_.references = first_.references().process(first_);
  outcome_.times.copyNanos = lap();

  const auto update = [&](Ref& root) { return first_.updateWeakRoot(root); };
  host_.visitWeakRoots(RootScanner(update, isYoungOnly));
  outcome_.times.rootNanos += lap();

  outcome_.workers = workers_.size();
  for (EvacuationWorker& worker : workers_) {
    outcome_.account.merge(worker.finish());
    const std::span fields = worker.watchedFields();
    outcome_.watchedFields.insert(outcome_.watchedFields.end(), fields.begin(), fields.end());
  }
  freeCondemned(regions);
  return std::move(outcome_);
}

void Evacuation::freeCondemned(std::span<const RegionIndex> regions) const {
  RegionTable& table = heap_.regions;
  for (const RegionIndex index : regions) {
    if (table.isCondemned(index)) {
      if (plan_.poisons) poison(table.start(index), std::min(table.used(index), kRegionSize));
      table.release(index);
    } else if (isYoung(table.kind(index))) {
      table.keepYoung(index);
    }
  }
}

int64_t Evacuation::lap() {
  const int64_t now = monotonicNanos();
  return now - std::exchange(lapStart_, now);
}

}  // namespace demi
