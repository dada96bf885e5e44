#pragma once

#include <span>

#include "core/base/os_memory.h"
#include "core/model/heap_access.h"

namespace demi {

inline constexpr uint32_t kRegionShift = 18;
inline constexpr size_t kRegionSize = size_t{1} << kRegionShift;
// An object of this size or more gets regions of its own, and never moves.
inline constexpr size_t kLargeObjectSize = kRegionSize / 2;

constexpr size_t regionsFor(size_t bytes) { return (bytes + kRegionSize - 1) >> kRegionShift; }

// A heap's address space: its side tables, and above them its objects. All of it starts as zeros and costs
// nothing until it is written, so the tables are sized for the largest heap and never move.
class HeapMemory : Pinned {
 public:
  explicit HeapMemory(size_t maxBytes);

  // Takes a table from below the heap's base.
  template <class T>
  T* takeTable(size_t count) {
    return reinterpret_cast<T*>(takeBytes(count * sizeof(T)));
  }

  std::byte* base() const { return base_; }
  // More than the heap may use, so that gaps between large objects do not make it run out early.
  size_t size() const { return static_cast<size_t>(memory_.end() - base_); }
  // Has the system supply the pages now. What they hold stays, so any thread may call it at any time.
  static void populate(std::span<std::byte> memory);
  void discard(std::byte* start, size_t size) const { memory_.discard(start, size); }

 private:
  std::byte* takeBytes(size_t size);

  VirtualMemory memory_;
  std::byte* base_;
  std::byte* lowestTable_;
};

}  // namespace demi
