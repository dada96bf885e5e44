#pragma once

#include <atomic>
#include <unordered_map>
#include <vector>

#include "core/base/mutex.h"
#include "gc/concurrent/card_set.h"
#include "gc/concurrent/heap_bitmap.h"
#include "gc/postponed_runs.h"
#include "gc/references.h"
#include "gc/region_table.h"

namespace demi {

class HeapHost;

// Marks, while Java runs, what was reachable when it was made. That is in a pause that has left every object
// old, so the snapshot is a set of whole regions in which nothing moves, and all that is outside it is live.
class SnapshotMarker final : SnapshotLog, ReferenceTracer, Pinned {
 public:
  // Turns the barrier on, until finish() or the destructor.
  SnapshotMarker(Generations& heap, HeapHost& host, bool unloadsClasses);
  ~SnapshotMarker();

  // On the marking thread: a short stretch of work. False if there is none left just now.
  bool markSome();
  // From 0 to 1. It hedges between `expectedBytes` being live, and all of the snapshot.
  double progress(size_t expectedBytes) const;
  // Whether there was no memory to log a reference. The marking must then never be finished.
  bool hasLostLog() const { return hasLostLog_; }
  // In a pause: ends the marking, and settles references, weak roots, nmethods and classes.
  ReferenceCounts finish();

  // The rest is for after finish(). A large object is counted in its first region.
  bool covers(RegionIndex index) const { return index < isCovered_.size() && isCovered_[index] != 0; }
  size_t liveBytesIn(RegionIndex index) const { return liveBytes_[index]; }
  // False for a card of the snapshot whose live objects referred only to their own region at finish().
  bool mayLeadElsewhere(size_t offset) const {
    return !covers(RegionTable::indexAt(offset)) || leadingElsewhere_.has(offset) || loggedCards_.has(offset);
  }
  // For a region that is about to be freed.
  void forget(RegionIndex index);
  // Makes gaps of the dead objects that overlap [begin, end), which starts at a card and lies in one region.
  void scrub(size_t begin, size_t end, bool poisons) const;

 private:
  void logCard(size_t offset) override;
  void logReference(Ref ref) override;

  bool isLive(Ref ref) const override { return !covers(RegionTable::indexOf(ref)) || marks_.has(ref); }
  void trace(Ref* field) override { keep(*field); }
  void finishTracing() override;

  void keep(Ref ref) {
    if (!isLive(ref)) stack_.push_back(ref);
  }
  void keep(ClassGroup& group);
  void keepRoots();
  void scan(std::span<Ref> fields);
  void mark(Ref ref);
  void markSpecial(Object* object, const Class& type);
  bool findMoreWork();
  void keepWhatRunningCodeHeld();
  void unloadDead();

  Generations& heap_;
  HeapHost& host_;
  std::vector<uint8_t> isCovered_;  // by region
  std::vector<size_t> liveBytes_;   // by region
  size_t snapshotBytes_;
  size_t markedBytes_ = 0;
  HeapBitmap marks_;  // every word of a small object, and the first of a large one
  CardSet leadingElsewhere_;
  // The roots, when the marking began, of the groups that have not been found live yet.
  std::unordered_map<ClassGroup*, std::vector<Ref>> unmarkedGroups_;
  const uint32_t codeEpoch_;
  bool isTracingFromCode_ = false;
  std::vector<Ref> stack_;
  const size_t mostQueued_;
  PostponedRuns postponed_;  // also what is left of long arrays, since a stretch of work must be short
  DiscoveredReferences references_;

  // Java's threads write these. The first two keep a card or an object from being logged twice.
  CardSet loggedCards_;
  HeapBitmap isLogged_;
  Mutex logMutex_;
  std::vector<Ref> logged_;
  std::atomic<bool> hasLostLog_ = false;
};

}  // namespace demi
