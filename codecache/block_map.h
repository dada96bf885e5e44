#pragma once

#include <optional>

#include "core/base/os_memory.h"

namespace demi {

// One bit for each place where a blob may start, set where one does. Finding the blob around a pc is a short
// scan backwards, 2 KB of code to a word. Changes need a lock; reading does not.
class BlockMap {
 public:
  explicit BlockMap(size_t cacheSize);

  void add(size_t start);
  void remove(size_t start);

  std::optional<size_t> startAtOrBefore(size_t offset) const;
  // `limit` if there is none before it.
  size_t startAtOrAfter(size_t offset, size_t limit) const;

 private:
  uint64_t* words() const { return reinterpret_cast<uint64_t*>(memory_.begin()); }
  uint64_t word(size_t index) const { return __atomic_load_n(words() + index, __ATOMIC_ACQUIRE); }

  VirtualMemory memory_;
};

}  // namespace demi
