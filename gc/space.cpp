#include "gc/space.h"

#include <algorithm>

#include "core/base/check.h"

namespace demi {

Space::Grant Space::allocate(size_t least, size_t wanted) {
  DEMI_ASSERT(least < kLargeObjectSize);
  const size_t room = current_ == kNoRegion ? 0 : kRegionSize - regions_.used(current_);
  const bool needsRegion = room < least;
  if (needsRegion) {
    const RegionIndex fresh = allowance_ < kRegionSize ? kNoRegion : regions_.claim(kind_);
    if (fresh == kNoRegion) return {};
    current_ = fresh;
    spend(kRegionSize);
  }
  const size_t used = regions_.used(current_);
  const size_t size = std::clamp(wanted, least, kRegionSize - used);
  regions_.setUsed(current_, used + size);
  return {.memory = {regions_.start(current_) + used, size}, .skipped = needsRegion ? room : 0};
}

bool Space::giveBack(std::span<std::byte> memory) {
  if (memory.empty()) return true;
  const size_t used = regions_.used(current_);
  if (memory.size() > used || memory.data() + memory.size() != regions_.start(current_) + used) return false;
  regions_.setUsed(current_, used - memory.size());
  return true;
}

void Space::reset(RegionIndex current, size_t allowance) {
  current_ = current;
  allowance_ = allowance;
}

}  // namespace demi
