// A cycle of the concurrent collector:
//
//   Marking     A young pause promotes everything, and the marking thread traces that snapshot. Java's
//               threads log a card's references before they first store to it (see SnapshotBarrier).
//   Marked      The next thread to need a buffer starts the remark pause, which clears references, unloads
//               classes and code, frees the regions without a live object, and picks the candidates.
//   Rebuilding  The thread makes gaps of dead objects, whose classes and targets may be gone, and remembers
//               each field that refers to a candidate. In the snapshot it reads only the cards that the
//               marker saw lead out of their region, or that were stored to. A young pause makes such gaps
//               itself where it has to scan, and remembers the fields that it finds on dirty cards and in
//               what it promotes. So when the walk ends, no field is missing.
//   Emptying    Each young pause also empties some candidates.
//
// The thread works in short stretches, and never during a pause of the collector, so the two share all state
// but the phase without locks. If the heap fills faster than the thread advances, young pauses do the
// difference, so that emptying begins before room runs out. A full collection abandons the cycle.

#include <algorithm>
#include <atomic>
#include <optional>

#include "codecache/code_cache.h"
#include "core/base/clock.h"
#include "core/base/flags.h"
#include "core/base/log.h"
#include "core/base/machine.h"
#include "core/base/os_thread.h"
#include "gc/concurrent/mixed_pause.h"
#include "gc/concurrent/snapshot_marker.h"
#include "gc/heap_host.h"
#include "gc/object_walk.h"

namespace demi {
namespace {

// The most that may be live in a candidate. Fuller ones cost more than they free, unless room is short.
constexpr size_t kMostLiveBytes = kRegionSize * 65 / 100;
constexpr size_t kMostLiveBytesWhenShort = kRegionSize * 85 / 100;
// Room is short when less than this part of the heap is free.
constexpr size_t kShortOfRoomDivisor = 5;
constexpr size_t kMostMixedPauses = 64;
constexpr size_t kHeapBytesPerBitmapByte = 28;
// Candidates that would free less than this part of what is live are not worth finding the fields into.
constexpr size_t kLeastGarbageDivisor = 50;

// Marking and rebuilding are to keep pace with promotion, from when one part of the cycle's room
// is used up until another is.
struct Pace {
  double from;
  double until;

  double progressDueAt(double used) const { return (used - from) / (until - from); }
};
// A pause helps to keep the first as far as its goal allows, and the second at any cost.
constexpr Pace kWantedPace{.from = 0.1, .until = 0.65};
constexpr Pace kLeastPace{.from = 0.25, .until = 0.8};
// The part of the pause goal that the cycle asks for, and the same while that is not enough.
constexpr double kShareOfGoal = 0.5;
constexpr double kShareOfGoalWhenBehind = 0.7;
// Marking's share of that work.
constexpr double kMarkingShare = 0.8;

class Cycle final : public ConcurrentCollector {
 public:
  explicit Cycle(const CollectorContext& context) : context_(context), heap_(context.heap) {}
  ~Cycle() override {
    const Lock lock(mutex_);
    isEnding_ = true;
    changed_.notifyAll();
  }

  void suspend() override {
    isSuspended_ = true;
    Lock lock(mutex_);
    while (isWorking_) changed_.wait(lock);
  }

  void resume() override {
    const Lock lock(mutex_);
    isSuspended_ = false;
    if (hasWork()) changed_.notifyAll();
  }

  // It has to begin while there is still room for all that is promoted until the first regions are emptied.
  bool wantsToBegin(const Occupancy& occupancy, bool isDue) override {
    if (phase_ != Phase::Idle) return false;
    const double growth = growth_.isEmpty() ? static_cast<double>(occupancy.old) / 2 : growth_.predict();
    const bool isShort = static_cast<double>(occupancy.free) < growth + static_cast<double>(shortOfRoom());
    const bool isWanted =
        isDue || (isShort && occupancy.old > oldAtBegin_) || context_.flags.CollectEvery != 0;
    oldAtBegin_ = std::min(oldAtBegin_, occupancy.old);
    // Without room for the marker's bitmaps, the heap fills up and is collected in full.
    const size_t bitmapBytes = RegionTable::offsetOf(heap_.regions.limit()) / kHeapBytesPerBitmapByte;
    return isWanted && leavesMargin(bitmapBytes, bitmapBytes) &&
           thread_.start<&Cycle::serve>(*this, {.name = "Demi GC marker"});
  }

  void begin(const Occupancy& occupancy) override {
    oldAtBegin_ = occupancy.old;
    room_ = occupancy.free;
    marker_.emplace(heap_, context_.host, context_.flags.ClassUnloading);
    enter(Phase::Marking);
  }

  bool wantsRemark() const override { return phase_ == Phase::Marked && !marker_->hasLostLog(); }

