#pragma once

#include <cstddef>
#include <cstdint>

#include "core/base/pinned.h"

namespace demi {

// How much of something is in use, such as bytes or descriptors, and the most that may be. Any thread may use
// it.
class Quota : Pinned {
 public:
  static constexpr size_t kUnlimited = SIZE_MAX;

  explicit Quota(size_t limit = kUnlimited) : limit_(limit) {}

  size_t limit() const { return limit_; }
  size_t used() const { return __atomic_load_n(&used_, __ATOMIC_RELAXED); }
  // The most that has been in use, or nearly so if threads have raced.
  size_t peak() const { return __atomic_load_n(&peak_, __ATOMIC_RELAXED); }

  // Charges all of `amount`, or nothing if that would pass the limit.
  [[nodiscard]] bool tryCharge(size_t amount) {
    size_t before = used();
    while (amount <= limit_ - before) {
      if (__atomic_compare_exchange_n(&used_, &before, before + amount, true, __ATOMIC_RELAXED,
                                      __ATOMIC_RELAXED)) {
        if (before + amount > peak()) __atomic_store_n(&peak_, before + amount, __ATOMIC_RELAXED);
        return true;
      }
    }
    return false;
  }
  void refund(size_t amount) { __atomic_fetch_sub(&used_, amount, __ATOMIC_RELAXED); }

 private:
  size_t limit_;
  size_t used_ = 0;
  size_t peak_ = 0;
};

}  // namespace demi
