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
size_t objectSpaceFor(size_t maxBytes) {
  const size_t wanted = std::clamp(spareAddressSpace() / 2, maxBytes, 2 * maxBytes);
  return std::min(alignUp(wanted + kSmallPagePrefix, kHugePageSize), kAddressableBytes);
}

size_t liveMapSpaceFor(size_t objectSpace) { return objectSpace / HeapMemory::kBytesPerLiveMapByte; }

// The live map, the class table, and four bytes a card for all the others.
size_t tableSpaceFor(size_t mostClasses, size_t objectSpace) {
  const size_t cards = objectSpace >> CardBarrier::kCardShift;
  return alignUp(liveMapSpaceFor(objectSpace) + (mostClasses * sizeof(void*)) + (4 * cards), kHugePageSize);
}

}  // namespace

HeapMemory::HeapMemory(size_t maxBytes)
    : HeapMemory(std::min<size_t>(maxBytes / kSmallestMirror, Object::kMaxClassId + 1),
                 objectSpaceFor(maxBytes)) {}

HeapMemory::HeapMemory(size_t mostClasses, size_t objectSpace)
    : hasFixedTables_(spareAddressSpace() == SIZE_MAX),
      mostClasses_(mostClasses),
      memory_(
          tableSpaceFor(mostClasses, objectSpace) + (hasFixedTables_ ? kFixedTableSpace : 0) + objectSpace,
          kHugePageSize, VirtualMemory::Commit::Later),
      base_(memory_.end() - objectSpace),
      lowestFixedTable_(base_),
      lowestTable_(base_ - (hasFixedTables_ ? kFixedTableSpace : 0)) {
  // Only advice: a kernel without huge pages refuses it, and nothing is lost.
  madvise(memory_.begin(), memory_.size() - size() + kSmallPagePrefix, MADV_NOHUGEPAGE);
  madvise(base_ + kSmallPagePrefix, size() - kSmallPagePrefix, MADV_HUGEPAGE);
  if (!commitUpTo(kRegionSize)) throw NoAddressSpace(kSmallPagePrefix, "for the heap");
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

void HeapMemory::avoidHugePages() const { madvise(base_, size(), MADV_NOHUGEPAGE); }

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
  if (saved != size) memory_.discard(start + saved, size - saved);
}

}  // namespace demi
