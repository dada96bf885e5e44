#include "runtime/natives/management/memory_watch.h"

#include <algorithm>

#include "codecache/code_cache.h"
#include "core/base/if_memory_allows.h"
#include "core/base/log.h"
#include "gc/heap.h"
#include "runtime/loader/class_registry.h"
#include "runtime/os/parker.h"
#include "runtime/parts/vm.h"

namespace demi {
namespace {

// A listener may never return, so beyond this many the oldest are dropped.
constexpr size_t kMostWaitingCollections = 1024;

}  // namespace

bool collects(const CollectionReport& report, size_t pool) {
  return pool == kOldPool ? report.coversOld : isHeapPool(pool) && report.kind != CollectionKind::Remark;
}

PoolSizes MemoryWatch::observe(const HeapSizes& heap) {
  const size_t metadata = vm_.classes().metadata.used();
  PoolSizes sizes{heap.eden, heap.survivors, heap.old, {.used = metadata, .committed = metadata}};
  size_t count = kFirstCodePool;
  vm_.codeCache().forEachHeap([&](const CodeCache::HeapUsage& code) {
    sizes[count++] = {.used = code.used, .committed = code.used};
  });
  for (size_t pool = 0; pool < count; ++pool) {
    SpaceSize& peak = pools_[pool].peak;
    peak = {.used = std::max(peak.used, sizes[pool].used),
            .committed = std::max(peak.committed, sizes[pool].committed)};
    check(pool, ThresholdKind::Usage, sizes[pool]);
  }
  return sizes;
}

// Usage counts once each time that it passes its threshold, but each collection counts that leaves too much.
void MemoryWatch::check(size_t pool, ThresholdKind kind, SpaceSize size) {
  Threshold& threshold = pools_[pool].thresholds[std::to_underlying(kind)];
  ThresholdNews& news = threshold.news;
  const bool isExceeded = threshold.bytes != 0 && size.used >= threshold.bytes;
  if (isExceeded == news.isExceeded && (!isExceeded || kind == ThresholdKind::Usage)) return;
  news = {.pool = pool,
          .kind = kind,
          .excesses = std::min(news.excesses, INT32_MAX - 1) + (isExceeded ? 1 : 0),
          .size = isExceeded ? size : news.size,
          .isExceeded = isExceeded};
  threshold.hasNews = true;
  wakeNotifier();
}

void MemoryWatch::wakeNotifier() {
  if (wakeUp_ != nullptr) wakeUp_->unpark();
}

void MemoryWatch::collectionBegins(const HeapSizes& heap) {
  const Lock lock(mutex_);
  beforeCollection_ = observe(heap);
}

void MemoryWatch::collectionEnded(const CollectionReport& report, const HeapSizes& heap) {
  const Lock lock(mutex_);
  Collection& last = last_[std::to_underlying(report.kind)];
  last = {.report = report,
          .number = last.number + 1,
          .totalNanos = last.totalNanos + report.pauseNanos,
          .endNanos = vm_.log().uptimeNanos(),
          .before = beforeCollection_,
          .after = observe(heap)};
  for (size_t pool = 0; isHeapPool(pool); ++pool) {
    if (!collects(report, pool)) continue;
    pools_[pool].left = last.after[pool];
    check(pool, ThresholdKind::AfterCollection, last.after[pool]);
  }
  if (!isReported_[std::to_underlying(report.kind)]) return;
  if (collectionNews_.size() == kMostWaitingCollections) collectionNews_.pop_front();
  ifMemoryAllows([&] { collectionNews_.push_back(last); });
  wakeNotifier();
}

PoolSizes MemoryWatch::measure() {
  const HeapSizes heap = vm_.heap().sizes();
  const Lock lock(mutex_);
  return observe(heap);
}

SpaceSize MemoryWatch::peakOf(size_t pool) {
  measure();
  const Lock lock(mutex_);
  return pools_[pool].peak;
}

void MemoryWatch::resetPeak(size_t pool) {
  const SpaceSize size = measure()[pool];
  const Lock lock(mutex_);
  pools_[pool].peak = size;
}

SpaceSize MemoryWatch::leftIn(size_t pool) {
  const Lock lock(mutex_);
  return pools_[pool].left;
}

MemoryWatch::Collection MemoryWatch::lastOf(CollectionKind kind) {
  const Lock lock(mutex_);
  return last_[std::to_underlying(kind)];
}

void MemoryWatch::setThreshold(size_t pool, ThresholdKind kind, size_t bytes) {
  const HeapSizes heap = vm_.heap().sizes();
  const Lock lock(mutex_);
  pools_[pool].thresholds[std::to_underlying(kind)].bytes = bytes;
  observe(heap);
  wakeNotifier();
}

void MemoryWatch::reportCollections(CollectionKind kind, bool isWanted) {
  const Lock lock(mutex_);
  isReported_[std::to_underlying(kind)] = isWanted;
}

bool MemoryWatch::claimNotifier() {
  const Lock lock(mutex_);
  return !std::exchange(hasNotifier_, true);
}

void MemoryWatch::setNotifier(Parker* wakeUp) {
  const Lock lock(mutex_);
  wakeUp_ = wakeUp;
  hasNotifier_ = wakeUp != nullptr;
}

std::optional<MemoryWatch::Collection> MemoryWatch::takeCollectionNews() {
  const Lock lock(mutex_);
  if (collectionNews_.empty()) return std::nullopt;
  const Collection oldest = collectionNews_.front();
  collectionNews_.pop_front();
  return oldest;
}

std::optional<MemoryWatch::ThresholdNews> MemoryWatch::takeThresholdNews() {
  const Lock lock(mutex_);
  for (Pool& pool : pools_) {
    for (Threshold& threshold : pool.thresholds) {
      if (!std::exchange(threshold.hasNews, false)) continue;
      const ThresholdNews news = threshold.news;
      threshold.news.excesses = 0;
      return news;
    }
  }
  return std::nullopt;
}

bool MemoryWatch::needsMeasuring() {
  const Lock lock(mutex_);
  return std::any_of(pools_.begin() + kMetadataPool, pools_.end(), [](const Pool& pool) {
    return pool.thresholds[std::to_underlying(ThresholdKind::Usage)].bytes != 0;
  });
}

}  // namespace demi
