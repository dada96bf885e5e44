#pragma once

#include <span>

#include "gc/region_table.h"

namespace demi {

// Hands out the memory of regions of one kind, a stretch at a time. The caller does the locking.
class Space : Pinned {
 public:
  static constexpr size_t kUnlimited = SIZE_MAX;

  struct Grant {
    std::span<std::byte> memory;  // empty if there is no room
    size_t skipped = 0;           // the end of the previous region, which was too small
  };

  Space(RegionTable& regions, RegionKind kind) : regions_(regions), kind_(kind) {}

  // At least `least` bytes, and `wanted` if the current region has as many.
  Grant allocate(size_t least, size_t wanted);
  // Succeeds if nothing has been allocated after `memory`.
  bool giveBack(std::span<std::byte> memory);

  // Goes on in `current`, which may be kNoRegion, and then in new regions that hold up to `allowance` bytes.
  void reset(RegionIndex current, size_t allowance);
  RegionIndex current() const { return current_; }
  size_t allowance() const { return allowance_; }
  void spend(size_t bytes) { allowance_ -= bytes < allowance_ ? bytes : allowance_; }

 private:
  RegionTable& regions_;
  const RegionKind kind_;
  RegionIndex current_ = kNoRegion;
  size_t allowance_ = kUnlimited;
};

}  // namespace demi
