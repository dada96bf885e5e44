#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

#include "core/base/bits.h"
#include "core/base/pinned.h"

namespace demi {

// Counts memory that is often taken where nothing may fail, such as under a lock or in a pause. So a meter
// refuses nothing: its users ask whether there is room at the points where they can give up. Any thread may
// use it.
class MemoryMeter : Pinned {
 public:
  static constexpr size_t kUnlimited = SIZE_MAX / 2;

  explicit MemoryMeter(size_t limit) : limit_(limit < kUnlimited ? limit : kUnlimited) {}
  // Counts a part of what `whole` does, and shares its limit.
  explicit MemoryMeter(MemoryMeter* whole) : whole_(whole), limit_(whole->limit_) {}

  size_t used() const { return __atomic_load_n(&used_, __ATOMIC_RELAXED); }
  bool hasRoomFor(size_t bytes) const { return usedInAll() + bytes <= limit_; }
  // Whether it is so far past the limit that even small needs must go unmet. Up to there, a program that has
  // run into the limit can still handle that.
  bool isOverdrawn() const { return usedInAll() > limit_ + kOverdraft; }

 private:
  friend class MemoryCharge;
  static constexpr size_t kOverdraft = kMB;

  size_t usedInAll() const { return (whole_ != nullptr ? whole_ : this)->used(); }

  MemoryMeter* whole_ = nullptr;
  size_t limit_;
  size_t used_ = 0;
};

// One owner's share of a meter, which it gives back when it is destroyed. One thread at a time may use it.
class MemoryCharge : Pinned {
 public:
  // Without a meter it only keeps its own count.
  explicit MemoryCharge(MemoryMeter* meter = nullptr) : meter_(meter) {}
  ~MemoryCharge() {
    if (bytes_ != 0) set(0);
  }

  size_t bytes() const { return bytes_; }
  void add(size_t bytes) { set(bytes_ + bytes); }
  void set(size_t bytes) {
    // A decrease wraps around, and so subtracts.
    const size_t change = bytes - std::exchange(bytes_, bytes);
    for (MemoryMeter* meter = meter_; meter != nullptr; meter = meter->whole_)
      __atomic_fetch_add(&meter->used_, change, __ATOMIC_RELAXED);
  }
  // Gives all back at once, and leaves the meter alone from then on.
  void detach() {
    const size_t bytes = bytes_;
    set(0);
    meter_ = nullptr;
    bytes_ = bytes;
  }

 private:
  MemoryMeter* meter_;
  size_t bytes_ = 0;
};

}  // namespace demi
