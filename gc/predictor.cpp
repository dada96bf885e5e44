#include "gc/predictor.h"

#include <algorithm>
#include <cmath>

namespace demi {
namespace {

constexpr double kSampleWeight = 0.3;
constexpr double kDeviationsOfMargin = 0.5;
constexpr uint64_t kTrustedSamples = 5;
constexpr size_t kLeastCardsForSample = 64;

// What is assumed until there is a sample.
constexpr double kInitialNanosPerByte = 1.0;
constexpr double kInitialSurvival = 0.5;

double predictSurvival(const DecayingSeries& series) {
  return std::min(series.predictOr(kInitialSurvival), 1.0);
}

void addRatio(DecayingSeries& series, double part, size_t whole) {
  if (whole != 0) series.add(part / static_cast<double>(whole));
}

}  // namespace

void DecayingSeries::add(double sample) {
  if (count_++ == 0) {
    mean_ = sample;
    return;
  }
  const double difference = sample - mean_;
  mean_ += kSampleWeight * difference;
  variance_ = (1 - kSampleWeight) * (variance_ + (kSampleWeight * difference * difference));
}

double DecayingSeries::predict() const {
  double deviation = std::sqrt(variance_);
  if (count_ < kTrustedSamples) {
    deviation = std::max(deviation, mean_ * static_cast<double>(kTrustedSamples - count_) / 2);
  }
  return mean_ + (kDeviationsOfMargin * deviation);
}

void PausePredictor::add(const PauseSample& sample) {
  const PhaseTimes& times = sample.times;
  Costs& costs = costs_[sample.workers];
  addRatio(costs.nanosPerByte, static_cast<double>(times.copyNanos),
           sample.copiedFromEden + sample.copiedFromSurvivors);
  addRatio(edenSurvival_, static_cast<double>(sample.copiedFromEden), sample.edenBytes);
  addRatio(survivorSurvival_, static_cast<double>(sample.copiedFromSurvivors), sample.survivorBytes);
  addRatio(cardsPerEdenByte_, static_cast<double>(times.cards), sample.edenBytes);
  // With few cards the time is that of looking for them, which says nothing about the cost of one.
  const int64_t cardNanos = times.cards >= kLeastCardsForSample ? times.cardNanos : 0;
  if (cardNanos != 0) addRatio(costs.nanosPerCard, static_cast<double>(cardNanos), times.cards);
  costs.rootNanos.add(static_cast<double>(times.rootNanos));
  costs.codeNanos.add(static_cast<double>(times.codeNanos));
  costs.otherNanos.add(static_cast<double>(sample.pauseNanos - cardNanos - times.rootNanos - times.codeNanos -
                                           times.copyNanos));
}

double PausePredictor::nanosPerByte(size_t workers) const {
  return costs_[workers].nanosPerByte.predictOr(kInitialNanosPerByte);
}

double PausePredictor::copiedBytes(size_t edenBytes, size_t survivorBytes) const {
  return (predictSurvival(edenSurvival_) * static_cast<double>(edenBytes)) +
         (predictSurvival(survivorSurvival_) * static_cast<double>(survivorBytes));
}

double PausePredictor::copyNanos(size_t edenBytes, size_t survivorBytes, size_t workers) const {
  return nanosPerByte(workers) * copiedBytes(edenBytes, survivorBytes);
}

double PausePredictor::dirtyCards(size_t edenBytes) const {
  return cardsPerEdenByte_.predict() * static_cast<double>(edenBytes);
}

double PausePredictor::edenBytesWithin(double goalNanos, size_t survivorBytes, size_t workers) const {
  const Costs& costs = costs_[workers];
  const double nanos =
      goalNanos - costs.rootNanos.predict() - costs.codeNanos.predict() - costs.otherNanos.predict();
  const double survivorNanos = copyNanos(0, survivorBytes, workers);
  if (survivorNanos >= nanos) return 0;
  // A pause in which nothing survives fits any eden, which the divisions give as infinity.
  const double nanosPerEdenByte = copyNanos(1, 0, workers) + (dirtyCards(1) * costs.nanosPerCard.predict());
  // What survives is copied again. Left out, that would make large and small edens take turns.
  const double laterNanosPerEdenByte = copiedBytes(1, 0) * copyNanos(0, 1, workers);
  return std::min((nanos - survivorNanos) / nanosPerEdenByte,
                  nanos / (nanosPerEdenByte + laterNanosPerEdenByte));
}

}  // namespace demi
