#include "gc/collector.h"

#include <algorithm>
#include <optional>

#include "core/base/clock.h"
#include "core/base/flags.h"
#include "core/base/log.h"
#include "gc/full_collection.h"
#include "gc/generations.h"
#include "gc/heap_host.h"
#include "gc/heap_verifier.h"
#include "gc/young_collection.h"

namespace demi {
namespace {

constexpr std::array<std::string_view, 6> kGcCauseNames{
    "Allocation Failure", "System.gc()", "CollectEvery", "Requested", "Metadata GC Threshold", "Last Resort"};

// A buffer is zeroed when it is handed out, and one of this size is still in the cache when it is used.
constexpr size_t kLargestBuffer = 32 * kKB;
constexpr size_t kSmallestBuffer = kKB;
constexpr size_t kBuffersPerThread = 16;

// Only a full collection unloads classes, so one is due when their number has doubled.
constexpr size_t kLeastClassLimit = 8192;

double toMillis(double nanos) { return nanos / kNanosPerMilli; }

int64_t pauseGoalNanos(const Flags& flags) {
  return std::min(flags.MaxGCPauseMillis, INT64_MAX / kNanosPerMilli) * kNanosPerMilli;
}

}  // namespace

Collector::Collector(Generations& heap, HeapHost& host, const Flags& flags, const HeapLimits& limits,
                     Log& log)
    : heap_(heap),
      host_(host),
      flags_(flags),
      log_(log),
      tenuring_(static_cast<uint32_t>(flags.MinTenuringThreshold),
                static_cast<uint32_t>(flags.MaxTenuringThreshold)),
      sizing_(limits, pauseGoalNanos(flags)),
      classLimit_(kLeastClassLimit),
      lastPauseEnd_(monotonicNanos()),
      lastFullEnd_(lastPauseEnd_) {
  openEden();
}

bool Collector::collectAsNeeded(GcCause cause) {
  if (flags_.ClassUnloading && heap_.classes.size() > classLimit_) {
    cause = GcCause::ClassGrowth;
  } else if (!isOldFull_ && heap_.regions.freeBytes() != 0 && evacuate(cause)) {
    return false;
  }
  collectFully(cause);
  return true;
}

bool Collector::evacuate(GcCause cause) {
  const Pause pause = begin("Young", cause);
  std::optional<HeapVerifier> verifier;
  if (flags_.VerifyAfterGC) verifier.emplace(heap_, host_);

  const size_t edenBytes = heap_.regions.youngBytes(RegionKind::Eden);
  const EvacuationPlan plan{.tenuringThreshold = tenuring_.threshold(),
                            .largeThreshold = static_cast<uint32_t>(flags_.MaxTenuringThreshold),
                            .survivorBytes = sizing_.survivorBytes()};
  const YoungOutcome outcome =
      collectYoungGeneration(heap_, host_, plan, verifier || flags_.CollectEvery != 0);
  const CopyAccount& account = outcome.account;
  const PauseSample sample{.workers = outcome.workers,
                           .edenBytes = edenBytes,
                           .survivorBytes = survivorBytes_,
                           .copiedFromEden = account.census.live[0],
                           .copiedFromSurvivors = account.copied() - account.census.live[0],
                           .copyNanos = outcome.copyNanos,
                           .pauseNanos = monotonicNanos() - pause.startNanos};
  if (verifier) verifyCensus(account.census, verifier->verify() - outcome.strandedBytes);

  tenuring_.logCohorts(log_, count(), account.census);
  tenuring_.afterYoungPause(account.census);
  tenuring_.logThreshold(log_, count());
  const PauseRecord record{
      .predictedCopyNanos = sizing_.predictor().copyNanos(edenBytes, survivorBytes_, outcome.workers),
      .copyNanos = static_cast<double>(outcome.copyNanos),
      .copied = account.copied(),
      .promoted = account.promoted(),
      .census = account.census.live};
  log_.info(LogTag::GcCopy,
            "GC({}) copied={} promoted={} waste={} used={} workers={} predicted={:.3f}ms actual={:.3f}ms",
            count(), record.copied, record.promoted, account.waste, account.used(), outcome.workers,
            toMillis(record.predictedCopyNanos), toMillis(record.copyNanos));

  survivorBytes_ = account.copied() - account.promoted();
  sizing_.afterYoungPause(sample, pause.startNanos - lastPauseEnd_, occupancy());
  end(pause, outcome.references, record);
  return outcome.strandedBytes == 0;
}

void Collector::collectFully(GcCause cause) {
  const Pause pause = begin("Full", cause);
  FullCollection collection(heap_, host_,
                            cause == GcCause::LastResort ? SoftReferences::Clear : SoftReferences::Keep);
  const ReferenceCounts references = collection.mark(flags_.ClassUnloading);
  if (flags_.VerifyAfterGC) verifyCensus(collection.census(), HeapVerifier(heap_, host_).countMarkedYoung());
  collection.compact();
  if (flags_.VerifyAfterGC) HeapVerifier(heap_, host_).verify();

  tenuring_.logCohorts(log_, count(), collection.census());
  tenuring_.afterFullCollection();
  survivorBytes_ = 0;
  classLimit_ = std::max(2 * heap_.classes.size(), kLeastClassLimit);
  if (cause == GcCause::Explicit) sizing_.shrinkYoung();
  const int64_t now = monotonicNanos();
  sizing_.afterFullCollection(now - pause.startNanos, pause.startNanos - std::exchange(lastFullEnd_, now),
                              occupancy());
  if (cause == GcCause::Explicit) {
    sizing_.forgiveThrashing();
    heap_.regions.trim(sizing_.capacity(occupancy()));
  }
  end(pause, references, {.isFull = true, .census = collection.census().live});
}

bool Collector::takeThrashing() {
  if (!sizing_.isThrashing()) return false;
  sizing_.forgiveThrashing();
  return true;
}

Collector::Pause Collector::begin(std::string_view kind, GcCause cause) {
  threadCount_ = 0;
  host_.visitThreads([this](Thread& thread) {
    thread.buffer = {};
    ++threadCount_;
  });
  if (flags_.VerifyBeforeGC) {
    HeapVerifier(heap_, host_).verify();
    log_.info(LogTag::GcVerify, "GC({}) Verified before", count());
  }
  return {
      .kind = kind, .cause = cause, .usedBefore = heap_.regions.usedBytes(), .startNanos = monotonicNanos()};
}

void Collector::verifyCensus(const Census& census, size_t countedBytes) const {
  if (census.live.total() != countedBytes) {
    DEMI_UNREACHABLE(
        fmt::format("the census has {} bytes, but {} young bytes are live", census.live.total(), countedBytes)
            .c_str());
  }
  log_.info(LogTag::GcVerify, "GC({}) Verified the census of {} bytes", count(), countedBytes);
}

void Collector::end(const Pause& pause, const ReferenceCounts& references, PauseRecord record) {
  const Occupancy after = occupancy();
  heap_.regions.trim(sizing_.eventualCapacity(after));
  isOldFull_ = sizing_.isOldFull(after);
  openEden();
  lastPauseEnd_ = monotonicNanos();
  record.uptimeNanos = log_.uptimeNanos();
  record.pauseNanos = lastPauseEnd_ - pause.startNanos;
  record.tenuringThreshold = tenuring_.threshold();
  totalNanos_.set(totalNanos_.get() + record.pauseNanos);
  if (keepsHistory_) history_.push_back(record);

  using enum ReferenceStrength;
  log_.info(LogTag::GcRef, "GC({}) Pending references: soft={} weak={} final={} phantom={}", count(),
            references.of(Soft), references.of(Weak), references.of(Final), references.of(Phantom));
  log_.info(LogTag::GcHeap, "GC({}) eden={}K survivors={}K old={}K", count(), heap_.eden.allowance() / kKB,
            after.survivors / kKB, after.old / kKB);
  log_.info(LogTag::Gc, "GC({}) Pause {} ({}) {}M->{}M({}M) {:.3f}ms", count(), pause.kind,
            kGcCauseNames[std::to_underlying(pause.cause)], pause.usedBefore / kMB,
            heap_.regions.usedBytes() / kMB, committedBytes() / kMB,
            toMillis(static_cast<double>(record.pauseNanos)));
  count_.increment();
  if (!references.isEmpty()) host_.referencesBecamePending();
}

void Collector::openReserve() { heap_.eden.reset(kNoRegion, kRegionSize); }

void Collector::openEden() {
  const Occupancy now = occupancy();
  const size_t edenBytes = std::min(sizing_.edenBytes(now), now.free - std::min(now.free, kRegionSize));
  heap_.eden.reset(kNoRegion, edenBytes);
  capacity_.set(sizing_.capacity(now));
  const size_t share = edenBytes / kBuffersPerThread / std::max<size_t>(threadCount_, 1);
  bufferSize_ = std::clamp(alignDown(share, kSmallestBuffer), kSmallestBuffer, kLargestBuffer);
}

Occupancy Collector::occupancy() const {
  const size_t survivors = heap_.regions.youngBytes(RegionKind::Survivor);
  return {.survivors = survivors,
          .old = heap_.regions.claimedBytes() - survivors,
          .free = heap_.regions.freeBytes()};
}

size_t Collector::committedBytes() const { return std::max(capacity_.get(), heap_.regions.residentBytes()); }

}  // namespace demi
