#include "gc/sizing_policy.h"

#include <algorithm>
#include <stdexcept>

#include "core/base/flags.h"
#include "core/base/machine.h"
#include "gc/heap_memory.h"

namespace demi {
namespace {

constexpr size_t kSmallestHeap = 2 * kMB;
constexpr size_t kLargestHeap = 32 * kGB;
constexpr size_t kSmallestYoung = 2 * kRegionSize;
constexpr size_t kInitialYoung = 4 * kMB;
// The young generation outgrows this only along with the old one.
constexpr size_t kAmpleYoung = 128 * kMB;
// It grows to no more than this part of all that has been allocated.
constexpr size_t kAllocatedDivisor = 8;
constexpr size_t kLeastOldGrowth = 16 * kMB;

// Time in young pauses over time between them.
constexpr double kGrowOverhead = 0.03;
constexpr double kShrinkOverhead = 0.003;
constexpr double kShrinkFactor = 0.9;

constexpr uint32_t kMostFutileCollections = 5;

// The default sizes follow HotSpot's rules, since that is what containers' limits are chosen for.
constexpr size_t kModestHeap = 96 * kMB * 13 / 10;
constexpr size_t kDefaultSizeAlignment = 2 * kMB;

size_t shareOfMemory(const Flags& flags, double percentage) {
  if (percentage == 0) return 0;
  const auto memory = static_cast<double>(flags.MaxRAM != 0 ? flags.MaxRAM : usableMemory(flags));
  return static_cast<size_t>(std::min(memory * percentage / 100, static_cast<double>(kLargestHeap)));
}

size_t defaultMaxHeap(const Flags& flags) {
  size_t bytes = shareOfMemory(flags, flags.MinRAMPercentage);
  if (bytes >= kModestHeap) bytes = std::max(shareOfMemory(flags, flags.MaxRAMPercentage), kModestHeap);
  // Under RLIMIT_AS a heap takes half as much address space again, and threads and buffers need their share.
  bytes = std::min({bytes, spareAddressSpace() / 3, spareWritableSpace() / 2});
  if (flags.ErgoHeapSizeLimit != 0) bytes = std::min(bytes, flags.ErgoHeapSizeLimit);
  bytes = std::max({bytes, flags.InitialHeapSize, flags.MinHeapSize, 2 * flags.NewSize, kSmallestHeap});
  return alignUp(std::min(bytes, kLargestHeap), kDefaultSizeAlignment);
}

size_t initialHeap(const Flags& flags, size_t maxBytes) {
  const size_t bytes =
      flags.InitialHeapSize != 0 ? flags.InitialHeapSize : shareOfMemory(flags, flags.InitialRAMPercentage);
  return std::min(std::max(bytes, flags.MinHeapSize), maxBytes);
}

}  // namespace

HeapLimits::HeapLimits(const Flags& flags)
    : maxBytes(flags.MaxHeapSize != 0 ? flags.MaxHeapSize : defaultMaxHeap(flags)),
      initialBytes(alignUp(initialHeap(flags, maxBytes), kRegionSize)),
      minYoungBytes(std::max(alignUp(flags.NewSize, kRegionSize), kSmallestYoung)),
      maxYoungBytes(flags.MaxNewSize == 0 ? 0
                                          : std::max(alignUp(flags.MaxNewSize, kRegionSize), minYoungBytes)),
      futileTimePercent(flags.GCTimeLimit),
      futileFreePercent(flags.UseGCOverheadLimit ? static_cast<size_t>(flags.GCHeapFreeLimit) : 0) {
  if (maxBytes < kSmallestHeap) throw std::invalid_argument("Too small maximum heap");
  if (flags.InitialHeapSize > maxBytes) {
    throw std::invalid_argument("Initial heap size set to a larger value than the maximum heap size");
  }
  maxBytes = alignUp(maxBytes, kRegionSize);
}

SizingPolicy::SizingPolicy(const HeapLimits& limits, int64_t pauseGoalNanos)
    : limits_(limits), pauseGoalNanos_(static_cast<double>(pauseGoalNanos)) {
  shrinkYoung();
  setOldLimit(0);
}

void SizingPolicy::shrinkYoung() {
  setYoungBytes(static_cast<double>(std::max(kInitialYoung, limits_.initialBytes / 3)), limits_.initialBytes);
}

void SizingPolicy::setYoungBytes(double bytes, size_t oldBytes) {
  const size_t chosenMost =
      std::min(std::max({kAmpleYoung, oldBytes, limits_.initialBytes / 3}), limits_.maxBytes / 3);
  const size_t most = limits_.maxYoungBytes != 0 ? limits_.maxYoungBytes : chosenMost;
  const auto wanted = static_cast<size_t>(std::min(bytes, static_cast<double>(most)));
  youngBytes_ = std::max(alignDown(wanted, kRegionSize), limits_.minYoungBytes);
}

void SizingPolicy::setOldLimit(size_t liveBytes) {
  liveBytes = std::min(liveBytes, limits_.maxBytes);
  const size_t growth = std::max({liveBytes * 3 / 2, kLeastOldGrowth, youngBytes_});
  // A quarter of the remaining room is kept for the young generation to work in.
  const size_t most = liveBytes + ((limits_.maxBytes - liveBytes) / 4 * 3);
  oldLimit_ = std::min(std::max(liveBytes + growth, limits_.initialBytes / 3 * 2), most);
}

void SizingPolicy::afterYoungPause(const PauseSample& sample, int64_t runNanos, const Occupancy& occupancy) {
  predictor_.add(sample);
  pauseNanos_.add(static_cast<double>(sample.pauseNanos));
  runNanos_.add(static_cast<double>(runNanos));
  allocatedBytes_ += sample.edenBytes;

  auto bytes = static_cast<double>(youngBytes_);
  if (pauseNanos_.mean() > kGrowOverhead * runNanos_.mean()) {
    const size_t earned = std::max(allocatedBytes_ / kAllocatedDivisor, kInitialYoung);
    bytes = static_cast<double>(std::clamp(earned, youngBytes_, 2 * youngBytes_));
    pauseNanos_ = runNanos_ = {};
  } else if (pauseNanos_.mean() < kShrinkOverhead * runNanos_.mean() && youngBytes_ > kInitialYoung) {
    bytes *= kShrinkFactor;
  }
  const double goal = pauseGoalNanos_ * (1 - cycleShare_);
  const double withinGoal = predictor_.edenBytesWithin(goal, occupancy.survivors, sample.workers);
  setYoungBytes(std::min(bytes, withinGoal + static_cast<double>(occupancy.survivors)), occupancy.old);
}

void SizingPolicy::afterFullCollection(int64_t pauseNanos, int64_t runNanos, const Occupancy& occupancy) {
  setOldLimit(occupancy.old);
  const bool isFutile = 100 * occupancy.free < limits_.futileFreePercent * limits_.maxBytes &&
                        100 * pauseNanos > limits_.futileTimePercent * (pauseNanos + runNanos);
  futileCollections_ = isFutile ? futileCollections_ + 1 : 0;
}

bool SizingPolicy::isThrashing() const { return futileCollections_ >= kMostFutileCollections; }

size_t SizingPolicy::edenBytes(const Occupancy& occupancy) const {
  // There should be room to copy the whole young generation.
  const size_t affordable = (occupancy.free - std::min(occupancy.free, occupancy.survivors)) / 2;
  const size_t wanted = youngBytes_ - std::min(youngBytes_ / 2, occupancy.survivors);
  return std::max(alignDown(std::min(wanted, affordable), kRegionSize), kRegionSize);
}

size_t SizingPolicy::survivorBytes() const { return alignUp(youngBytes_ / 3, kRegionSize); }

size_t SizingPolicy::capacity(const Occupancy& occupancy) const {
  return std::clamp(occupancy.old + occupancy.survivors + edenBytes(occupancy), limits_.initialBytes,
                    limits_.maxBytes);
}

size_t SizingPolicy::eventualCapacity(const Occupancy& occupancy) const {
  return std::clamp(std::max(occupancy.old, oldLimit_) + youngBytes_ + survivorBytes(), limits_.initialBytes,
                    limits_.maxBytes);
}

}  // namespace demi
