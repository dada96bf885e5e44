#pragma once

#include "gc/evacuation_worker.h"

namespace demi {

class HeapHost;

struct YoungOutcome {
  CopyAccount account;
  ReferenceCounts references;
  size_t workers = 1;
  int64_t copyNanos = 0;
  // Small objects for which there was no room. They are intact where they were, and a full collection is due.
  size_t strandedBytes = 0;
};

// Empties the young generation into new survivor regions and the old generation. No thread may have a buffer.
// With `poisons`, what is freed is overwritten, so that a stale reference to it fails at once.
YoungOutcome collectYoungGeneration(Generations& heap, HeapHost& host, const EvacuationPlan& plan,
                                    bool poisons);

}  // namespace demi
