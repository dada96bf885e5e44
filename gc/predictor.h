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
  double predictOr(double assumed) const { return isEmpty() ? assumed : predict(); }

 private:
  uint64_t count_ = 0;
  double mean_ = 0;
  double variance_ = 0;
};

// Costs do not scale with the number of workers, so each number has its own.
template <class Costs>
class ByWorkers {
 public:
  Costs& operator[](size_t workers) {
    if (workers >= costs_.size()) costs_.resize(workers + 1);
    return costs_[workers];
  }
  // Costs without a sample, for a number that has not been used.
  const Costs& operator[](size_t workers) const { return costs_[workers < costs_.size() ? workers : 0]; }

 private:
  std::vector<Costs> costs_{1};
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
  double dirtyCards(size_t edenBytes) const;
  // The largest eden whose pause should end within `goalNanos`, and leave survivors that allow the next as
  // much.
  double edenBytesWithin(double goalNanos, size_t survivorBytes, size_t workers) const;

 private:
  struct Costs {
    DecayingSeries nanosPerByte;
    DecayingSeries nanosPerCard;
    DecayingSeries rootNanos;
    DecayingSeries codeNanos;
    DecayingSeries otherNanos;
  };

  ByWorkers<Costs> costs_;
  DecayingSeries edenSurvival_;
  DecayingSeries survivorSurvival_;
  DecayingSeries cardsPerEdenByte_;
};

}  // namespace demi
