#pragma once

#include <atomic>
#include <vector>

#include "core/base/mutex.h"
#include "core/model/object.h"
#include "gc/prefetch.h"

namespace demi {

// The fields that one worker has yet to update. Most are on a stack that only it touches, at no cost in
// synchronization; now and then it moves some to an offer, which any worker may take.
class FieldQueue : Pinned {
 public:
  bool isEmpty() const { return stack_.empty(); }
  size_t size() const { return stack_.size(); }
  void push(Ref* field) { stack_.push_back(field); }
  // As drainWithPrefetch().
  template <class Fetcher, class Visitor>
  [[gnu::always_inline]] void drain(size_t most, const Fetcher& fetch, const Visitor& visit) {
    drainWithPrefetch(stack_, most, fetch, visit);
  }

  // While the owner of `other` rests.
  void takeAllOf(FieldQueue& other) {
    stack_.insert(stack_.end(), other.stack_.begin(), other.stack_.end());
    other.stack_.clear();
  }

  // Handing over less costs more than doing it.
  bool hasEnoughToShare() const { return stack_.size() >= kLeastToShare; }
  void renewOffer() {
    if (hasEnoughToShare() && !hasOffer()) makeOffer();
  }
  bool hasOffer() const { return hasOffer_.load(std::memory_order_relaxed); }
  // This queue is empty, and may be `owner`.
  bool takeOfferOf(FieldQueue& owner);

 private:
  static constexpr size_t kLeastToShare = 6;
  static constexpr size_t kCacheLine = 64;

  void makeOffer();

  std::vector<Ref*> stack_;
  alignas(kCacheLine) std::atomic<bool> hasOffer_ = false;
  Mutex mutex_;
  std::vector<Ref*> offer_;
};

// Workers that steal from each other until none has anything left. The first has all the work to begin with,
// and the others may join at any time, or never.
class StealingTeam : Pinned {
 public:
  explicit StealingTeam(std::vector<FieldQueue*> queues) : queues_(std::move(queues)) {}

  // For a worker that has not been working. These two return false when all work is done.
  bool steal(size_t worker);
  // For one whose stack has run empty.
  bool refill(size_t worker);
  // For one that cannot go on, so that the others do not wait for it.
  void giveUp() { hasGivenUp_ = true; }

 private:
  std::vector<FieldQueue*> queues_;
  // Only a busy worker has fields, and it withdraws its offer before it rests. So zero means the end.
  std::atomic<size_t> busy_ = 1;
  std::atomic<bool> hasGivenUp_ = false;
};

}  // namespace demi
