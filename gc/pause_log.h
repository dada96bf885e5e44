#pragma once

#include <string_view>
#include <vector>

#include "core/model/published.h"
#include "gc/evacuation_worker.h"
#include "gc/pause_record.h"

namespace demi {

class Log;

enum class GcCause : uint8_t { AllocationFailure, Explicit, Stress, Requested, ClassGrowth, LastResort };

// Numbers the pauses, and reports each: in -Xlog's lines, in totals and, on request, in a history.
class PauseLog : Pinned {
 public:
  struct Sizes {
    size_t usedBefore;
    size_t usedAfter;
    size_t committed;
  };

  explicit PauseLog(Log& log) : log_(log) {}

  // That of the current pause, or else of the next. These two may be read at any time.
  uint64_t count() const { return count_.get(); }
  int64_t totalNanos() const { return totalNanos_.get(); }

  void keepHistory() { keepsHistory_ = true; }
  const std::vector<PauseRecord>& history() const { return history_; }

  static std::string_view nameOf(GcCause cause);
  static std::string titleOf(std::string_view kind, GcCause cause);
  void reportCopying(const CopyAccount& account, size_t workers, const PauseRecord& record) const;
  void reportScanning(const ScanCounts& scanned) const;
  void reportReferences(const ReferenceCounts& references) const;
  // The last line of a pause.
  void finish(std::string_view title, const Sizes& sizes, PauseRecord record);

 private:
  Log& log_;
  Racy<uint64_t> count_;
  Racy<int64_t> totalNanos_;
  bool keepsHistory_ = false;
  std::vector<PauseRecord> history_;
};

}  // namespace demi
