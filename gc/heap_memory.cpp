#include "gc/heap_memory.h"

#include <sys/mman.h>

#include <algorithm>

#include "core/base/check.h"
#include "core/base/machine.h"

namespace demi {
namespace {

constexpr size_t kHugePageSize = 2 * kMB;
// A heap that stays below this takes small pages, and so only the memory that it uses.
constexpr size_t kSmallPagePrefix = 2 * kHugePageSize;
// The largest class table, cards and their summary, and a little more.
constexpr size_t kFixedTableSpace = 194 * kMB;
constexpr size_t kTableAlignment = 64;

// No mirror is smaller.
constexpr size_t kSmallestMirror = 64;
constexpr size_t kCommitGrowthDivisor = 8;

// Twice the heap; but under RLIMIT_AS, threads and libraries need address space more than gaps do.
size_t objectSpaceFor(size_t maxBytes, size_t savedSpan) {
  const size_t wanted = std::max(std::clamp(spareAddressSpace() / 2, maxBytes, 2 * maxBytes), savedSpan);
  return std::min(alignUp(wanted + kSmallPagePrefix, kHugePageSize), kAddressableBytes);
}

size_t liveMapSpaceFor(size_t objectSpace) { return objectSpace / HeapMemory::kBytesPerLiveMapByte; }

// The live map, the class table, and four bytes a card for all the others.
size_t tableSpaceFor(size_t mostClasses, size_t objectSpace) {
  const size_t cards = objectSpace >> CardBarrier::kCardShift;
  return alignUp(liveMapSpaceFor(objectSpace) + (mostClasses * sizeof(void*)) + (4 * cards), kHugePageSize);
}

}  // namespace

HeapMemory::HeapMemory(size_t maxBytes, size_t savedSpan)
    : HeapMemory({.mostClasses = std::min<size_t>(maxBytes / kSmallestMirror, Object::kMaxClassId + 1),
                  .objectSpace = objectSpaceFor(maxBytes, savedSpan)}) {}

HeapMemory::HeapMemory(Sizes sizes)
    : hasFixedTables_(spareAddressSpace() == SIZE_MAX),
      mostClasses_(sizes.mostClasses),
      memory_(tableSpaceFor(mostClasses_, sizes.objectSpace) + (hasFixedTables_ ? kFixedTableSpace : 0) +
                  sizes.objectSpace,
              kHugePageSize, VirtualMemory::Commit::Later),
      base_(memory_.end() - sizes.objectSpace),
      lowestFixedTable_(base_),
      lowestTable_(base_ - (hasFixedTables_ ? kFixedTableSpace : 0)),
      smallPagesEnd_(kSmallPagePrefix) {
  madvise(memory_.begin(), memory_.size() - size() + kSmallPagePrefix, MADV_NOHUGEPAGE);
  adviseOfPages(kSmallPagePrefix, size());
  if (!commitUpTo(kRegionSize)) throw NoAddressSpace(kSmallPagePrefix, "for the heap");
}

// Only advice: a kernel without huge pages refuses it, and nothing is lost.
void HeapMemory::adviseOfPages(size_t start, size_t end) const {
  const size_t middle = std::clamp(smallPagesEnd_, start, end);
  if (start != middle) madvise(base_ + start, middle - start, MADV_NOHUGEPAGE);
  if (middle != end) madvise(base_ + middle, end - middle, MADV_HUGEPAGE);
}

// One region more than is asked for stays committed, for the routines that read a little past an array's end.
bool HeapMemory::commitMore(size_t end) {
  if (end > size() || committed_ == size()) return end <= size();
  const size_t least = std::min(alignUp(end + kRegionSize, kHugePageSize), size());
  const size_t ample =
      alignUp(std::max(least + (least / kCommitGrowthDivisor), kSmallPagePrefix), kHugePageSize);
  for (const size_t wanted : {std::min(ample, size()), least}) {
    const size_t more = wanted - committed_;
    if (!leavesMargin(0, more + liveMapSpaceFor(more)) ||
        !memory_.commit(liveMap() + liveMapSpaceFor(committed_), liveMapSpaceFor(more)) ||
        !memory_.commit(base_ + committed_, more)) {
      continue;
    }
    committed_ = wanted;
    return true;
  }
  return false;
}

void HeapMemory::uncommitFrom(size_t end) {
  const size_t kept = std::max(alignUp(end + kRegionSize, kHugePageSize), kSmallPagePrefix);
  if (kept >= committed_) return;
  memory_.uncommit(base_ + kept, committed_ - kept);
  memory_.uncommit(liveMap() + liveMapSpaceFor(kept), liveMapSpaceFor(committed_ - kept));
  committed_ = kept;
}

void HeapMemory::avoidHugePages() {
  smallPagesEnd_ = size();
  adviseOfPages(0, size());
}

// A kernel before 5.14 refuses, and supplies each page when it is first written.
void HeapMemory::populate(std::span<std::byte> memory) {
  madvise(memory.data(), memory.size(), MADV_POPULATE_WRITE);
}

std::byte* HeapMemory::takeBytes(size_t size, VirtualMemory::Commit commit) {
  size = alignUp(size, kTableAlignment);
  DEMI_CHECK(size <= static_cast<size_t>(lowestTable_ - liveMap()) - liveMapSpaceFor(this->size()));
  lowestTable_ -= size;
  commitTable(lowestTable_, size, commit);
  return lowestTable_;
}

std::byte* HeapMemory::takeFixedBytes(size_t size, size_t room, VirtualMemory::Commit commit) {
  lowestFixedTable_ -= alignUp(room, kTableAlignment);
  DEMI_CHECK(size <= room && lowestFixedTable_ >= base_ - kFixedTableSpace);
  commitTable(lowestFixedTable_, size, commit);
  return lowestFixedTable_;
}

void HeapMemory::commitTable(std::byte* table, size_t size, VirtualMemory::Commit commit) const {
  if (commit == VirtualMemory::Commit::All && !memory_.commit(table, size))
    throw NoAddressSpace(size, "for the heap's tables");
}

// A page of a file that is discarded comes back with the file's contents.
void HeapMemory::discard(std::byte* start, size_t size) const {
  const bool isSaved = start >= base_ && start < base_ + savedEnd_;
  const size_t saved = isSaved ? std::min(size, static_cast<size_t>(base_ + savedEnd_ - start)) : 0;
  if (saved != 0 && !replaceWithZeros(start, saved)) std::memset(start, 0, saved);
  if (saved != 0) adviseOfPages(start - base_, (start - base_) + saved);
  if (saved != size) memory_.discard(start + saved, size - saved);
}

}  // namespace demi
