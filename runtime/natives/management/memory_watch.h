#pragma once

#include <array>
#include <list>
#include <optional>

#include "core/base/mutex.h"
#include "gc/collection_report.h"

namespace demi {

class Parker;
class Vm;

// A *pool* is a part of the VM's memory that the beans report. They are numbered in this order, and the last
// are the code cache's one or three heaps.
inline constexpr size_t kEdenPool = 0;
inline constexpr size_t kSurvivorPool = 1;
inline constexpr size_t kOldPool = 2;
inline constexpr size_t kMetadataPool = 3;
inline constexpr size_t kFirstCodePool = 4;
inline constexpr size_t kMostPools = 7;
using PoolSizes = std::array<SpaceSize, kMostPools>;

constexpr bool isHeapPool(size_t pool) { return pool <= kOldPool; }
// Whether such a collection frees memory in the pool.
bool collects(const CollectionReport& report, size_t pool);

// Follows the pools through each collection: their peaks, what was left in them, and whether they have passed
// a threshold. It does so from the start, in constant time, so the figures are true whenever Java first asks.
//
// What Java wants to be told of is *news*, which waits here for the *notifier*, a thread that exists only
// from then on. Any running thread may use this.
class MemoryWatch : Pinned {
 public:
  struct Collection {
    CollectionReport report;
    int64_t number = 0;      // among those of its kind, from 1
    int64_t totalNanos = 0;  // of those so far
    int64_t endNanos = 0;    // since the VM's start
    PoolSizes before;
    PoolSizes after;
  };

  enum class ThresholdKind : uint8_t { Usage, AfterCollection };
  struct ThresholdNews {
    size_t pool = 0;
    ThresholdKind kind = ThresholdKind::Usage;
    int32_t excesses = 0;  // since the last news
    SpaceSize size;        // at the last of them
    bool isExceeded = false;
  };

  explicit MemoryWatch(Vm& vm) : vm_(vm) {}

  // These two run in a pause.
  void collectionBegins(const HeapSizes& heap);
  void collectionEnded(const CollectionReport& report, const HeapSizes& heap);

  // The present sizes, which count towards the peaks and the thresholds.
  PoolSizes measure();
  SpaceSize peakOf(size_t pool);
  void resetPeak(size_t pool);
  // After the last collection that freed memory in it.
  SpaceSize leftIn(size_t pool);
  // Its number is 0 if there has been none.
  Collection lastOf(CollectionKind kind);

  // Both of these ask for news. A threshold of 0 is none.
  void setThreshold(size_t pool, ThresholdKind kind, size_t bytes);
  void reportCollections(CollectionKind kind, bool isWanted);

  // True if the caller is to start the notifier.
  bool claimNotifier();
  // What wakes the notifier once it runs, or nullptr if it has ended or could not be started.
  void setNotifier(Parker* wakeUp);
  std::optional<Collection> takeCollectionNews();
  std::optional<ThresholdNews> takeThresholdNews();
  // Whether there is a threshold on a pool that grows between collections, which only measure() would notice.
  bool needsMeasuring();

 private:
  struct Threshold {
    size_t bytes = 0;
    bool hasNews = false;
    ThresholdNews news;
  };
  struct Pool {
    SpaceSize peak;
    SpaceSize left;
    std::array<Threshold, 2> thresholds;  // by kind
  };
  static constexpr size_t kCollectionKinds = 3;

  // These need the mutex.
  PoolSizes observe(const HeapSizes& heap);
  void check(size_t pool, ThresholdKind kind, SpaceSize size);
  void wakeNotifier();

  Vm& vm_;
  Mutex mutex_;  // taken after the heap's, and before the code cache's
  std::array<Pool, kMostPools> pools_;
  PoolSizes beforeCollection_;
  std::array<Collection, kCollectionKinds> last_;
  std::array<bool, kCollectionKinds> isReported_{};
  std::list<Collection> collectionNews_;
  bool hasNotifier_ = false;
  Parker* wakeUp_ = nullptr;
};

}  // namespace demi
