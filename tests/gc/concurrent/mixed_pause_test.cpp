#include "gc/concurrent/mixed_pause.h"

#include <doctest/doctest.h>

#include "core/base/clock.h"
#include "gc/generations.h"
#include "gc/worker_pool.h"
#include "tests/gc/toy_world.h"

namespace demi {
namespace {

// A heap of 64 regions, some of which are old and full of arrays of one size. Half of those are live.
struct HalfLiveHeap {
  HalfLiveHeap(size_t regionCount, size_t arraySize)
      : liveBytesPerRegion(kRegionSize / arraySize / 2 * arraySize) {
    heap.classes.bind(bytes);
    std::vector<Candidates::Region> regions;
    const size_t perRegion = kRegionSize / arraySize;
    for (size_t index = 0; index < regionCount * perRegion; ++index) {
      auto* array = reinterpret_cast<Array*>(heap.old.allocate(arraySize, arraySize).memory.data());
      array->classWord = Object::newClassWord(bytes.id);
      array->length = static_cast<int32_t>(arraySize - Array::kDataOffset);
      const Ref ref = heap.access.encode(array);
      if (index % perRegion < perRegion / 2) host.strongRoots.add(ref);
      if (index % perRegion == 0) regions.push_back({RegionTable::indexOf(ref), liveBytesPerRegion});
    }
    heap.old.reset(kNoRegion, Space::kUnlimited);
    candidates = std::make_unique<Candidates>(heap, regions);
  }

  ConcurrentCollector::MixedRounds pause(const EvacuationPlan& plan, const MixedPause::Demand& demand) {
    WorkerPool pool;
    LogSink sink;
    Log log(sink);
    const CollectorContext context{heap, host, pool, flags, limits, log};
    return MixedPause(context, *candidates, costs, plan, {}).run(demand);
  }

  const size_t liveBytesPerRegion;
  const Flags flags = ToyWorld::sized(16 * kMB);
  const HeapLimits limits{flags};
  Generations heap{limits.maxBytes};
  Class bytes{.id = heap.classes.allocate(), .kind = ClassKind::PrimitiveArray};
  ToyHost host;
  std::unique_ptr<Candidates> candidates;
  OldCosts costs;
};

TEST_CASE("optional rounds take the time that is left, and their bytes and waste are counted once") {
  constexpr size_t kSize = 10'000;
  HalfLiveHeap world(20, kSize);
  // A region is thought to take a quarter of an hour, and there is one hour. Each round shows that to be too
  // cautious, so the rounds take one, two and four.
  world.costs.times[1].nanosPerByte.add(900.0 * kNanosPerSecond /
                                        static_cast<double>(world.liveBytesPerRegion));
  const auto rounds = world.pause({}, {.deadline = monotonicNanos() + (3600 * kNanosPerSecond)});
  CHECK(rounds.count == 3);
  CHECK(rounds.regions == 7);
  CHECK(world.candidates->size() == 13);
  CHECK(rounds.account.copied() == 7 * world.liveBytesPerRegion);
  CHECK(rounds.account.census.live.total() == 0);
  // The copies take three regions and a half, and no array fits the end of a full one.
  CHECK(world.heap.regions.claimedBytes() == (13 + 4) * kRegionSize);
  CHECK(rounds.account.waste == 3 * (kRegionSize % kSize));
}

TEST_CASE("a round leaves room for the worst waste, and later ones free the garbage that is still due") {
  // Each array takes just over half of a worker's buffer. Ten regions are free, of which two workers may
  // leave three unfinished. The other seven hold three times the live arrays of five regions, but not of six.
  HalfLiveHeap world(54, 17'000);
  const EvacuationPlan plan{.workers = 2, .soloBytes = 0};
  SUBCASE("regions are due") {
    const auto rounds = world.pause(plan, {.deadline = monotonicNanos(), .leastRegions = 54});
    CHECK(rounds.count == 1);
    CHECK(rounds.regions == 5);
  }
  SUBCASE("garbage is due") {
    const size_t garbageBytes = 7 * (kRegionSize - world.liveBytesPerRegion);
    const auto rounds = world.pause(plan, {.deadline = monotonicNanos(), .leastGarbageBytes = garbageBytes});
    CHECK(rounds.count == 2);
    CHECK(rounds.regions == 7);
  }
}

}  // namespace
}  // namespace demi
