#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <set>
#include <string_view>

namespace demi {

// A stretch of the cache, in bytes from its start.
struct CodeRange {
  size_t start = 0;
  size_t size = 0;

  size_t end() const { return start + size; }
  bool contains(size_t offset) const { return offset - start < size; }
};

// Hands out blocks of one range by best fit, and merges a freed block with its free neighbours. The lists are
// kept outside the range, so that free pages can go back to the system.
class CodeHeap {
 public:
  CodeHeap(std::string_view name, CodeRange range);

  std::optional<size_t> allocate(size_t size);
  // Returns the free block that it has become part of.
  CodeRange release(CodeRange block);

  std::string_view name() const { return name_; }
  CodeRange range() const { return range_; }
  size_t usedBytes() const { return used_; }
  size_t maxUsedBytes() const { return maxUsed_; }
  size_t freeBytes() const { return range_.size - used_; }
  size_t largestFreeBlock() const { return bySize_.empty() ? 0 : bySize_.rbegin()->first; }
  // The end of the last block in use.
  size_t top() const;
  // Sizes by start.
  const std::map<size_t, size_t>& freeBlocks() const { return byStart_; }

 private:
  void addFree(CodeRange block);
  void removeFree(CodeRange block);

  std::string_view name_;
  CodeRange range_;
  size_t used_ = 0;
  size_t maxUsed_ = 0;
  std::map<size_t, size_t> byStart_;
  std::set<std::pair<size_t, size_t>> bySize_;
};

}  // namespace demi
