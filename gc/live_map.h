#pragma once

#include "core/model/object.h"
#include "gc/heap_memory.h"

namespace demi {

// The side bitmap of a full collection: which objects are live, and then where each of them goes.
//
// The heap is divided into blocks of 64 words, and an object belongs to the block in which it starts. The
// objects of a block move together, so an object's new place is its block's, plus the marked words before it.
class LiveMap : Pinned {
 public:
  static constexpr uint32_t kBlockWords = 64;
  static constexpr size_t kBlockSize = size_t{kBlockWords} * kObjectAlignment;

  struct BlockRecord {
    uint64_t marks;        // the words of its objects, as far as they lie in the block
    uint32_t liveWords;    // all words of its objects
    uint32_t destination;  // where the first of them goes, as a Ref
  };

  static_assert(kBlockSize / sizeof(BlockRecord) == HeapMemory::kBytesPerLiveMapByte);

  LiveMap(const HeapMemory& memory, size_t heapBytes)
      : memory_(memory),
        size_(alignUp(heapBytes / kBlockSize * sizeof(BlockRecord), pageSize())),
        blocks_(reinterpret_cast<BlockRecord*>(memory.liveMap())) {}
  // The next map of this heap starts from the same memory.
  void clear() const { memory_.discard(memory_.liveMap(), size_); }

  BlockRecord& blockAt(size_t offset) const { return blocks_[offset / kBlockSize]; }
  BlockRecord& blockOf(Ref ref) const { return blocks_[static_cast<uint32_t>(ref) / kBlockWords]; }

  bool isMarked(Ref ref) const { return ((blockOf(ref).marks >> bitOf(ref)) & 1) != 0; }
  void mark(Ref ref, size_t size) const {
    const size_t words = size >> kObjectAlignmentShift;
    BlockRecord& block = blockOf(ref);
    block.marks |= lowBits(words) << bitOf(ref);
    block.liveWords += static_cast<uint32_t>(words);
  }

  // Null stays null, since block 0 has no marks and no destination.
  Ref forward(Ref ref) const {
    const BlockRecord& block = blockOf(ref);
    return Ref{block.destination + countBits(block.marks & ((uint64_t{1} << bitOf(ref)) - 1))};
  }

  // `visit` is given each object of the block at `offset`, in order, and returns its size.
  template <class Visitor>
  void forEachMarked(size_t offset, const Visitor& visit) const {
    const auto first = static_cast<uint32_t>(offset >> kObjectAlignmentShift);
    for (uint64_t marks = blockAt(offset).marks; marks != 0;) {
      const auto bit = static_cast<uint32_t>(std::countr_zero(marks));
      marks &= ~lowBits(bit + (visit(Ref{first + bit}) >> kObjectAlignmentShift));
    }
  }

 private:
  static uint32_t bitOf(Ref ref) { return static_cast<uint32_t>(ref) % kBlockWords; }
  static uint64_t lowBits(size_t count) {
    return count >= kBlockWords ? UINT64_MAX : (uint64_t{1} << count) - 1;
  }
  static uint32_t countBits(uint64_t bits) { return static_cast<uint32_t>(std::popcount(bits)); }

  const HeapMemory& memory_;
  size_t size_;
  BlockRecord* blocks_;
};

}  // namespace demi
