#include "gc/collector.h"

#include <algorithm>
#include <optional>
#include <stdexcept>

#include "core/base/clock.h"
#include "core/base/flags.h"
#include "core/base/log.h"
#include "core/base/machine.h"
#include "gc/full_collection.h"
#include "gc/generations.h"
#include "gc/heap_host.h"
#include "gc/heap_verifier.h"
#include "gc/object_walk.h"

namespace demi {
namespace {

constexpr std::string_view kMixedPause = "Young (Mixed)";
constexpr std::string_view kRemarkPause = "Remark";

// A buffer is zeroed when it is handed out, and one of this size is still in the cache when it is used.
constexpr size_t kLargestBuffer = 32 * kKB;
constexpr size_t kSmallestBuffer = kKB;
constexpr size_t kBuffersPerThread = 16;

// Loading classes allocates little in the heap and a young pause unloads none, so the old generation is also
// due when the metadata that could be unloaded has doubled since it was last marked. Marking takes time in
// proportion to the heap, so metadata may always grow by a part of that, and by a fixed amount.
constexpr size_t kLeastMetadataGrowth = 4 * kMB;
constexpr size_t kOldBytesPerMetadataByte = 8;
// A concurrent cycle takes several pauses, which are not worth having at every class.
constexpr size_t kMetadataPerPause = 128 * kKB;

// HotSpot takes one more than a header can count, so command lines have it.
uint32_t highestThreshold(const Flags& flags) {
  return std::min(static_cast<uint32_t>(flags.MaxTenuringThreshold), Object::kMaxAge);
}

// Copying is bound by memory, so more workers than this gain little unless they are asked for.
constexpr size_t kMostDefaultWorkers = 8;
constexpr size_t kBytesPerWorker = 512 * kKB;

// Room is short when less is free than this part of what is taken.
constexpr size_t kShortOfRoomShare = 4;

size_t mostWorkersFor(const Flags& flags) {
  if (flags.ParallelGCThreads != 0) return static_cast<size_t>(flags.ParallelGCThreads);
  return flags.UseSerialGC ? 1 : std::min(usableProcessors(flags), kMostDefaultWorkers);
}

// Days at most, so that adding it to a time cannot overflow.
int64_t pauseGoalNanos(const Flags& flags) {
  return std::min<int64_t>(flags.MaxGCPauseMillis, INT32_MAX) * kNanosPerMilli;
}

}  // namespace

bool selectsConcurrentCollector(const Flags& flags) {
  const bool isConcurrent = flags.UseConcurrentGC || flags.UseG1GC;
  if (isConcurrent ? flags.UseSerialGC || flags.UseParallelGC : flags.UseSerialGC && flags.UseParallelGC) {
    throw std::invalid_argument("Multiple garbage collectors selected");
  }
  return isConcurrent;
}

Collector::Collector(Generations& heap, HeapHost& host, const Flags& flags, const HeapLimits& limits,
                     Log& log)
    : heap_(heap),
      host_(host),
      flags_(flags),
      log_(log),
      pauses_(log),
      tenuring_(static_cast<uint32_t>(flags.MinTenuringThreshold), highestThreshold(flags)),
      sizing_(limits, pauseGoalNanos(flags)),
      mostWorkers_(mostWorkersFor(flags)),
      metadataLimit_(kLeastMetadataGrowth),
      nextMetadataPause_(kLeastMetadataGrowth),
      lastPauseEnd_(monotonicNanos()),
      lastFullEnd_(lastPauseEnd_) {
  resize();
  if (!selectsConcurrentCollector(flags)) return;
  concurrent_ = makeConcurrentCollector(
      {.heap = heap, .host = host, .pool = pool_, .flags = flags, .limits = limits, .log = log});
}

void Collector::inPause(FunctionRef<void()> work) {
  if (hasFailed_) return;
  if (isConcurrent()) concurrent_->suspend();
  try {
    work();
  } catch (const std::bad_alloc&) {
    hasFailed_ = true;
    heap_.eden.reset(kNoRegion, 0);
    host_.collectionFailed();
    return;
  }
  if (isConcurrent()) concurrent_->resume();
}

bool Collector::collectAsNeeded(GcCause cause) {
  remarkIfWanted();
  if (!isConcurrent() && hasTooMuchMetadata()) {
    cause = GcCause::ClassGrowth;
  } else if ((isConcurrent() || !isOldDue_) && heap_.regions.freeBytes() != 0 && evacuate(cause)) {
    return false;
  }
  collectFully(cause);
  return true;
}

bool Collector::evacuate(GcCause cause) {
  const Pause pause = begin();
  const size_t edenBytes = heap_.regions.youngBytes(RegionKind::Eden);
  const EvacuationPlan plan = planEvacuation(edenBytes);
  EvacuationOutcome outcome = evacuateYoung(plan);
  const CopyAccount& account = outcome.account;
  const PauseSample sample{.workers = outcome.workers,
                           .edenBytes = edenBytes,
                           .survivorBytes = survivorBytes_,
                           .copiedFromEden = account.census.live[0],
                           .copiedFromSurvivors = account.copied() - account.census.live[0],
                           .times = outcome.times,
                           .pauseNanos = monotonicNanos() - pause.startNanos};
  PauseRecord record{
      .predictedCopyNanos = sizing_.predictor().copyNanos(edenBytes, survivorBytes_, outcome.workers),
      .copyNanos = static_cast<double>(outcome.times.copyNanos),
      .promoted = account.promoted(),
      .census = account.census.live};
  survivorBytes_ = account.copied() - account.promoted();
  const bool hadRoom = account.stranded == 0;
  const std::string_view kind =
      isConcurrent() && hadRoom ? advanceCycle(pause, plan, outcome, record) : "Young";
  record.copied = account.copied();

  tenuring_.logCohorts(log_, pauses_.count(), account.census);
  tenuring_.afterYoungPause(account.census);
  tenuring_.logThreshold(log_, pauses_.count());
  pauses_.reportCopying(account, outcome.workers, record);
  pauses_.reportScanning(outcome.scanned);
  sizing_.shareGoal(isConcurrent() ? concurrent_->shareOfGoal() : 0);
  sizing_.afterYoungPause(sample, pause.startNanos - lastPauseEnd_, occupancy());
  resize();
  const double expectedBytes = sizing_.predictor().copiedBytes(heap_.eden.allowance(), survivorBytes_);
  destinationBytes_ = std::min(static_cast<size_t>(expectedBytes), account.copied());
  end(pause, PauseLog::titleOf(kind, cause), outcome.references, record,
      {.cause = PauseLog::nameOf(cause), .coversOld = kind == kMixedPause, .workers = outcome.workers});
  return hadRoom;
}

EvacuationPlan Collector::planEvacuation(size_t edenBytes) const {
  const PausePredictor& predictor = sizing_.predictor();
  const auto expectedBytes = static_cast<size_t>(predictor.copiedBytes(edenBytes, survivorBytes_) +
                                                 (predictor.dirtyCards(edenBytes) * CardTable::kCardSize));
  EvacuationPlan plan{.tenuringThreshold = tenuring_.threshold(),
                      .largeThreshold = highestThreshold(flags_),
                      .survivorBytes = sizing_.survivorBytes(),
                      .workers = std::min(2 + (expectedBytes / kBytesPerWorker), mostWorkers_),
                      .mostQueued = mostQueuedFor(heap_) / mostWorkers_,
                      .poisons = flags_.VerifyAfterGC || flags_.CollectEvery != 0};
  if (isConcurrent() && isOldDue_) plan.tenuringThreshold = plan.largeThreshold = 0;
  // Under stress, the workers that were asked for all take part.
  if (flags_.CollectEvery != 0 && flags_.ParallelGCThreads != 0) {
    plan.workers = mostWorkers_;
    plan.soloBytes = 0;
  }
  return plan;
}

EvacuationOutcome Collector::evacuateYoung(const EvacuationPlan& plan) {
  std::optional<HeapVerifier> verifier;
  if (flags_.VerifyAfterGC) verifier.emplace(heap_, host_);
  EvacuationOutcome outcome = Evacuation(heap_, host_, pool_, plan).ofYoung([this](size_t begin, size_t end) {
    if (isConcurrent()) concurrent_->prepareToWalk(begin, end);
  });
  if (verifier) verifyCensus(outcome.account.census, verifier->verify() - outcome.account.stranded);
  return outcome;
}

std::string_view Collector::advanceCycle(const Pause& pause, const EvacuationPlan& plan,
                                         EvacuationOutcome& outcome, PauseRecord& record) {
  if (isOldDue_) {
    concurrent_->begin(occupancy());
    return "Young (Concurrent Start)";
  }
  const auto rounds = concurrent_->afterYoung(outcome, plan, pause.startNanos + pauseGoalNanos(flags_));
  if (rounds.regions == 0) return "Young";
  if (flags_.VerifyAfterGC) HeapVerifier(heap_, host_).verify();
  outcome.account.merge(rounds.account);
  outcome.references.merge(rounds.references);
  outcome.scanned.merge(rounds.scanned);
  log_.info(LogTag::GcHeap, "GC({}) Emptied {} old regions in {} rounds", pauses_.count(), rounds.regions,
            rounds.count);
  record.predictedCopyNanos += rounds.predictedCopyNanos;
  record.copyNanos += static_cast<double>(rounds.copyNanos);
  return kMixedPause;
}

void Collector::remarkIfWanted() {
  if (!wantsRemark()) return;
  const Pause pause = begin();
  const ConcurrentCollector::Marking marking = concurrent_->remark();
  if (flags_.VerifyAfterGC) HeapVerifier(heap_, host_).verify();
  noteLiveMetadata();
  makeRoomIfShort();
  sizing_.setOldLimit(marking.liveBytes);
  end(pause, kRemarkPause, marking.references, {}, {.kind = CollectionKind::Remark, .cause = kRemarkPause});
}

void Collector::collectFully(GcCause cause) {
  const Pause pause = begin();
  if (isConcurrent()) concurrent_->abandon();
  FullCollection collection(heap_, host_,
                            cause == GcCause::LastResort ? SoftReferences::Clear : SoftReferences::Keep);
  const ReferenceCounts references = collection.mark(flags_.ClassUnloading);
  if (flags_.VerifyAfterGC) verifyCensus(collection.census(), HeapVerifier(heap_, host_).countMarkedYoung());
  collection.compact();
  if (flags_.VerifyAfterGC) HeapVerifier(heap_, host_).verify();

  tenuring_.logCohorts(log_, pauses_.count(), collection.census());
  tenuring_.afterFullCollection();
  survivorBytes_ = destinationBytes_ = 0;
  noteLiveMetadata();
  makeRoomIfShort(cause == GcCause::LastResort);
  if (cause == GcCause::Explicit) sizing_.shrinkYoung();
  const int64_t now = monotonicNanos();
  sizing_.afterFullCollection(now - pause.startNanos, pause.startNanos - std::exchange(lastFullEnd_, now),
                              occupancy());
  if (cause == GcCause::Explicit) {
    sizing_.forgiveThrashing();
    heap_.regions.trim(sizing_.capacity(occupancy()));
  }
  resize();
  heap_.memory.uncommitFrom(RegionTable::offsetOf(heap_.regions.limit()));
  end(pause, PauseLog::titleOf("Full", cause), references,
      {.isFull = true, .census = collection.census().live},
      {.kind = CollectionKind::Full, .cause = PauseLog::nameOf(cause)});
}

void Collector::makeRoomIfShort(bool isLastResort) {
  RegionTable& regions = heap_.regions;
  if (isLastResort || regions.freeBytes() < regions.claimedBytes() / kShortOfRoomShare)
    regions.returnUnusedEnds(heap_.old.current());
}

bool Collector::takeThrashing() {
  if (!sizing_.isThrashing()) return false;
  sizing_.forgiveThrashing();
  return true;
}

Collector::Pause Collector::begin() {
  threadCount_ = 0;
  host_.visitThreads([this](Thread& thread) {
    thread.dropBuffer();
    ++threadCount_;
  });
  if (flags_.VerifyBeforeGC) {
    HeapVerifier(heap_, host_).verify();
    log_.info(LogTag::GcVerify, "GC({}) Verified before", pauses_.count());
  }
  host_.collectionBegins(sizes());
  return {.usedBefore = heap_.regions.usedBytes(), .startNanos = monotonicNanos()};
}

void Collector::verifyCensus(const Census& census, size_t countedBytes) const {
  if (census.live.total() != countedBytes) {
    DEMI_UNREACHABLE(
        fmt::format("the census has {} bytes, but {} young bytes are live", census.live.total(), countedBytes)
            .c_str());
  }
  log_.info(LogTag::GcVerify, "GC({}) Verified the census of {} bytes", pauses_.count(), countedBytes);
}

// With eden empty: sizes the heap for the time until the next collection.
void Collector::resize() {
  const Occupancy now = occupancy();
  heap_.regions.trim(sizing_.eventualCapacity(now));
  capacity_.set(sizing_.capacity(now));
  isOldDue_ = sizing_.isOldFull(now);
  if (isConcurrent()) isOldDue_ = concurrent_->wantsToBegin(now, isOldDue_ || hasTooMuchMetadata());

  const size_t edenBytes = std::min(sizing_.edenBytes(now), now.free - std::min(now.free, kRegionSize));
  heap_.eden.reset(kNoRegion, edenBytes);
  edenCapacity_ = edenBytes;
  agedLargeBytes_ = heap_.regions.usedBytes(RegionKind::YoungLarge);
  const size_t share = edenBytes / kBuffersPerThread / std::max<size_t>(threadCount_, 1);
  bufferSize_ = std::clamp(alignDown(share, kSmallestBuffer), kSmallestBuffer, kLargestBuffer);
  lastPauseEnd_ = monotonicNanos();
}

void Collector::end(const Pause& pause, std::string_view title, const ReferenceCounts& references,
                    PauseRecord record, CollectionReport report) {
  report.pauseNanos = record.pauseNanos = monotonicNanos() - pause.startNanos;
  record.tenuringThreshold = tenuring_.threshold();
  pauses_.reportReferences(references);
  const Occupancy now = occupancy();
  log_.info(LogTag::GcHeap, "GC({}) eden={}K survivors={}K old={}K", pauses_.count(),
            heap_.eden.allowance() / kKB, now.survivors / kKB, now.old / kKB);
  pauses_.finish(
      title,
      {.usedBefore = pause.usedBefore, .usedAfter = heap_.regions.usedBytes(), .committed = committedBytes()},
      record);
  host_.collectionEnded(report, sizes());
  if (!references.isEmpty()) host_.referencesBecamePending();
}

std::vector<RegionIndex> Collector::takeDestinations() {
  return heap_.regions.makeResident(std::exchange(destinationBytes_, 0));
}

void Collector::noteRestoredHeap() {
  sizing_.setOldLimit(occupancy().old);
  noteLiveMetadata();
  resize();
}

void Collector::openReserve() { heap_.eden.reset(kNoRegion, kRegionSize); }

void Collector::noteLiveMetadata() {
  const size_t live = host_.unloadableMetadataBytes();
  metadataLimit_ = live + std::max({live, kLeastMetadataGrowth, occupancy().old / kOldBytesPerMetadataByte});
  nextMetadataPause_ = metadataLimit_;
}

bool Collector::wantsPauseForMetadata() {
  const size_t bytes = host_.unloadableMetadataBytes();
  if (!flags_.ClassUnloading || bytes <= nextMetadataPause_) return false;
  nextMetadataPause_ = bytes + kMetadataPerPause;
  return true;
}

bool Collector::hasTooMuchMetadata() const {
  return flags_.ClassUnloading && host_.unloadableMetadataBytes() > metadataLimit_;
}

Occupancy Collector::occupancy() const {
  const RegionTable& regions = heap_.regions;
  const size_t survivors = regions.youngBytes(RegionKind::Survivor);
  return {.survivors = survivors,
          .old = regions.claimedBytes() - survivors - regions.youngBytes(RegionKind::Eden),
          .free = regions.freeBytes()};
}

size_t Collector::committedBytes() const { return std::max(capacity_.get(), heap_.regions.residentBytes()); }

// Committed regions that are free belong to no space. Eden gets as many as it may fill, and the old
// generation the rest.
HeapSizes Collector::sizes() const {
  const RegionTable& regions = heap_.regions;
  const size_t eden =
      regions.usedBytes(RegionKind::Eden) + regions.usedBytes(RegionKind::YoungLarge) - agedLargeBytes_;
  const size_t survivors = regions.usedBytes(RegionKind::Survivor);
  const size_t old = regions.usedBytes() - eden - survivors;
  size_t spare = committedBytes() - std::min(committedBytes(), regions.usedBytes());
  const auto withRoom = [&](size_t used, size_t wanted) {
    const size_t room = std::min(spare, wanted - std::min(wanted, used));
    spare -= room;
    return SpaceSize{.used = used, .committed = used + room};
  };
  return {.eden = withRoom(eden, edenCapacity_),
          .survivors = withRoom(survivors, alignUp(survivors, kRegionSize)),
          .old = withRoom(old, SIZE_MAX)};
}

void Collector::forEachThread(OsThreadVisitor visit) const {
  pool_.forEachThread(visit);
  if (isConcurrent()) visit(concurrent_->thread());
}

}  // namespace demi