  Marking remark() override {
    Marking marking{.references = marker_->finish()};
    const size_t freeBefore = heap_.regions.freeBytes();
    marking.liveBytes = lastLiveBytes_ = freeDeadRegions();
    // Otherwise a cycle that began in a full heap would hurry only once the heap was as full again.
    room_ += heap_.regions.freeBytes() - freeBefore;
    candidates_.emplace(heap_, chooseCandidates(marking.liveBytes));
    context_.log.info(LogTag::GcHeap, "Marked {}K, and chose {} regions to empty", marking.liveBytes / kKB,
                      candidates_->size());
    regionsPerPause_ = 1 + (candidates_->size() / kMostMixedPauses);
    if (CodeCache* code = context_.host.codeCache()) {
      code->listHoldersOf([this](Ref oop) {
        return heap_.regions.holdsYoung(oop) || heap_.regions.interestIn(oop) == Interest::Watched;
      });
    }
    planRebuilding();
    enter(Phase::Rebuilding);
    return marking;
  }

  void prepareToWalk(size_t begin, size_t end) override {
    if (phase_ == Phase::Rebuilding) marker_->scrub(begin, end, false);
  }

  double shareOfGoal() const override {
    if (phase_ == Phase::Emptying) return kShareOfGoal;
    return hasWork() ? shareForCatchingUp_ : 0;
  }

  MixedRounds afterYoung(const EvacuationOutcome& young, const EvacuationPlan& plan,
                         int64_t deadline) override {
    std::vector<Ref*> youngFields = rememberOld(young.watchedFields);
    if (phase_ != Phase::Emptying) {
      catchUp(young.account.promoted(), deadline);
      return {};
    }

    if (std::exchange(isFirstMixed_, false)) {
      const size_t claimed = heap_.regions.claimedBytes();
      growth_.add(static_cast<double>(claimed - std::min(claimed, oldAtBegin_)));
    }
    // When room is short, keeping up with promotion comes before the pause goal.
    const size_t leastGarbage = heap_.regions.freeBytes() < shortOfRoom() ? 2 * young.account.promoted() : 0;
    const MixedRounds rounds =
        MixedPause(context_, *candidates_, costs_, plan, std::move(youngFields))
            .run({.deadline = deadline, .leastRegions = regionsPerPause_, .leastGarbageBytes = leastGarbage});
    if (candidates_->best() == nullptr) abandon();
    return rounds;
  }

  const OsThread& thread() const override { return thread_; }

  void abandon() override {
    marker_.reset();
    candidates_.reset();
    unwalked_.clear();
    shareForCatchingUp_ = 0;
    isStalled_ = false;
    enter(Phase::Idle);
  }

  void serve() {
    Lock lock(mutex_);
    while (!isEnding_) {
      if (isSuspended_ || !hasWork()) {
        changed_.wait(lock);
        continue;
      }
      isWorking_ = true;
      mutex_.unlock();
      try {
        while (!isSuspended_ && !isEnding_ && hasWork()) workSome();
      } catch (const std::bad_alloc&) {
        isStalled_ = true;
      }
      mutex_.lock();
      isWorking_ = false;
      changed_.notifyAll();
    }
  }

 private:
  enum class Phase : uint8_t { Idle, Marking, Marked, Rebuilding, Emptying };

  struct Range {
    size_t begin;
    size_t end;
  };

  bool hasWork() const { return !isStalled_ && (phase_ == Phase::Marking || phase_ == Phase::Rebuilding); }
  size_t shortOfRoom() const { return context_.limits.maxBytes / kShortOfRoomDivisor; }

  void enter(Phase phase) {
    phaseStart_ = monotonicNanos();
    isFirstMixed_ = phase == Phase::Emptying;
    phase_ = phase;
  }

  void finishPhase(std::string_view name, Phase next) {
    context_.log.info(LogTag::Gc, "Concurrent {} {:.3f}ms", name,
                      static_cast<double>(monotonicNanos() - phaseStart_) / kNanosPerMilli);
    enter(next);
  }

  // Returns the bytes that are live in the others.
  size_t freeDeadRegions() {
    RegionTable& regions = heap_.regions;
    size_t liveBytes = 0;
    for (RegionIndex index = 1; index < regions.limit(); ++index) {
      if (!marker_->covers(index) || regions.kind(index) == RegionKind::LargeTail) continue;
      const size_t live = marker_->liveBytesIn(index);
      liveBytes += isLarge(regions.kind(index)) ? alignUp(live, kRegionSize) : live;
      if (live != 0) continue;
      marker_->forget(index);
      regions.release(index);
    }
    return liveBytes;
  }

  std::vector<Candidates::Region> chooseCandidates(size_t liveBytes) const {
    const RegionTable& regions = heap_.regions;
    const bool isStressed = context_.flags.CollectEvery != 0;
    const size_t mostLive = regions.freeBytes() < shortOfRoom() ? kMostLiveBytesWhenShort : kMostLiveBytes;
    std::vector<Candidates::Region> chosen;
    size_t garbageBytes = 0;
    for (RegionIndex index = 1; index < regions.limit(); ++index) {
      if (!marker_->covers(index) || regions.kind(index) != RegionKind::Old) continue;
      const size_t live = marker_->liveBytesIn(index);
      if (live > mostLive && !isStressed) continue;
      chosen.push_back({.index = index, .liveBytes = live});
      garbageBytes += kRegionSize - live;
    }
    if (garbageBytes < liveBytes / kLeastGarbageDivisor && !isStressed) chosen.clear();
    return chosen;
  }

