#include "gc/pause_log.h"

#include "core/base/clock.h"
#include "core/base/log.h"

namespace demi {
namespace {

constexpr std::array<std::string_view, 6> kGcCauseNames{
    "Allocation Failure", "System.gc()", "CollectEvery", "Requested", "Metadata GC Threshold", "Last Resort"};

double toMillis(double nanos) { return nanos / kNanosPerMilli; }

}  // namespace

std::string_view PauseLog::nameOf(GcCause cause) { return kGcCauseNames[std::to_underlying(cause)]; }

std::string PauseLog::titleOf(std::string_view kind, GcCause cause) {
  return fmt::format("{} ({})", kind, nameOf(cause));
}

void PauseLog::reportCopying(const CopyAccount& account, size_t workers, const PauseRecord& record) const {
  log_.info(LogTag::GcCopy,
            "GC({}) copied={} promoted={} waste={} used={} workers={} predicted={:.3f}ms actual={:.3f}ms",
            count(), account.copied(), account.promoted(), account.waste, account.used(), workers,
            toMillis(record.predictedCopyNanos), toMillis(record.copyNanos));
}

void PauseLog::reportScanning(const ScanCounts& scanned) const {
  log_.debug(LogTag::GcHeap, "GC({}) Read fields={} roots={} oops={}", count(), scanned.fields, scanned.roots,
             scanned.codeOops);
}

void PauseLog::reportReferences(const ReferenceCounts& references) const {
  using enum ReferenceStrength;
  log_.info(LogTag::GcRef, "GC({}) Pending references: soft={} weak={} final={} phantom={}", count(),
            references.of(Soft), references.of(Weak), references.of(Final), references.of(Phantom));
}

void PauseLog::finish(std::string_view title, const Sizes& sizes, PauseRecord record) {
  log_.info(LogTag::Gc, "GC({}) Pause {} {}M->{}M({}M) {:.3f}ms", count(), title, sizes.usedBefore / kMB,
            sizes.usedAfter / kMB, sizes.committed / kMB, toMillis(static_cast<double>(record.pauseNanos)));
  record.uptimeNanos = log_.uptimeNanos();
  // The history is outside the heap, and a program may run for ever.
  constexpr size_t kMostPausesKept = 50'000;
  if (keepsHistory_ && history_.size() < kMostPausesKept) history_.push_back(record);
  totalNanos_.set(totalNanos_.get() + record.pauseNanos);
  count_.increment();
}

}  // namespace demi
