#include "gc/saved_heap.h"

#include <algorithm>
#include <vector>

#include "core/base/snapshot_reader.h"
#include "core/base/snapshot_writer.h"
#include "gc/generations.h"

namespace demi {
namespace {

struct SavedRegion {
  RegionIndex index;
  uint32_t isLarge;
  size_t used;
};

std::vector<SavedRegion> regionsInUse(const RegionTable& regions) {
  std::vector<SavedRegion> inUse;
  for (RegionIndex index = 1; index < regions.limit(); ++index) {
    const RegionKind kind = regions.kind(index);
    DEMI_CHECK(!isYoung(kind));
    if (kind != RegionKind::Free && kind != RegionKind::LargeTail)
      inUse.push_back({.index = index, .isLarge = isLarge(kind) ? 1U : 0U, .used = regions.used(index)});
  }
  return inUse;
}

}  // namespace

void keepHeap(const Generations& heap, SnapshotWriter& out) {
  for (const SavedRegion& region : regionsInUse(heap.regions))
    out.keep(SnapshotWriter::Kind::Heap, heap.regions.start(region.index), region.used);
}

void saveHeap(const Generations& heap, SnapshotWriter& out) {
  const std::vector regions = regionsInUse(heap.regions);
  out.putArray(regions);
  for (const SavedRegion& region : regions) {
    out.put(out.offsetOf(heap.regions.start(region.index)));
    if (region.isLarge == 0)
      out.putArray(heap.cards.objectStarts(RegionTable::offsetOf(region.index), region.used));
  }
  out.put(heap.old.current());
  out.put(heap.pendingReferences);
  heap.classes.save(out);
}

bool restoreHeap(Generations& heap, SnapshotReader& in, SavedPageMapper map) {
  // Neighbours in the heap are mostly neighbours in the file too, and then take one mapping.
  std::span<std::byte> run;
  size_t runOffset = 0;
  for (const auto [index, isLarge, used] : in.takeArray<SavedRegion>()) {
    if (!heap.regions.claimAt(index, isLarge != 0 ? RegionKind::OldLarge : RegionKind::Old, used))
      return false;
    const std::span pages(heap.regions.start(index), alignUp(used, SnapshotWriter::kPageSize));
    const auto offset = in.take<size_t>();
    if (pages.data() == std::to_address(run.end()) && offset == runOffset + run.size()) {
      run = {run.data(), run.size() + pages.size()};
    } else {
      if (!run.empty()) map(run, runOffset);
      run = pages;
      runOffset = offset;
    }
    const size_t start = RegionTable::offsetOf(index);
    heap.memory.noteSavedPages(start + pages.size());
    if (isLarge == 0)
      std::ranges::copy(in.takeArray<uint16_t>(), heap.cards.objectStarts(start, used).begin());
  }
  map(run, runOffset);
  heap.old.reset(in.take<RegionIndex>(), Space::kUnlimited);
  in.take(heap.pendingReferences);
  return heap.classes.restore(in);
}

}  // namespace demi
