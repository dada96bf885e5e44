#include "codecache/code_heap.h"

#include <algorithm>

#include "core/base/check.h"

namespace demi {

CodeHeap::CodeHeap(std::string_view name, CodeRange range) : name_(name), range_(range) { addFree(range); }

std::optional<size_t> CodeHeap::allocate(size_t size) {
  const auto best = bySize_.lower_bound({size, 0});
  if (best == bySize_.end()) return std::nullopt;
  const CodeRange block{.start = best->second, .size = best->first};
  removeFree(block);
  addFree({.start = block.start + size, .size = block.size - size});
  used_ += size;
  maxUsed_ = std::max(maxUsed_, used_);
  return block.start;
}

CodeRange CodeHeap::release(CodeRange block) {
  DEMI_ASSERT(range_.contains(block.start) && block.size <= used_);
  used_ -= block.size;
  if (const auto next = byStart_.find(block.end()); next != byStart_.end()) {
    block.size += next->second;
    removeFree({.start = next->first, .size = next->second});
  }
  if (auto previous = byStart_.lower_bound(block.start); previous != byStart_.begin()) {
    --previous;
    const CodeRange before{.start = previous->first, .size = previous->second};
    if (before.end() == block.start) {
      removeFree(before);
      block = {.start = before.start, .size = before.size + block.size};
    }
  }
  addFree(block);
  return block;
}

size_t CodeHeap::top() const {
  if (byStart_.empty()) return range_.end();
  const auto [start, size] = *byStart_.rbegin();
  return start + size == range_.end() ? start : range_.end();
}

void CodeHeap::addFree(CodeRange block) {
  if (block.size == 0) return;
  byStart_.emplace(block.start, block.size);
  bySize_.emplace(block.size, block.start);
}

void CodeHeap::removeFree(CodeRange block) {
  byStart_.erase(block.start);
  bySize_.erase({block.size, block.start});
}

}  // namespace demi
