#include "gc/work_stealing.h"

#include <sched.h>

#include <ctime>

namespace demi {
namespace {

// A thief yields at first, and sleeps once it is clear that the work does not divide.
void waitForWork(size_t attempts) {
  constexpr size_t kYields = 2000;
  constexpr timespec kNap{.tv_sec = 0, .tv_nsec = 20'000};
  if (attempts < kYields) {
    sched_yield();
  } else {
    nanosleep(&kNap, nullptr);
  }
}

}  // namespace

// The oldest entries of a depth-first stack lead to the most. A long stack is a list of roots or elements, of
// which any part will do.
void FieldQueue::makeOffer() {
  constexpr size_t kMostOffered = 1024;
  const bool isLong = stack_.size() > 2 * kMostOffered;
  const auto count = static_cast<ptrdiff_t>(isLong ? kMostOffered : stack_.size() / 2);
  const auto first = isLong ? stack_.end() - (2 * count) : stack_.begin();
  const Lock lock(mutex_);
  offer_.assign(first, first + count);
  stack_.erase(first, first + count);
  hasOffer_.store(true, std::memory_order_relaxed);
}

bool FieldQueue::takeOfferOf(FieldQueue& owner) {
  const Lock lock(owner.mutex_);
  stack_.assign(owner.offer_.begin(), owner.offer_.end());
  owner.offer_.clear();
  owner.hasOffer_.store(false, std::memory_order_relaxed);
  return !stack_.empty();
}

bool StealingTeam::steal(size_t worker) {
  for (size_t attempts = 0; busy_ != 0 && !hasGivenUp_; waitForWork(attempts++)) {
    for (size_t step = 1; step < queues_.size(); ++step) {
      FieldQueue& victim = *queues_[(worker + step) % queues_.size()];
      if (!victim.hasOffer()) continue;
      ++busy_;
      if (queues_[worker]->takeOfferOf(victim)) return true;
      --busy_;
    }
  }
  return false;
}

bool StealingTeam::refill(size_t worker) {
  FieldQueue& own = *queues_[worker];
  if (own.takeOfferOf(own)) return true;
  --busy_;
  return steal(worker);
}

}  // namespace demi
