#include "gc/age_census.h"

#include <algorithm>

#include "core/base/bits.h"
#include "core/base/log.h"

namespace demi {
namespace {

constexpr size_t kSignificantCohort = 32 * kKB;
constexpr double kSignificantMortality = 0.1;

}  // namespace

void AgeTable::merge(const AgeTable& other) {
  for (uint32_t age = 0; age < kCohorts; ++age) add(age, other[age]);
}

size_t AgeTable::total() const {
  size_t sum = 0;
  for (const size_t bytes : bytes_) sum += bytes;
  return sum;
}

TenuringPolicy::TenuringPolicy(uint32_t minimum, uint32_t maximum)
    : minimum_(std::min(minimum, maximum)), maximum_(maximum), threshold_(maximum) {}

double TenuringPolicy::mortality(const Census& census, uint32_t age) const {
  const size_t before = previousOf(age);
  if (census.live[age] >= before) return 0;
  return static_cast<double>(before - census.live[age]) / static_cast<double>(before);
}

uint32_t TenuringPolicy::chooseThreshold(const Census& census) const {
  for (uint32_t age = threshold_; age > 0; --age) {
    if (previousOf(age) > kSignificantCohort && mortality(census, age) > kSignificantMortality) {
      return std::clamp(age + 1, minimum_, maximum_);
    }
  }
  return minimum_;
}

void TenuringPolicy::afterYoungPause(const Census& census) {
  threshold_ = chooseThreshold(census);
  previous_ = {};
  for (uint32_t age = 0; age < AgeTable::kCohorts; ++age) {
    previous_.add(age, census.live[age] - census.promoted[age]);
  }
}

void TenuringPolicy::logCohorts(Log& log, uint64_t collection, const Census& census) const {
  for (uint32_t age = 0; age < AgeTable::kCohorts; ++age) {
    if (age != 0 && previousOf(age) == 0 && census.live[age] == 0) continue;
    log.debug(LogTag::GcAge, "GC({}) - age {:3}: prev {:10} bytes, curr {:10} bytes, mortality {:.2f}",
              collection, age, previousOf(age), census.live[age], mortality(census, age));
  }
}

void TenuringPolicy::logThreshold(Log& log, uint64_t collection) const {
  log.info(LogTag::GcAge, "GC({}) New tenuring threshold {} (min {}, max {})", collection, threshold_,
           minimum_, maximum_);
}

}  // namespace demi
