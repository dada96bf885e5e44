#pragma once

#include <span>

#include "core/base/os_memory.h"
#include "core/model/heap_access.h"
#include "core/model/object.h"

namespace demi {

inline constexpr uint32_t kRegionShift = 18;
inline constexpr size_t kRegionSize = size_t{1} << kRegionShift;
// An object of this size or more gets regions of its own, and never moves.
inline constexpr size_t kLargeObjectSize = kRegionSize / 2;

// What a reference can reach.
inline constexpr size_t kAddressableBytes = (size_t{UINT32_MAX} + 1) << kObjectAlignmentShift;

constexpr size_t regionsFor(size_t bytes) { return (bytes + kRegionSize - 1) >> kRegionShift; }

// A heap's address space: its side tables, and above them its objects. All of it starts as zeros and costs
// nothing until it is written, so the tables are sized for the largest heap and never move. The space for
// objects is committed as the heap grows.
class HeapMemory : Pinned {
 public:
  // A snapshot's objects keep their offsets, which reach up to `savedSpan`. Throws NoAddressSpace, as does
  // takeTable().
  explicit HeapMemory(size_t maxBytes, size_t savedSpan = 0);

  // Takes a table from below the heap's base.
  template <class T>
  T* takeTable(size_t count, VirtualMemory::Commit commit = VirtualMemory::Commit::All) {
    return reinterpret_cast<T*>(takeBytes(count * sizeof(T), commit));
  }
  // The same for one that compiled code addresses, and that has `mostCount` entries in the largest heap.
  // Unless address space is limited, it lies equally far below the base of every heap, so saved code fits
  // them all.
  template <class T>
  T* takeTableForCode(size_t count, size_t mostCount,
                      VirtualMemory::Commit commit = VirtualMemory::Commit::All) {
    if (!hasFixedTables_) return takeTable<T>(count, commit);
    return reinterpret_cast<T*>(takeFixedBytes(count * sizeof(T), mostCount * sizeof(T), commit));
  }
  // For a part of a table that was left to be committed later. False if the system refuses.
  bool commitPart(std::span<std::byte> part) const { return memory_.commit(part.data(), part.size()); }

  std::byte* base() const { return base_; }
  // More than the heap may use, so that gaps between large objects do not make it run out early.
  size_t size() const { return static_cast<size_t>(memory_.end() - base_); }
  // Every class has a mirror in the heap, so a small heap needs only a short table of them.
  size_t mostClasses() const { return mostClasses_; }

  // For a full collection's LiveMap. It is committed along with the objects, since the collection that is to
  // make room cannot be refused memory itself.
  static constexpr size_t kBytesPerLiveMapByte = 32;
  std::byte* liveMap() const { return memory_.begin(); }

  // Makes room for objects up to the offset `end`. False if that is past size(), or the system refuses.
  bool commitUpTo(size_t end) { return end + kRegionSize <= committed_ || commitMore(end); }
  // When all from the offset `end` on has been discarded.
  void uncommitFrom(size_t end);
  // Has the system supply the pages now. What they hold stays, so any thread may call it at any time.
  static void populate(std::span<std::byte> memory);
  void discard(std::byte* start, size_t size) const;
  // Up to the offset `end`, objects may lie in pages of a snapshot's file.
  void noteSavedPages(size_t end) { savedEnd_ = end; }
  // Before holes smaller than a region are discarded, which the system would fill in again with huge pages.
  void avoidHugePages();

 private:
  struct Sizes {
    size_t mostClasses;
    size_t objectSpace;
  };

  explicit HeapMemory(Sizes sizes);
  // Of the space for objects between these two offsets.
  void adviseOfPages(size_t start, size_t end) const;
  std::byte* takeBytes(size_t size, VirtualMemory::Commit commit);
  std::byte* takeFixedBytes(size_t size, size_t room, VirtualMemory::Commit commit);
  void commitTable(std::byte* table, size_t size, VirtualMemory::Commit commit) const;
  bool commitMore(size_t end);

  const bool hasFixedTables_;
  const size_t mostClasses_;
  VirtualMemory memory_;
  std::byte* base_;
  std::byte* lowestFixedTable_;
  std::byte* lowestTable_;
  size_t committed_ = 0;
  size_t savedEnd_ = 0;
  size_t smallPagesEnd_;
};

}  // namespace demi
