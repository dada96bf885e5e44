#pragma once

#include "gc/card_table.h"

namespace demi {

// Some of the heap's cards, by the offset of any byte on them. Any thread may add one.
class CardSet : Pinned {
 public:
  explicit CardSet(size_t heapBytes)
      : memory_(heapBytes / CardTable::kCardSize), entries_(reinterpret_cast<uint8_t*>(memory_.begin())) {}

  bool has(size_t offset) const { return __atomic_load_n(entryOf(offset), __ATOMIC_ACQUIRE) != 0; }
  void add(size_t offset) const { __atomic_store_n(entryOf(offset), 1, __ATOMIC_RELEASE); }

 private:
  uint8_t* entryOf(size_t offset) const { return entries_ + (offset / CardTable::kCardSize); }

  VirtualMemory memory_;
  uint8_t* entries_;
};

}  // namespace demi
