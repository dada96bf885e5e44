#pragma once

#include <vector>

#include "gc/marker.h"
#include "gc/region_table.h"

namespace demi {

class HeapHost;

// Marks the whole heap, unloads what is dead and slides the small objects together, which leaves them all
// old. No thread may have a buffer.
class FullCollection : Pinned {
 public:
  FullCollection(Generations& heap, HeapHost& host, SoftReferences softReferences);

  // First this, after which the heap is still whole, and ClassGroup::isMarked says which groups are live.
  ReferenceCounts mark(bool unloadsClasses);
  const Census& census() const { return marker_.census(); }
  // And then this.
  void compact();

 private:
  void planMoves();
  void updateRoots();
  void moveRegion(RegionIndex index) const;
  size_t move(Ref ref, Ref destination) const;
  void rebuildRegions();
  void unloadClasses();

  Generations& heap_;
  HeapHost& host_;
  LiveMap map_;
  Marker marker_;
  std::vector<size_t> filled_;  // by region: the bytes of small objects that it will hold
};

}  // namespace demi
