#pragma once

#include <string_view>

#include "core/model/published.h"
#include "gc/age_census.h"
#include "gc/pause_record.h"
#include "gc/references.h"
#include "gc/sizing_policy.h"

namespace demi {

struct Flags;
class HeapHost;
class Log;

enum class GcCause : uint8_t { AllocationFailure, Explicit, Stress, Requested, ClassGrowth, LastResort };

// Runs each collection from start to end: checks it, logs it, and sizes the heap for the time until the next.
// All but the accessors are called in a pause.
class Collector : Pinned {
 public:
  Collector(Generations& heap, HeapHost& host, const Flags& flags, const HeapLimits& limits, Log& log);

  // A young pause, and a full collection after it or instead if the old generation needs one. Returns whether
  // there was a full collection.
  bool collectAsNeeded(GcCause cause);
  void collectFully(GcCause cause);
  // Whether an allocation should fail although there may be room for it. Taking that answer starts afresh.
  bool isThrashing() const { return sizing_.isThrashing(); }
  bool takeThrashing();
  // Eden leaves the last free region alone, so that a program can catch an OutOfMemoryError and act on it.
  void openReserve();

  uint64_t count() const { return count_.get(); }
  int64_t totalNanos() const { return totalNanos_.get(); }
  size_t committedBytes() const;
  // A thread's share of eden, such that the unused ends of all threads' buffers stay a small part of it.
  size_t bufferSize() const { return bufferSize_; }

  void keepHistory() { keepsHistory_ = true; }
  const std::vector<PauseRecord>& history() const { return history_; }

 private:
  struct Pause {
    std::string_view kind;
    GcCause cause;
    size_t usedBefore;
    int64_t startNanos;
  };

  // False if it ran out of room.
  bool evacuate(GcCause cause);
  Pause begin(std::string_view kind, GcCause cause);
  void end(const Pause& pause, const ReferenceCounts& references, PauseRecord record);
  void verifyCensus(const Census& census, size_t countedBytes) const;
  void openEden();
  Occupancy occupancy() const;

  Generations& heap_;
  HeapHost& host_;
  const Flags& flags_;
  Log& log_;
  TenuringPolicy tenuring_;
  SizingPolicy sizing_;
  Racy<uint64_t> count_;
  Racy<int64_t> totalNanos_;
  Racy<size_t> capacity_;
  size_t threadCount_ = 1;
  size_t bufferSize_ = 0;
  size_t survivorBytes_ = 0;  // what the last pause left young
  size_t classLimit_;
  bool isOldFull_ = false;
  int64_t lastPauseEnd_;
  int64_t lastFullEnd_;
  bool keepsHistory_ = false;
  std::vector<PauseRecord> history_;
};

}  // namespace demi
