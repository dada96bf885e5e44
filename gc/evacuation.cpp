// An evacuation, in order:
//
//  1. Its regions are condemned.
//  2. The fields outside them that refer into them are queued. Nothing is copied yet, unless a queue
//     grows too long; even then the dirty cards can be walked, since copies go above them. A card is cleaned,
//     and dirtied again when a field on it is updated and still refers to a young object.
//  3. The roots' objects are copied.
//  4. So is all that the queue leads to.
//  5. References and weak roots are settled. A referent that only a field of step 2 leads to is strong.
//  6. The workers' counts are merged, and the regions in which nothing stayed are freed.
//
// Each of steps 2 to 5 is begun by the first worker, which wakes the others only if the step is no small one.
// Cards, threads and references are counted beforehand and dealt out as tasks. How much there is to copy
// shows only on the way, so that is shared by stealing. A helper may come late or never, and so none keeps
// work from one step to the next.

#include "gc/evacuation.h"

#include <algorithm>

#include "codecache/code_cache.h"
#include "core/base/clock.h"
#include "core/model/class_group.h"
#include "gc/generations.h"
#include "gc/object_walk.h"
#include "gc/roots.h"
#include "gc/worker_pool.h"

namespace demi {
namespace {

// What each is expected to cost, in copied bytes.
constexpr size_t kBytesPerThread = 4 * kKB;
constexpr size_t kBytesPerReference = 64;
constexpr size_t kBytesPerIncomingField = 16;

constexpr size_t kItemsPerSlice = 256;
constexpr size_t kCardRunsPerSlice = 8;

}  // namespace

Evacuation::Evacuation(Generations& heap, HeapHost& host, WorkerPool& pool, const EvacuationPlan& plan)
    : heap_(heap),
      host_(host),
      pool_(pool),
      plan_(plan),
      first_(workers_.emplace_back(heap, plan, spaceMutex_)),
      lapStart_(monotonicNanos()) {}

void Evacuation::hireWorkers() {
  while (workers_.size() < plan_.workers) workers_.emplace_back(heap_, plan_, spaceMutex_);
}

void Evacuation::runOnWorkers(FunctionRef<void(size_t)> job) {
  pool_.run(workers_.size(), job);
  for (size_t index = 1; index < workers_.size(); ++index) first_.relieve(workers_[index]);
}

void Evacuation::share(size_t count, size_t bytes, Task task) {
  if (plan_.workers == 1 || count < 2 || bytes < plan_.soloBytes) {
    for (size_t index = 0; index < count; ++index) task(first_, index);
    return;
  }
  hireWorkers();
  std::atomic<size_t> next = 0;
  runOnWorkers([&](size_t worker) {
    for (size_t index = 0; (index = next++) < count;) task(workers_[worker], index);
  });
}

template <class Item, class Visitor>
void Evacuation::shareSlices(std::span<Item> items, size_t perSlice, size_t bytes, const Visitor& visit) {
  share((items.size() + perSlice - 1) / perSlice, bytes, [&](EvacuationWorker& worker, size_t index) {
    const std::span rest = items.subspan(index * perSlice);
    visit(worker, rest.first(std::min(rest.size(), perSlice)));
  });
}

EvacuationOutcome Evacuation::ofYoung(FunctionRef<void(size_t, size_t)> prepare) {
  const std::vector<RegionIndex> young = heap_.regions.takeYoung();
  condemn(young);
  heap_.eden.reset(kNoRegion, 0);
  heap_.survivors.reset(kNoRegion, plan_.survivorBytes);
  scanCards(prepare);
  return finish(young, true);
}

EvacuationOutcome Evacuation::ofOld(std::span<const RegionIndex> regions, std::span<Ref* const> incoming) {
  DEMI_ASSERT(plan_.tenuringThreshold == 0);
  condemn(regions);
  const auto enqueue = [this](EvacuationWorker& worker, std::span<Ref* const> fields) {
    worker.scanned().fields += fields.size();
    for (Ref* field : fields) {
      const RegionIndex holder = RegionTable::indexAt(heap_.access.offsetOf(field));
      if (!heap_.regions.isCondemned(holder) && heap_.regions.isCondemned(*field)) worker.trace(field);
    }
  };
  shareSlices(incoming, kItemsPerSlice, incoming.size() * kBytesPerIncomingField, enqueue);
  EvacuationOutcome outcome = finish(regions, false);
  outcome.account.fromOld = std::exchange(outcome.account.census, {}).live.total();
  return outcome;
}

void Evacuation::condemn(std::span<const RegionIndex> regions) const {
  for (const RegionIndex index : regions) heap_.regions.setInterest(index, Interest::Condemned);
}

void Evacuation::scanCards(FunctionRef<void(size_t, size_t)> prepare) {
  using Run = std::pair<size_t, size_t>;
  const RegionTable& regions = heap_.regions;
  std::vector<Run> runs;
  heap_.cards.takeDirtyRuns(RegionTable::offsetOf(regions.limit()), [&](size_t begin, size_t end) {
    outcome_.times.cards += (end - begin) / CardTable::kCardSize;
    end = std::min(end, regions.endOfUsed(RegionTable::indexAt(begin)));
    if (begin >= end) return;
    prepare(begin, end);
    runs.emplace_back(begin, end);
  });
  const auto enqueue = [this](EvacuationWorker& worker, std::span<Run> some) {
    for (const auto& [begin, end] : some) {
      forEachOldFieldRun(heap_, begin, end, [&](std::span<Ref> fields) {
        worker.scanned().fields += fields.size();
        worker.enqueue(fields);
      });
      worker.drainIfFull();
    }
  };
  shareSlices(std::span(runs), kCardRunsPerSlice, outcome_.times.cards * CardTable::kCardSize, enqueue);
}

void Evacuation::evacuateRoots(bool isYoungOnly) {
  const auto scanWith = [&](EvacuationWorker& worker, const auto& visitRoots) {
    const auto evacuate = [&](Ref& root) {
      ++worker.scanned().roots;
      return worker.evacuateRoot(root);
    };
    visitRoots(RootScanner(evacuate, isYoungOnly));
  };
  // Before the others start, since moving a mirror writes to its class.
  scanWith(first_, [&](const RootScanner& scan) {
    if (isYoungOnly) {
      host_.visitGroupsWithYoungRoots([&](ClassGroup& group) { scan(group.roots); });
      return;
    }
    host_.visitGroups([&](ClassGroup& group) {
      scan(group.roots);
      for (Class* type : group.classes) scan(type->mirror);
    });
  });

  std::vector<Thread*> threads;
  host_.visitThreads([&](Thread& thread) { threads.push_back(&thread); });
  share(1 + threads.size(), threads.size() * kBytesPerThread, [&](EvacuationWorker& worker, size_t index) {
    scanWith(worker, [&](const RootScanner& scan) {
      index == 0 ? scanGlobalRoots(heap_, host_, scan) : scanThreadRoots(host_, *threads[index - 1], scan);
    });
  });
}

// An nmethod stays listed while it refers to a watched region too, which is how it is found in its turn.
void Evacuation::evacuateCodeRoots() {
  CodeCache* cache = host_.codeCache();
  if (cache == nullptr) return;
  cache->visitYoungOops([this](Ref& oop) {
    ++first_.scanned().codeOops;
    return first_.evacuateRoot(oop) || heap_.regions.interestIn(oop) == Interest::Watched;
  });
}

void Evacuation::finishTracing() {
  if (plan_.workers == 1 || !first_.traceUntilWorthSharing()) {
    first_.finishTracing();
    return;
  }
  hireWorkers();
  std::vector<FieldQueue*> queues;
  queues.reserve(workers_.size());
  for (EvacuationWorker& worker : workers_) queues.push_back(&worker.queue());
  StealingTeam team(std::move(queues));
  runOnWorkers([&](size_t index) { workers_[index].traceInTeam(team, index); });
}

void Evacuation::divide(std::span<Object* const> references, Judge judge) {
  shareSlices(references, kItemsPerSlice, references.size() * kBytesPerReference,
              [&](EvacuationWorker& worker, std::span<Object* const> some) { judge(some, worker); });
}

EvacuationOutcome Evacuation::finish(std::span<const RegionIndex> regions, bool isYoungOnly) {
  outcome_.times.cardNanos = lap();
  evacuateRoots(isYoungOnly);
  outcome_.times.rootNanos = lap();
  evacuateCodeRoots();
  outcome_.times.codeNanos = lap();
  finishTracing();
  outcome_.references = first_.references().process(*this);
  outcome_.times.copyNanos = lap();

  const auto update = [&](Ref& root) {
    ++first_.scanned().roots;
    return first_.updateWeakRoot(root);
  };
  host_.visitWeakRoots(RootScanner(update, isYoungOnly));
  outcome_.times.rootNanos += lap();

  outcome_.workers = workers_.size();
  for (EvacuationWorker& worker : workers_) {
    outcome_.account.merge(worker.finish());
    outcome_.scanned.merge(worker.scanned());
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
