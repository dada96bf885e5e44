#include <doctest/doctest.h>

#include <initializer_list>
#include <stdexcept>

#include "core/base/clock.h"
#include "gc/evacuation.h"
#include "gc/generations.h"
#include "gc/sizing_policy.h"
#include "gc/worker_pool.h"
#include "tests/gc/toy_world.h"

namespace demi {
namespace {

Census censusOf(std::initializer_list<size_t> live, std::initializer_list<size_t> promoted = {}) {
  Census census;
  for (uint32_t age = 0; const size_t bytes : live) census.live.add(age++, bytes);
  for (uint32_t age = 0; const size_t bytes : promoted) census.promoted.add(age++, bytes);
  return census;
}

TEST_CASE("a series predicts its mean plus half a deviation, and more while it is short") {
  DecayingSeries series;
  for (const auto& [sample, prediction] :
       {std::pair{10.0, 20.0}, {20.0, 22.75}, {10.0, 18.15}, {20.0, 18.0875}, {10.0, 15.4474}}) {
    series.add(sample);
    CHECK(series.predict() == doctest::Approx(prediction));
  }
}

TEST_CASE("the cost of a byte is kept by worker count, and a pause that copied nothing gives no sample") {
  PausePredictor predictor;
  predictor.add({.workers = 1, .edenBytes = 4000, .copiedFromEden = 1000, .times = {.copyNanos = 3000}});
  predictor.add({.workers = 2, .edenBytes = 4000, .copiedFromEden = 1000, .times = {.copyNanos = 2000}});
  predictor.add({.workers = 1, .edenBytes = 4000, .times = {.copyNanos = 500}});
  CHECK(predictor.nanosPerByte(1) == doctest::Approx(6));
  CHECK(predictor.nanosPerByte(2) == doctest::Approx(4));
}

TEST_CASE("cards, roots and nmethods each take their time from the goal, by worker count") {
  const auto edenWith = [](PhaseTimes times, size_t workers) {
    PausePredictor predictor;
    times.copyNanos = 1000;
    const int64_t nanos = times.cardNanos + times.rootNanos + times.codeNanos + times.copyNanos;
    for (int pause = 0; pause < 5; ++pause) {
      predictor.add(
          {.workers = 1, .edenBytes = 1000, .copiedFromEden = 1000, .times = times, .pauseNanos = nanos});
      predictor.add({.workers = 2,
                     .edenBytes = 1000,
                     .survivorBytes = 1,
                     .copiedFromEden = 1000,
                     .times = {.cards = times.cards, .copyNanos = 1000},
                     .pauseNanos = 1000});
    }
    return predictor.edenBytesWithin(10'000, 0, workers);
  };
  for (const PhaseTimes times : {PhaseTimes{.cards = 100, .cardNanos = 1000}, PhaseTimes{.rootNanos = 5000},
                                 PhaseTimes{.codeNanos = 5000}}) {
    CHECK(edenWith(times, 1) == doctest::Approx(5000));
    CHECK(edenWith(times, 2) == doctest::Approx(10'000));
  }
}

TEST_CASE("eden leaves time to copy its survivors again") {
  PausePredictor predictor;
  for (int pause = 0; pause < 5; ++pause) {
    predictor.add({.edenBytes = 1000,
                   .survivorBytes = 500,
                   .copiedFromEden = 500,
                   .copiedFromSurvivors = 500,
                   .times = {.copyNanos = 1000},
                   .pauseNanos = 1000});
  }
  CHECK(predictor.edenBytesWithin(1000, 0, 1) == doctest::Approx(1000));
  CHECK(predictor.edenBytesWithin(1000, 500, 1) == doctest::Approx(1000));
  CHECK(predictor.edenBytesWithin(1000, 750, 1) == doctest::Approx(500));
}

TEST_CASE("the tenuring threshold follows mortality") {
  constexpr size_t kCohort = 100 * kKB;
  TenuringPolicy policy(1, 3);
  CHECK(policy.threshold() == 3);
  policy.afterYoungPause(censusOf({kCohort}));
  CHECK(policy.threshold() == 1);

  SUBCASE("it rises by one while the oldest cohort dies, up to the maximum, and falls when none does") {
    policy.afterYoungPause(censusOf({kCohort, kCohort / 2}, {0, kCohort / 2}));
    CHECK(policy.threshold() == 2);
    policy.afterYoungPause(censusOf({kCohort, kCohort / 2}));
    CHECK(policy.threshold() == 2);
    policy.afterYoungPause(censusOf({kCohort, kCohort, kCohort / 4}, {0, 0, kCohort / 4}));
    CHECK(policy.threshold() == 3);
    policy.afterYoungPause(censusOf({kCohort, kCohort, kCohort}));
    policy.afterYoungPause(censusOf({kCohort, kCohort, kCohort, 0}));
    CHECK(policy.threshold() == 1);
  }
  SUBCASE("a tenth is too few deaths") {
    policy.afterYoungPause(censusOf({0, kCohort / 10 * 9}));
    CHECK(policy.threshold() == 1);
  }
  SUBCASE("32 KB is too small a cohort") {
    policy.afterYoungPause(censusOf({32 * kKB, kCohort}));
    policy.afterYoungPause(censusOf({0, 0}));
    CHECK(policy.threshold() == 1);
  }
  SUBCASE("promotion is not death") {
    policy.afterYoungPause(censusOf({2 * kCohort, kCohort}, {kCohort, kCohort}));
    CHECK(policy.mortality(censusOf({0, kCohort}), 1) == 0);
    CHECK(policy.mortality(censusOf({0, kCohort / 4}), 1) == doctest::Approx(0.75));
    policy.afterFullCollection();
    CHECK(policy.mortality(censusOf({0, 0}), 1) == 0);
  }
  SUBCASE("it never passes the maximum") {
    TenuringPolicy capped(0, 1);
    capped.afterYoungPause(censusOf({kCohort}));
    CHECK(capped.threshold() == 0);
    TenuringPolicy fixed(1, 1);
    fixed.afterYoungPause(censusOf({kCohort}));
    fixed.afterYoungPause(censusOf({kCohort, 0}));
    CHECK(fixed.threshold() == 1);
  }
}

TEST_CASE("cohorts are logged in the documented format") {
  RecordingSink sink;
  Log log(sink);
  TenuringPolicy policy(1, 15);
  policy.afterYoungPause(censusOf({236000}));
  const Census census = censusOf({200000, 28336}, {0, 28336});
  policy.logCohorts(log, 3, census);
  policy.afterYoungPause(census);
  policy.logThreshold(log, 3);
  CHECK(sink.lines == std::vector<std::string>{
                          "GC(3) - age   0: prev          0 bytes, curr     200000 bytes, mortality 0.00",
                          "GC(3) - age   1: prev     236000 bytes, curr      28336 bytes, mortality 0.88",
                          "GC(3) New tenuring threshold 2 (min 1, max 15)"});
}

TEST_CASE("sizes that contradict each other are refused") {
  Flags flags = ToyWorld::sized(kMB);
  CHECK_THROWS_WITH_AS(HeapLimits{flags}, "Too small maximum heap", std::invalid_argument);
  flags.MaxHeapSize = 8 * kMB;
  flags.InitialHeapSize = 16 * kMB;
  CHECK_THROWS_AS(HeapLimits{flags}, std::invalid_argument);
}

TEST_CASE("the young generation is sized by the time in pauses, within the pause goal") {
  const Occupancy roomy{.free = kGB};
  // A tenth of eden survives, at a nanosecond a byte.
  const auto settle = [&](SizingPolicy& policy, int64_t runNanosPerByte, int pauses = 60) {
    for (int pause = 0; pause < pauses; ++pause) {
      const size_t eden = policy.edenBytes(roomy);
      const auto nanos = static_cast<int64_t>(eden / 10);
      policy.afterYoungPause({.edenBytes = eden,
                              .copiedFromEden = eden / 10,
                              .times = {.copyNanos = nanos},
                              .pauseNanos = nanos},
                             runNanosPerByte * static_cast<int64_t>(eden), roomy);
    }
    return policy.edenBytes(roomy);
  };
  const HeapLimits limits(ToyWorld::sized(kGB));
  SizingPolicy relaxed(limits, 200 * kNanosPerMilli);
  // A short run stays small.
  CHECK(settle(relaxed, 1, 8) <= 4 * kMB);
  CHECK(settle(relaxed, 1) == 128 * kMB);
  CHECK(settle(relaxed, 1000) <= 4 * kMB);

  SizingPolicy hurried(limits, 2 * kNanosPerMilli);
  CHECK(static_cast<double>(settle(hurried, 1)) == doctest::Approx(20e6 / 1.5).epsilon(0.03));

  SizingPolicy fixed(HeapLimits(ToyWorld::sized(kGB, 16 * kMB)), kNanosPerMilli);
  CHECK(settle(fixed, 1) == 16 * kMB);
}

TEST_CASE("full collections that free next to nothing, one after another, are thrashing") {
  SizingPolicy policy(HeapLimits(ToyWorld::sized(100 * kMB)), kNanosPerSecond);
  const Occupancy full{.old = 99 * kMB, .free = kMB};
  for (int collection = 0; collection < 10; ++collection) policy.afterFullCollection(100, 100, full);
  CHECK_FALSE(policy.isThrashing());
  for (int collection = 0; collection < 5; ++collection) policy.afterFullCollection(100, 1, full);
  CHECK(policy.isThrashing());
  policy.afterFullCollection(100, 1, {.old = 50 * kMB, .free = 50 * kMB});
  CHECK_FALSE(policy.isThrashing());
}

TEST_CASE("regions that are given pages ahead of a pause are the next to be claimed, or else are returned") {
  Generations heap(16 * kMB);
  RegionTable& regions = heap.regions;
  const RegionIndex reused = regions.claim(RegionKind::Old);
  regions.claim(RegionKind::Old);
  regions.release(reused);
  CHECK(regions.makeResident(3 * kRegionSize) == std::vector<RegionIndex>{3, 4});
  CHECK(regions.residentBytes() == 4 * kRegionSize);
  CHECK(regions.claim(RegionKind::Old) == reused);
  CHECK(regions.claim(RegionKind::Old) == 3);
  regions.trim(0);
  CHECK(regions.residentBytes() == 3 * kRegionSize);
  CHECK(regions.makeResident(kGB).size() == (16 * kMB / kRegionSize) - 3);
}

TEST_CASE("copied bytes are the live set whatever the buffer size, and reading them changes nothing") {
  constexpr size_t kLength = 1000 - Array::kDataOffset;
  constexpr size_t kArrays = 900;
  for (const size_t bufferSize : {8 * size_t{1}, 1500 * size_t{8}, 32 * kKB, 120 * kKB}) {
    CAPTURE(bufferSize);
    Generations heap(16 * kMB);
    Class bytes{.id = heap.classes.allocate(), .kind = ClassKind::PrimitiveArray};
    heap.classes.bind(bytes);
    ToyHost host;
    for (size_t index = 0; index < 2 * kArrays; ++index) {
      auto* array = reinterpret_cast<Array*>(heap.eden.allocate(1000, 1000).memory.data());
      array->classWord = Object::newClassWord(bytes.id);
      array->length = kLength;
      if (index % 2 == 0) host.strongRoots.add(heap.access.encode(array));
    }

    const EvacuationPlan plan{
        .tenuringThreshold = 1, .survivorBytes = 2 * kRegionSize, .bufferSize = bufferSize};
    WorkerPool pool;
    const CopyAccount account = Evacuation(heap, host, pool, plan).ofYoung([](size_t, size_t) {}).account;
    for (int reading = 0; reading < 2; ++reading) {
      CHECK(account.copied() == kArrays * 1000);
      CHECK(account.promoted() == (kArrays - (2 * (kRegionSize / 1000))) * 1000);
      // The first region of each space was left for a second.
      CHECK(account.waste == 2 * (kRegionSize % 1000));
      CHECK(account.used() == account.copied() + account.waste);
    }
  }
}

}  // namespace
}  // namespace demi
