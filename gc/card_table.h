#pragma once

#include "core/base/function_ref.h"
#include "gc/heap_memory.h"

namespace demi {

// Which parts of the old generation may refer to young objects. Between pauses, the card of each such field
// is dirty, and so is the summary of that card. Positions are offsets from the heap's base.
class CardTable : Pinned {
 public:
  static constexpr size_t kCardSize = size_t{1} << CardBarrier::kCardShift;

  explicit CardTable(HeapMemory& memory);

  const CardBarrier& barrier() const { return barrier_; }

  // These take whole regions.
  void setClean(size_t offset, size_t size) const;
  void setYoung(size_t offset, size_t size) const;

  bool isDirty(size_t offset) const;
  // Cleans each run of dirty cards below `limit` and visits it. No run crosses into another region.
  void takeDirtyRuns(size_t limit, FunctionRef<void(size_t begin, size_t end)> visit) const;

  // A card is scanned from the object that covers its first byte, so each small old object is recorded.
  void recordObject(size_t offset, size_t size) const {
    const auto word = static_cast<uint16_t>((offset % kRegionSize) >> kObjectAlignmentShift);
    for (size_t card = alignUp(offset, kCardSize); card < offset + size; card += kCardSize) {
      objectStarts_[card >> CardBarrier::kCardShift] = word;
    }
  }
  size_t objectCovering(size_t cardOffset) const {
    const size_t word = objectStarts_[cardOffset >> CardBarrier::kCardShift];
    return alignDown(cardOffset, kRegionSize) + (word << kObjectAlignmentShift);
  }
  // What recordObject has noted for the objects in [offset, offset + size).
  std::span<uint16_t> objectStarts(size_t offset, size_t size) const {
    return {objectStarts_ + (offset >> CardBarrier::kCardShift), alignUp(size, kCardSize) / kCardSize};
  }

 private:
  static_assert((kRegionSize >> kObjectAlignmentShift) <= UINT16_MAX);

  void fill(size_t offset, size_t size, uint8_t value) const;

  CardBarrier barrier_;
  uint16_t* objectStarts_;  // by card, in words from the region's start
};

}  // namespace demi
