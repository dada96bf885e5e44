#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace demi {

// A mean and a variance in which recent samples count for most.
class DecayingSeries {
 public:
  void add(double sample);

  bool isEmpty() const { return count_ == 0; }
  double mean() const { return mean_; }
  // A value that the next sample is unlikely to exceed by much; more cautious while there are few.
  double predict() const;

 private:
  uint64_t count_ = 0;
  double mean_ = 0;
  double variance_ = 0;
};

// Where the time of an evacuation went.
struct PhaseTimes {
  size_t cards = 0;
  int64_t cardNanos = 0;  // finding the fields that lead into its regions
  int64_t rootNanos = 0;
  int64_t codeNanos = 0;
  int64_t copyNanos = 0;
};

// The measurements of one young pause.
struct PauseSample {
  size_t workers = 1;
  size_t edenBytes = 0;
  size_t survivorBytes = 0;
  size_t copiedFromEden = 0;
  size_t copiedFromSurvivors = 0;
  PhaseTimes times;
  int64_t pauseNanos = 0;
};

// Says how long a young pause will take. The cost of a byte comes from the bytes really copied: those used in
// the destination include the workers' leftovers, which cost nothing.
class PausePredictor {
 public:
  void add(const PauseSample& sample);

  double nanosPerByte(size_t workers) const;
  double copiedBytes(size_t edenBytes, size_t survivorBytes) const;
  double copyNanos(size_t edenBytes, size_t survivorBytes, size_t workers) const;
  // The largest eden whose pause should end within `goalNanos`.
  double edenBytesWithin(double goalNanos, size_t survivorBytes, size_t workers) const;

 private:
  std::vector<DecayingSeries> costByWorkers_;  // cost does not scale with their number
  DecayingSeries edenSurvival_;
  DecayingSeries survivorSurvival_;
  DecayingSeries cardsPerEdenByte_;
  DecayingSeries nanosPerCard_;
  DecayingSeries rootNanos_;
  DecayingSeries codeNanos_;
  DecayingSeries otherNanos_;
};

}  // namespace demi
