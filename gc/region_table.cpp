#include "gc/region_table.h"

#include <algorithm>

#include "core/base/check.h"

namespace demi {

RegionTable::RegionTable(HeapMemory& memory, const CardTable& cards, size_t maxBytes)
    : memory_(memory),
      cards_(cards),
      addressableCount_(memory.size() >> kRegionShift),
      maxBytes_(std::min(maxBytes, memory.size() - kRegionSize)),
      kinds_(memory.takeTable<RegionKind>(addressableCount_)),
      interests_(memory.takeTable<Interest>(addressableCount_)),
      regions_(memory.takeTable<Region>(addressableCount_)) {}

void RegionTable::setUsed(RegionIndex index, size_t bytes) {
  // A decrease wraps around, and so subtracts.
  const size_t change = bytes - std::exchange(regions_[index].used, bytes);
  usedBytes_.set(usedBytes_.get() + change);
  usedByKind_[std::to_underlying(kinds_[index])] += change;
}

void RegionTable::promoteLarge(RegionIndex index) {
  usedByKind_[std::to_underlying(kinds_[index])] -= used(index);
  kinds_[index] = RegionKind::OldLarge;
  usedByKind_[std::to_underlying(kinds_[index])] += used(index);
}

RegionIndex RegionTable::findFree(size_t count) {
  while (firstFree_ < limit_ && kinds_[firstFree_] != RegionKind::Free) ++firstFree_;
  RegionIndex first = firstFree_;
  for (RegionIndex index = first; index < limit_ && index - first < count; ++index) {
    if (kinds_[index] != RegionKind::Free) first = index + 1;
  }
  return memory_.commitUpTo((first + count) * kRegionSize) ? first : kNoRegion;
}

void RegionTable::take(RegionIndex index, RegionKind kind, RegionIndex head) {
  DEMI_ASSERT(kinds_[index] == RegionKind::Free);
  Region& region = regions_[index];
  kinds_[index] = kind;
  region.head = head;
  region.wasZero = !std::exchange(region.isResident, true);
  if (region.wasZero) residentBytes_.set(residentBytes() + kRegionSize);
  claimedBytes_ += kRegionSize;
  limit_ = std::max(limit_, index + 1);
}

RegionIndex RegionTable::claim(RegionKind kind, size_t bytes) {
  const size_t count = std::max<size_t>(regionsFor(bytes), 1);
  const RegionIndex first = count * kRegionSize <= freeBytes() ? findFree(count) : kNoRegion;
  if (first == kNoRegion) return kNoRegion;

  take(first, kind, first);
  for (RegionIndex tail = first + 1; tail < first + count; ++tail) take(tail, RegionKind::LargeTail, first);
  setUsed(first, bytes);
  if (isYoung(kind)) {
    cards_.setYoung(offsetOf(first), count * kRegionSize);
    young_.push_back(first);
  } else {
    cleanCards(first);
  }
  trim(maxBytes_);
  return first;
}

bool RegionTable::claimAt(RegionIndex first, RegionKind kind, size_t bytes) {
  const size_t count = regionsFor(bytes);
  if (count * kRegionSize > freeBytes() || !memory_.commitUpTo((first + count) * kRegionSize)) return false;
  take(first, kind, first);
  for (RegionIndex tail = first + 1; tail < first + count; ++tail) take(tail, RegionKind::LargeTail, first);
  setUsed(first, bytes);
  return true;
}

void RegionTable::release(RegionIndex index) {
  DEMI_ASSERT(kinds_[index] != RegionKind::Free && kinds_[index] != RegionKind::LargeTail);
  const size_t count = spanOf(index);
  cleanCards(index);
  setUsed(index, 0);
  setInterest(index, Interest::None);
  std::fill_n(kinds_ + index, count, RegionKind::Free);
  const size_t returned = std::exchange(regions_[index].returned, 0);
  claimedBytes_ -= (count * kRegionSize) - returned;
  residentBytes_.set(residentBytes() + returned);
  firstFree_ = std::min(firstFree_, index);
}

void RegionTable::resetAsOld(RegionIndex index, size_t bytes) {
  if (kinds_[index] != RegionKind::Free) release(index);
  if (bytes == 0) return;
  take(index, RegionKind::Old, index);
  setUsed(index, bytes);
}

size_t RegionTable::youngBytes(RegionKind kind) const {
  size_t count = 0;
  for (const RegionIndex index : young_) count += kinds_[index] == kind ? spanOf(index) : 0;
  return count * kRegionSize;
}

void RegionTable::zero(std::byte* start, size_t size) const {
  auto offset = static_cast<size_t>(start - memory_.base());
  for (const size_t end = offset + size; offset < end;) {
    const RegionIndex index = indexAt(offset);
    const size_t next = std::min(end, offsetOf(index + 1));
    if (!regions_[index].wasZero) std::memset(memory_.base() + offset, 0, next - offset);
    offset = next;
  }
}

std::vector<RegionIndex> RegionTable::makeResident(size_t bytes) {
  std::vector<RegionIndex> absent;
  size_t count = std::min(bytes, freeBytes()) / kRegionSize;
  for (RegionIndex index = firstFree_; count != 0 && residentBytes() + kRegionSize <= maxBytes_; ++index) {
    if (!memory_.commitUpTo(offsetOf(index + 1))) break;
    if (kinds_[index] != RegionKind::Free) continue;
    --count;
    if (std::exchange(regions_[index].isResident, true)) continue;
    residentBytes_.set(residentBytes() + kRegionSize);
    limit_ = std::max(limit_, index + 1);
    absent.push_back(index);
  }
  return absent;
}

void RegionTable::trim(size_t bytes) {
  const auto isSurplus = [&](RegionIndex index) {
    return kinds_[index] == RegionKind::Free && regions_[index].isResident && residentBytes() > bytes;
  };
  for (RegionIndex end = limit_; end > firstFree_ && residentBytes() > bytes;) {
    RegionIndex first = end;
    while (isSurplus(first - 1)) {
      regions_[--first].isResident = false;
      residentBytes_.set(residentBytes() - kRegionSize);
    }
    if (first != end) memory_.discard(start(first), (end - first) * kRegionSize);
    end = first - 1;
  }
  while (limit_ > firstFree_ && !regions_[limit_ - 1].isResident) --limit_;
}

size_t RegionTable::returnableBytesIn(RegionIndex index) const {
  const bool isOld = kinds_[index] == RegionKind::Old || kinds_[index] == RegionKind::OldLarge;
  if (!isOld || regions_[index].returned != 0) return 0;
  return alignDown((spanOf(index) * kRegionSize) - used(index), pageSize());
}

void RegionTable::returnUnusedEnds(RegionIndex open) {
  // Less is not worth the loss of huge pages, unless they are lost already.
  constexpr size_t kLeastReturnedDivisor = 32;
  size_t total = 0;
  for (RegionIndex index = 1; index < limit_; ++index) {
    if (index != open) total += regions_[index].returned + returnableBytesIn(index);
  }
  if (total < maxBytes_ / kLeastReturnedDivisor) return;

  memory_.avoidHugePages();
  for (RegionIndex index = 1; index < limit_; ++index) {
    const size_t bytes = index != open ? returnableBytesIn(index) : 0;
    if (bytes == 0) continue;
    memory_.discard(start(index) + (spanOf(index) * kRegionSize) - bytes, bytes);
    regions_[index].returned = static_cast<uint32_t>(bytes);
    claimedBytes_ -= bytes;
    residentBytes_.set(residentBytes() - bytes);
  }
}

}  // namespace demi
