#pragma once

#include "gc/class_table.h"
#include "gc/heap.h"
#include "gc/space.h"

namespace demi {

// The state of a heap: what allocation adds to, and what every kind of collection works on.
struct Generations : Pinned {
  explicit Generations(size_t maxBytes, bool hasSnapshotBarrier = false, size_t savedSpan = 0)
      : memory(maxBytes, savedSpan),
        cards(memory),
        regions(memory, cards, maxBytes),
        classes(memory),
        access{.base = memory.base(),
               .classes = classes.entries(),
               .barrier = cards.barrier(),
               .snapshot = hasSnapshotBarrier ? memory.takeTableForCode<SnapshotBarrier>(1, 1) : nullptr} {}

  HeapMemory memory;
  CardTable cards;
  RegionTable regions;
  ClassTable classes;
  const HeapAccess access;

  Space eden{regions, RegionKind::Eden};
  Space survivors{regions, RegionKind::Survivor};
  Space old{regions, RegionKind::Old};

  ReferenceLayout referenceLayout;
  int64_t softClockSetAt = 0;  // by this VM's uptime. The clock itself may come from a snapshot.
  int64_t softCutoff = 0;      // a soft reference with an earlier timestamp counts as weak
  Ref pendingReferences = Ref::Null;
};

}  // namespace demi
