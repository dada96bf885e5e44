#include "gc/heap_memory.h"

#include <sys/mman.h>

#include <algorithm>

#include "core/base/check.h"

namespace demi {
namespace {

constexpr size_t kHugePageSize = 2 * kMB;
// A heap that stays below this takes small pages, and so only the memory that it uses.
constexpr size_t kSmallPagePrefix = 2 * kHugePageSize;
constexpr size_t kAddressableBytes = (size_t{UINT32_MAX} + 1) << kObjectAlignmentShift;
constexpr size_t kTableAlignment = 64;

size_t objectSpaceFor(size_t maxBytes) {
  return std::min(alignUp((2 * maxBytes) + kSmallPagePrefix, kHugePageSize), kAddressableBytes);
}

// The class table, and four bytes a card for all the others.
size_t tableSpaceFor(size_t maxBytes) {
  const size_t cards = objectSpaceFor(maxBytes) >> CardBarrier::kCardShift;
  return alignUp(((Object::kMaxClassId + 1) * sizeof(void*)) + (4 * cards), kHugePageSize);
}

}  // namespace

HeapMemory::HeapMemory(size_t maxBytes)
    : memory_(tableSpaceFor(maxBytes) + objectSpaceFor(maxBytes), kHugePageSize),
      base_(memory_.begin() + tableSpaceFor(maxBytes)),
      lowestTable_(base_) {
  // Only advice: a kernel without huge pages refuses it, and nothing is lost.
  madvise(memory_.begin(), tableSpaceFor(maxBytes) + kSmallPagePrefix, MADV_NOHUGEPAGE);
  madvise(base_ + kSmallPagePrefix, size() - kSmallPagePrefix, MADV_HUGEPAGE);
}

// A kernel before 5.14 refuses, and supplies each page when it is first written.
void HeapMemory::populate(std::span<std::byte> memory) {
  madvise(memory.data(), memory.size(), MADV_POPULATE_WRITE);
}

std::byte* HeapMemory::takeBytes(size_t size) {
  size = alignUp(size, kTableAlignment);
  DEMI_CHECK(size <= static_cast<size_t>(lowestTable_ - memory_.begin()));
  lowestTable_ -= size;
  return lowestTable_;
}

}  // namespace demi
