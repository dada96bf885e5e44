#pragma once

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "core/model/published.h"
#include "gc/card_table.h"

namespace demi {

// Region 0 is never used, so that null refers to no object.
using RegionIndex = uint32_t;
inline constexpr RegionIndex kNoRegion = 0;

// The young kinds come last.
enum class RegionKind : uint8_t { Free, LargeTail, Old, OldLarge, YoungLarge, Survivor, Eden };

constexpr bool isYoung(RegionKind kind) { return kind >= RegionKind::YoungLarge; }
constexpr bool isLarge(RegionKind kind) {
  return kind == RegionKind::OldLarge || kind == RegionKind::YoungLarge;
}

// What an evacuation does about a reference into a region.
enum class Interest : uint8_t {
  None,
  Watched,    // it reports the field
  Condemned,  // it moves the object
};

// What each region of the heap is used for, and how much of it. A large object's first region stands for all
// of its regions. The caller does the locking.
class RegionTable : Pinned {
 public:
  RegionTable(HeapMemory& memory, const CardTable& cards, size_t maxBytes);

  static RegionIndex indexOf(Ref ref) {
    return static_cast<uint32_t>(ref) >> (kRegionShift - kObjectAlignmentShift);
  }
  static RegionIndex indexAt(size_t offset) { return static_cast<RegionIndex>(offset >> kRegionShift); }
  static size_t offsetOf(RegionIndex index) { return size_t{index} << kRegionShift; }

  RegionKind kind(RegionIndex index) const { return kinds_[index]; }
  bool holdsYoung(Ref ref) const { return isYoung(kinds_[indexOf(ref)]); }
  std::byte* start(RegionIndex index) const { return memory_.base() + offsetOf(index); }
  // The bytes in use from the region's start.
  size_t used(RegionIndex index) const { return regions_[index].used; }
  void setUsed(RegionIndex index, size_t bytes);
  RegionIndex headOf(RegionIndex tail) const { return regions_[tail].head; }
  // The offset at which the objects of a region end, which for a large one may be in a later region.
  size_t endOfUsed(RegionIndex index) const { return offsetOf(headOf(index)) + used(headOf(index)); }
  // No region at or above this index is in use.
  RegionIndex limit() const { return limit_; }

  // The lowest free regions that hold `bytes`, which are then in use; kNoRegion if there are none.
  RegionIndex claim(RegionKind kind, size_t bytes = 0);
  void release(RegionIndex index);
  // For a full collection, which rearranges them: makes a free or small region an old one, or frees it.
  void resetAsOld(RegionIndex index, size_t bytes);
  // For a snapshot: claims the regions from `first` on for old objects. False if the heap has no room there.
  [[nodiscard]] bool claimAt(RegionIndex first, RegionKind kind, size_t bytes);
  // Leaves the cards as they are.
  void promoteLarge(RegionIndex index);
  void cleanCards(RegionIndex index) const { cards_.setClean(offsetOf(index), spanOf(index) * kRegionSize); }

  // Young regions are listed as they are claimed. A pause takes the list, and puts back any that stay.
  std::vector<RegionIndex> takeYoung() { return std::exchange(young_, {}); }
  std::span<const RegionIndex> young() const { return young_; }
  void keepYoung(RegionIndex index) { young_.push_back(index); }
  // The regions of one young kind, counted whole.
  size_t youngBytes(RegionKind kind) const;

  // None for a free region.
  Interest interestIn(Ref ref) const { return interests_[indexOf(ref)]; }
  void setInterest(RegionIndex index, Interest interest) const { interests_[index] = interest; }
  bool isCondemned(Ref ref) const { return interestIn(ref) == Interest::Condemned; }
  bool isCondemned(RegionIndex index) const { return interests_[index] == Interest::Condemned; }

  // Clears memory that has not been written since its regions were claimed. It needs no lock.
  void zero(std::byte* start, size_t size) const;
  // Of the free regions that the next claims of `bytes` would get, those that have no pages. They count as
  // resident from now on.
  std::vector<RegionIndex> makeResident(size_t bytes);
  // Gives free regions back to the system, highest first, until at most `bytes` are resident.
  void trim(size_t bytes);
  // Objects of about half a region leave as much unused at the ends of their regions. If that comes to much,
  // this gives those pages of all old regions but `open` back to the system. They then do not count against
  // the heap's limit, until the region is freed.
  void returnUnusedEnds(RegionIndex open);
  // Whether claims of single regions are sure to succeed for as many bytes.
  bool canClaim(size_t bytes) { return bytes <= freeBytes() && memory_.commitUpTo(offsetOf(limit_) + bytes); }

  // The first two may be read without the lock.
  size_t usedBytes() const { return usedBytes_.get(); }
  size_t residentBytes() const { return residentBytes_.get(); }
  size_t usedBytes(RegionKind kind) const { return usedByKind_[std::to_underlying(kind)]; }
  size_t claimedBytes() const { return std::min(claimedBytes_, maxBytes_); }
  size_t freeBytes() const { return alignDown(maxBytes_ - claimedBytes(), kRegionSize); }

 private:
  struct Region {
    size_t used;
    RegionIndex head;
    uint32_t returned;  // the bytes at the end that returnUnusedEnds() has given back
    bool isResident;    // it has been claimed since the system last zeroed it
    bool wasZero;       // when it was claimed
  };

  size_t spanOf(RegionIndex index) const { return used(index) > kRegionSize ? regionsFor(used(index)) : 1; }
  size_t returnableBytesIn(RegionIndex index) const;
  RegionIndex findFree(size_t count);
  void take(RegionIndex index, RegionKind kind, RegionIndex head);

  HeapMemory& memory_;
  const CardTable& cards_;
  const size_t addressableCount_;
  const size_t maxBytes_;
  RegionKind* kinds_;
  Interest* interests_;
  Region* regions_;
  std::vector<RegionIndex> young_;
  RegionIndex firstFree_ = 1;  // none below it is free
  RegionIndex limit_ = 1;
  size_t claimedBytes_ = 0;
  Racy<size_t> residentBytes_;
  Racy<size_t> usedBytes_;
  std::array<size_t, std::to_underlying(RegionKind::Eden) + 1> usedByKind_{};
};

}  // namespace demi
