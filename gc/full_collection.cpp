// Compaction keeps the order of objects. Every new place follows from the live map alone, so no header is
// overwritten, and one pass both updates each object's fields and moves it. Large objects stay, and the small
// ones flow around them.

#include "gc/full_collection.h"

#include "codecache/code_cache.h"
#include "core/model/class_group.h"
#include "gc/generations.h"
#include "gc/object_walk.h"
#include "gc/roots.h"

namespace demi {
namespace {

Ref firstRefIn(RegionIndex index) {
  return Ref{static_cast<uint32_t>(RegionTable::offsetOf(index) >> kObjectAlignmentShift)};
}

bool isPartOfLarge(RegionKind kind) { return isLarge(kind) || kind == RegionKind::LargeTail; }

// The offsets of the blocks in which objects of a region may start.
template <class Visitor>
void forEachBlock(const RegionTable& regions, RegionIndex index, const Visitor& visit) {
  const size_t start = RegionTable::offsetOf(index);
  const size_t used = isLarge(regions.kind(index)) ? LiveMap::kBlockSize : regions.used(index);
  for (size_t offset = start; offset < start + used; offset += LiveMap::kBlockSize) visit(offset);
}

}  // namespace

FullCollection::FullCollection(Generations& heap, HeapHost& host, SoftReferences softReferences)
    : heap_(heap),
      host_(host),
      map_(heap.memory, RegionTable::offsetOf(heap.regions.limit())),
      marker_(heap, map_, softReferences),
      filled_(heap.regions.limit()) {}

ReferenceCounts FullCollection::mark(bool unloadsClasses) {
  host_.visitGroups([&](ClassGroup& group) {
    group.isMarked = false;
    if (group.isPermanent || !unloadsClasses) marker_.keep(group);
  });
  host_.visitActiveGroups([&](ClassGroup& group) { marker_.keep(group); });
  const auto keepRoot = [&](const Ref& root) {
    marker_.keep(root);
    return heap_.regions.holdsYoung(root);
  };
  scanStrongRoots(heap_, host_, RootScanner(keepRoot, false));
  CodeCache* code = host_.codeCache();
  if (code != nullptr) code->visitActiveOops([&](const Ref& oop) { marker_.keep(oop); });

  marker_.finishTracing();
  const ReferenceCounts references = marker_.processReferences();
  if (code != nullptr) code->unloadDead([&](Ref oop) { return marker_.isLive(oop); });
  return references;
}

void FullCollection::compact() {
  planMoves();
  updateRoots();
  for (RegionIndex index = 1; index < filled_.size(); ++index) moveRegion(index);
  map_.clear();
  rebuildRegions();
  unloadClasses();
}

// The destination never overtakes the source, since a block's objects fit where they are.
void FullCollection::planMoves() {
  RegionTable& regions = heap_.regions;
  RegionIndex destination = kNoRegion;
  for (RegionIndex index = 1; index < filled_.size(); ++index) {
    if (isLarge(regions.kind(index))) {
      map_.blockOf(firstRefIn(index)).destination = std::to_underlying(firstRefIn(index));
      if (!map_.isMarked(firstRefIn(index))) regions.release(index);
      continue;
    }
    forEachBlock(regions, index, [&](size_t offset) {
      LiveMap::BlockRecord& block = map_.blockAt(offset);
      if (block.marks == 0) return;
      const size_t bytes = size_t{block.liveWords} << kObjectAlignmentShift;
      if (destination == kNoRegion || filled_[destination] + bytes > kRegionSize) {
        ++destination;
        while (isPartOfLarge(regions.kind(destination))) ++destination;
      }
      const size_t place = RegionTable::offsetOf(destination) + filled_[destination];
      block.destination = static_cast<uint32_t>(place >> kObjectAlignmentShift);
      filled_[destination] += bytes;
    });
  }
  heap_.old.reset(destination, Space::kUnlimited);
}

// From here until the objects have moved, roots lead to the wrong places. So nothing may fail, or allocate.
void FullCollection::updateRoots() {
  const auto update = [&](Ref& root) {
    root = marker_.isLive(root) ? map_.forward(root) : Ref::Null;
    return false;
  };
  const RootScanner scan(update, false);
  scanStrongRoots(heap_, host_, scan);
  scanCodeRoots(host_, scan);
  host_.visitGroups([&](ClassGroup& group) { scan(group.roots); });
  host_.visitWeakRoots(scan);
}

[[gnu::always_inline]] inline size_t FullCollection::move(Ref ref, Ref destination) const {
  Object* object = heap_.access.decode(ref);
  const Class& type = heap_.access.classOf(object);
  const size_t size = sizeOf(object, type);
  forEachFieldRun(object, type, heap_.referenceLayout, [this](std::span<Ref> fields) {
    // A page of a snapshot stays shared for as long as nothing is written to it.
    for (Ref& field : fields) {
      if (const Ref moved = map_.forward(field); moved != field) field = moved;
    }
  });
  if (type.kind == ClassKind::Mirror) [[unlikely]]
    redirectMirror(object, ref, destination);
  Object* to = heap_.access.decode(destination);
  if (to != object) std::memmove(to, object, size);
  if (size < kLargeObjectSize) heap_.cards.recordObject(heap_.access.offsetOf(to), size);
  return size;
}

void FullCollection::moveRegion(RegionIndex index) const {
  forEachBlock(heap_.regions, index, [this](size_t offset) {
    uint32_t destination = map_.blockAt(offset).destination;
    map_.forEachMarked(offset, [&](Ref ref) {
      const size_t size = move(ref, Ref{destination});
      destination += static_cast<uint32_t>(size >> kObjectAlignmentShift);
      return size;
    });
  });
}

void FullCollection::rebuildRegions() {
  RegionTable& regions = heap_.regions;
  regions.takeYoung();
  for (RegionIndex index = 1; index < filled_.size(); ++index) {
    if (isLarge(regions.kind(index))) {
      regions.promoteLarge(index);
      regions.cleanCards(index);
    } else if (regions.kind(index) != RegionKind::LargeTail) {
      regions.resetAsOld(index, filled_[index]);
    }
  }
  heap_.eden.reset(kNoRegion, 0);
}

void FullCollection::unloadClasses() {
  std::vector<ClassGroup*> dead;
  host_.visitGroups([&](ClassGroup& group) {
    if (!group.isMarked) dead.push_back(&group);
  });
  if (!dead.empty()) host_.unload(dead);
}

}  // namespace demi
