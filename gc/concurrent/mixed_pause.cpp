#include "gc/concurrent/mixed_pause.h"

#include "core/base/check.h"
#include "core/base/clock.h"
#include "gc/generations.h"

namespace demi {
namespace {

constexpr size_t kMostRounds = 3;
constexpr double kShareOfTimeLeft = 0.75;
constexpr size_t kLeastFieldsForSample = 256;

// What is assumed until there is a sample.
constexpr double kInitialOldNanosPerByte = 2;
constexpr double kInitialNanosPerField = 30;

}  // namespace

MixedPause::MixedPause(const CollectorContext& context, Candidates& candidates, OldCosts& costs,
                       const EvacuationPlan& plan, std::vector<Ref*> youngFields)
    : context_(context),
      heap_(context.heap),
      candidates_(candidates),
      costs_(costs),
      plan_(plan),
      youngFields_(std::move(youngFields)) {
  plan_.tenuringThreshold = 0;
}

ConcurrentCollector::MixedRounds MixedPause::run(const Demand& demand) {
  // A copy that refers to a young object needs its card dirtied.
  watchYoung(Interest::Watched);
  size_t garbageDue = demand.leastGarbageBytes;
  for (size_t number = 0; number < kMostRounds; ++number) {
    const double nanos = kShareOfTimeLeft * static_cast<double>(demand.deadline - monotonicNanos());
    const Round round = choose(nanos, number == 0 ? demand.leastRegions : 0, garbageDue);
    if (round.regions.empty()) break;
    evacuate(round);
    garbageDue -= std::min(garbageDue, round.garbageBytes());
  }
  watchYoung(Interest::None);
  return result_;
}

void MixedPause::watchYoung(Interest interest) const {
  for (const RegionIndex index : heap_.regions.young()) heap_.regions.setInterest(index, interest);
}

double MixedPause::copyNanos(size_t liveBytes) const {
  return costs_.expected().nanosPerByte.predictOr(kInitialOldNanosPerByte) *
         std::min(costs_.survival.predictOr(1), 1.0) * static_cast<double>(liveBytes);
}

MixedPause::Round MixedPause::choose(double nanos, size_t leastRegions, size_t leastGarbageBytes) {
  Round round;
  const double nanosPerField = costs_.expected().nanosPerField.predictOr(kInitialNanosPerField);
  nanos -=
      costs_.expected().nanosPerRound.predict() + (nanosPerField * static_cast<double>(youngFields_.size()));
  while (const Candidates::Region* best = candidates_.best()) {
    // Old objects are never stranded. Each may waste its size at the end of a buffer, and again of a region.
    const size_t room = (3 * (round.liveBytes + best->liveBytes)) + ((plan_.workers + 1) * kRegionSize);
    if (!heap_.regions.canClaim(room)) break;
    nanos -=
        copyNanos(best->liveBytes) + (nanosPerField * static_cast<double>(candidates_.fieldsInto(*best)));
    if (nanos < 0 && round.regions.size() >= leastRegions && round.garbageBytes() >= leastGarbageBytes) break;
    round.regions.push_back(best->index);
    round.liveBytes += best->liveBytes;
    candidates_.takeBest(round.fields);
  }
  round.fields.insert(round.fields.end(), youngFields_.begin(), youngFields_.end());
  return round;
}

void MixedPause::evacuate(const Round& round) {
  const int64_t start = monotonicNanos();
  const EvacuationOutcome outcome =
      Evacuation(heap_, context_.host, context_.pool, plan_).ofOld(round.regions, round.fields);
  DEMI_CHECK(outcome.account.stranded == 0);
  for (Ref* field : outcome.watchedFields) {
    if (heap_.regions.holdsYoung(*field)) {
      heap_.access.barrier.markOffset(heap_.access.offsetOf(field));
    } else {
      candidates_.remember(field);
    }
  }

  ++result_.count;
  result_.scanned.merge(outcome.scanned);
  result_.regions += round.regions.size();
  result_.account.merge(outcome.account);
  result_.references.merge(outcome.references);
  result_.predictedCopyNanos += copyNanos(round.liveBytes);
  result_.copyNanos += outcome.times.copyNanos;
  learn(round, outcome, monotonicNanos() - start);
}

void MixedPause::learn(const Round& round, const EvacuationOutcome& outcome, int64_t nanos) {
  costs_.lastWorkers = outcome.workers;
  OldCosts::Times& times = costs_.times[outcome.workers];
  const auto copied = static_cast<double>(outcome.account.copied());
  if (copied != 0) times.nanosPerByte.add(static_cast<double>(outcome.times.copyNanos) / copied);
  costs_.survival.add(copied / static_cast<double>(round.liveBytes));
  const int64_t fieldNanos = round.fields.size() >= kLeastFieldsForSample ? outcome.times.cardNanos : 0;
  if (fieldNanos != 0) {
    times.nanosPerField.add(static_cast<double>(fieldNanos) / static_cast<double>(round.fields.size()));
  }
  times.nanosPerRound.add(static_cast<double>(nanos - fieldNanos - outcome.times.copyNanos));
}

}  // namespace demi