  // Returns the other fields, which are those of young objects.
  std::vector<Ref*> rememberOld(std::span<Ref* const> fields) {
    const RegionTable& regions = heap_.regions;
    std::vector<Ref*> youngFields;
    for (Ref* field : fields) {
      if (isYoung(regions.kind(regions.headOf(RegionTable::indexAt(heap_.access.offsetOf(field)))))) {
        youngFields.push_back(field);
      } else {
        candidates_->remember(field);
      }
    }
    return youngFields;
  }

  // Of marking and rebuilding, from 0 to 1.
  double progress() const {
    if (phase_ == Phase::Marking) return kMarkingShare * marker_->progress(lastLiveBytes_);
    return 1 - ((1 - kMarkingShare) * static_cast<double>(unwalked_.size()) /
                static_cast<double>(rangeCount_ + 1));
  }

  // Does the thread's work while it is behind, supposing that the next pause promotes as much as this one.
  void catchUp(size_t promotedBytes, int64_t deadline) {
    if (!hasWork()) return;
    const double left = static_cast<double>(heap_.regions.freeBytes()) - static_cast<double>(promotedBytes);
    const double used = 1 - (left / static_cast<double>(room_ + 1));
    while (hasWork() && progress() <= kWantedPace.progressDueAt(used)) {
      const bool isLate = monotonicNanos() >= deadline;
      shareForCatchingUp_ = isLate ? kShareOfGoalWhenBehind : kShareOfGoal;
      if (isLate && progress() > kLeastPace.progressDueAt(used)) return;
      workSome();
    }
  }

  // What is promoted from now on is remembered by the pause that does it.
  void planRebuilding() {
    const RegionTable& regions = heap_.regions;
    for (RegionIndex index = 1; index < regions.limit(); ++index) {
      if (regions.kind(index) == RegionKind::Free || isYoung(regions.kind(regions.headOf(index)))) continue;
      const Range range{.begin = RegionTable::offsetOf(index),
                        .end = std::min(RegionTable::offsetOf(index + 1), regions.endOfUsed(index))};
      if (range.begin == range.end) continue;
      unwalked_.push_back(range);
      // The verifier reads every old object, and should trip over a reference to a dead one.
      if (context_.flags.VerifyBeforeGC || context_.flags.VerifyAfterGC)
        marker_->scrub(range.begin, range.end, true);
    }
    rangeCount_ = unwalked_.size();
  }

  void workSome() {
    if (phase_ == Phase::Marking) {
      if (!marker_->markSome()) finishPhase("Mark", Phase::Marked);
    } else if (unwalked_.empty()) {
      marker_.reset();
      finishPhase("Rebuild", Phase::Emptying);
    } else {
      rebuild(unwalked_.back());
      unwalked_.pop_back();
    }
  }

  void rebuild(Range range) {
    marker_->scrub(range.begin, range.end, false);
    if (candidates_->size() == 0) return;
    for (size_t begin = range.begin; begin < range.end;) {
      size_t end = begin;
      while (end < range.end && marker_->mayLeadElsewhere(end)) end += CardTable::kCardSize;
      if (end != begin) rememberWithin(begin, std::min(end, range.end));
      begin = end + CardTable::kCardSize;
    }
  }

  void rememberWithin(size_t begin, size_t end) {
    forEachOldFieldRun(heap_, begin, end, [this](std::span<Ref> fields) {
      for (Ref& field : fields) {
        if (heap_.regions.interestIn(loadField(&field)) == Interest::Watched) candidates_->remember(&field);
      }
    });
  }

  const CollectorContext context_;
  Generations& heap_;
  std::atomic<Phase> phase_ = Phase::Idle;
  int64_t phaseStart_ = 0;
  std::optional<SnapshotMarker> marker_;
  std::optional<Candidates> candidates_;
  std::vector<Range> unwalked_;
  size_t rangeCount_ = 0;  // when none was walked
  size_t room_ = 0;        // what was free at the beginning, and what the remark pause has freed
  double shareForCatchingUp_ = 0;
  size_t regionsPerPause_ = 0;
  bool isFirstMixed_ = false;
  // The thread had no memory for its lists, and has lost some of its work. Only a full collection ends the
  // cycle.
  bool isStalled_ = false;

  OldCosts costs_;
  DecayingSeries growth_;  // of the old generation, from a cycle's beginning to its first mixed pause
  size_t lastLiveBytes_ = 0;
  size_t oldAtBegin_ = 0;  // between cycles, the least that it has been since

  Mutex mutex_;
  Condition changed_;
  std::atomic<bool> isSuspended_ = false;
  std::atomic<bool> isEnding_ = false;
  bool isWorking_ = false;
  OsThread thread_;
};

}  // namespace

std::unique_ptr<ConcurrentCollector> makeConcurrentCollector(const CollectorContext& context) {
  return std::make_unique<Cycle>(context);
}

}  // namespace demi
