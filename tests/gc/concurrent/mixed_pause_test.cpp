#include "gc/concurrent/mixed_pause.h"

#include <doctest/doctest.h>

#include "core/base/clock.h"
#include "gc/generations.h"
#include "gc/worker_pool.h"
#include "tests/gc/toy_world.h"

namespace demi {
namespace {

TEST_CASE("optional rounds take the time that is left, and their bytes and waste are counted once") {
  constexpr size_t kSize = 10'000;
  constexpr size_t kPerRegion = kRegionSize / kSize;
  constexpr size_t kLiveBytes = kPerRegion / 2 * kSize;
  const Flags flags = ToyWorld::sized(16 * kMB);
  const HeapLimits limits(flags);
  Generations heap(limits.maxBytes);
  Class bytes{.id = heap.classes.allocate(), .kind = ClassKind::PrimitiveArray};
  heap.classes.bind(bytes);
  ToyHost host;
  std::vector<Candidates::Region> regions;
  for (size_t index = 0; index < 20 * kPerRegion; ++index) {
    auto* array = reinterpret_cast<Array*>(heap.old.allocate(kSize, kSize).memory.data());
    array->classWord = Object::newClassWord(bytes.id);
    array->length = kSize - Array::kDataOffset;
    const Ref ref = heap.access.encode(array);
    if (index % 2 == 0) host.strongRoots.add(ref);
    if (index % kPerRegion == 0) regions.push_back({RegionTable::indexOf(ref), kLiveBytes});
  }
  heap.old.reset(kNoRegion, Space::kUnlimited);
  Candidates candidates(heap, regions);

  // A region is thought to take a quarter of an hour, and there is one hour. Each round shows that to be too
  // cautious, so the rounds take one, two and four.
  OldCosts costs;
  costs.times[1].nanosPerByte.add(900.0 * kNanosPerSecond / kLiveBytes);
  WorkerPool pool;
  LogSink sink;
  Log log(sink);
  const CollectorContext context{heap, host, pool, flags, limits, log};
  const auto rounds = MixedPause(context, candidates, costs, {}, {})
                          .run({.deadline = monotonicNanos() + (3600 * kNanosPerSecond)});
  CHECK(rounds.count == 3);
  CHECK(rounds.regions == 7);
  CHECK(candidates.size() == 13);
  CHECK(rounds.account.copied() == 7 * kLiveBytes);
  CHECK(rounds.account.census.live.total() == 0);
  // The copies take three regions and a half, and no array fits the end of a full one.
  CHECK(heap.regions.claimedBytes() == (13 + 4) * kRegionSize);
  CHECK(rounds.account.waste == 3 * (kRegionSize % kSize));
}

}  // namespace
}  // namespace demi
