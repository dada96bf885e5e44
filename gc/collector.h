#pragma once

#include "gc/collection_report.h"
#include "gc/concurrent_collector.h"
#include "gc/pause_log.h"
#include "gc/worker_pool.h"

namespace demi {

// Throws std::invalid_argument if the flags select more than one collector.
bool selectsConcurrentCollector(const Flags& flags);

// Runs each collection from start to end: checks it, logs it, and sizes the heap for the time until the next.
class Collector : Pinned {
 public:
  Collector(Generations& heap, HeapHost& host, const Flags& flags, const HeapLimits& limits, Log& log);

  // With the world stopped: runs `work`, which may call the next group. If the system has no memory for that,
  // it is left half done, the host is told, and no later work is run.
  void inPause(FunctionRef<void()> work);

  // A young pause, and a full collection after it or instead if the old generation needs one. Returns whether
  // there was a full collection.
  bool collectAsNeeded(GcCause cause);
  void collectFully(GcCause cause);
  void remarkIfWanted();
  // Whether an allocation should fail although there may be room for it. Taking that answer starts afresh.
  bool isThrashing() const { return sizing_.isThrashing(); }
  bool takeThrashing();
  // Eden leaves the last free region alone, so that a program can catch an OutOfMemoryError and act on it.
  void openReserve();

  // All that a snapshot has put in the heap is live.
  void noteRestoredHeap();

  // When eden is nearly full: the regions without pages into which the pause is expected to copy, once.
  std::vector<RegionIndex> takeDestinations();

  bool isConcurrent() const { return concurrent_ != nullptr; }
  bool wantsRemark() const { return isConcurrent() && concurrent_->wantsRemark(); }
  // Any running thread may ask, and starts the pause if the answer is yes.
  bool wantsPauseForMetadata();
  bool hasTooMuchMetadata() const;
  int64_t lastFullEnd() const { return lastFullEnd_; }
  PauseLog& pauses() { return pauses_; }
  size_t committedBytes() const;
  HeapSizes sizes() const;
  size_t mostWorkers() const { return mostWorkers_; }
  void forEachThread(OsThreadVisitor visit) const;
  // A thread's share of eden, such that the unused ends of all threads' buffers stay a small part of it.
  size_t bufferSize() const { return bufferSize_; }

 private:
  struct Pause {
    size_t usedBefore;
    int64_t startNanos;
  };

  // False if it ran out of room.
  bool evacuate(GcCause cause);
  EvacuationPlan planEvacuation(size_t edenBytes) const;
  EvacuationOutcome evacuateYoung(const EvacuationPlan& plan);
  // Adds what it does to the young evacuation's figures. Returns the kind of pause that it makes this.
  std::string_view advanceCycle(const Pause& pause, const EvacuationPlan& plan, EvacuationOutcome& outcome,
                                PauseRecord& record);
  Pause begin();
  // Once it is known what is live in the old generation.
  void makeRoomIfShort(bool isLastResort = false);
  void resize();
  void end(const Pause& pause, std::string_view title, const ReferenceCounts& references, PauseRecord record,
           CollectionReport report);
  void verifyCensus(const Census& census, size_t countedBytes) const;
  void noteLiveMetadata();
  Occupancy occupancy() const;

  Generations& heap_;
  HeapHost& host_;
  const Flags& flags_;
  Log& log_;
  PauseLog pauses_;
  TenuringPolicy tenuring_;
  SizingPolicy sizing_;
  const size_t mostWorkers_;
  WorkerPool pool_;
  std::unique_ptr<ConcurrentCollector> concurrent_;
  Racy<size_t> capacity_;
  size_t threadCount_ = 1;
  size_t bufferSize_ = 0;
  size_t survivorBytes_ = 0;  // what the last pause left young
  size_t edenCapacity_ = 0;
  size_t agedLargeBytes_ = 0;  // in large objects that are young, but have survived a pause
  size_t destinationBytes_ = 0;
  size_t metadataLimit_;  // of what could be unloaded; past it, the old generation is due
  std::atomic<size_t> nextMetadataPause_;
  bool isOldDue_ = false;  // for a full collection, or to begin a concurrent cycle
  bool hasFailed_ = false;
  int64_t lastPauseEnd_;
  int64_t lastFullEnd_;
};

}  // namespace demi
