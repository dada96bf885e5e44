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
  return series.isEmpty() ? kInitialSurvival : std::min(series.predict(), 1.0);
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
  if (costByWorkers_.size() <= sample.workers) costByWorkers_.resize(sample.workers + 1);
  addRatio(costByWorkers_[sample.workers], static_cast<double>(times.copyNanos),
           sample.copiedFromEden + sample.copiedFromSurvivors);
  addRatio(edenSurvival_, static_cast<double>(sample.copiedFromEden), sample.edenBytes);
  addRatio(survivorSurvival_, static_cast<double>(sample.copiedFromSurvivors), sample.survivorBytes);
  addRatio(cardsPerEdenByte_, static_cast<double>(times.cards), sample.edenBytes);
  // With few cards the time is that of looking for them, which says nothing about the cost of one.
  const int64_t cardNanos = times.cards >= kLeastCardsForSample ? times.cardNanos : 0;
  if (cardNanos != 0) addRatio(nanosPerCard_, static_cast<double>(cardNanos), times.cards);
  rootNanos_.add(static_cast<double>(times.rootNanos));
  codeNanos_.add(static_cast<double>(times.codeNanos));
  otherNanos_.add(static_cast<double>(sample.pauseNanos - cardNanos - times.rootNanos - times.codeNanos -
                                      times.copyNanos));
}

double PausePredictor::nanosPerByte(size_t workers) const {
  const bool isKnown = workers < costByWorkers_.size() && !costByWorkers_[workers].isEmpty();
  return isKnown ? costByWorkers_[workers].predict() : kInitialNanosPerByte;
}

double PausePredictor::copiedBytes(size_t edenBytes, size_t survivorBytes) const {
  return (predictSurvival(edenSurvival_) * static_cast<double>(edenBytes)) +
         (predictSurvival(survivorSurvival_) * static_cast<double>(survivorBytes));
}

double PausePredictor::copyNanos(size_t edenBytes, size_t survivorBytes, size_t workers) const {
  return nanosPerByte(workers) * copiedBytes(edenBytes, survivorBytes);
}

double PausePredictor::edenBytesWithin(double goalNanos, size_t survivorBytes, size_t workers) const {
  const double fixedNanos = rootNanos_.predict() + codeNanos_.predict() + otherNanos_.predict() +
                            copyNanos(0, survivorBytes, workers);
  const double nanosPerEdenByte =
      copyNanos(1, 0, workers) + (cardsPerEdenByte_.predict() * nanosPerCard_.predict());
  // A pause in which nothing survives fits any eden, which the division gives as infinity.
  return fixedNanos >= goalNanos ? 0 : (goalNanos - fixedNanos) / nanosPerEdenByte;
}

}  // namespace demi
