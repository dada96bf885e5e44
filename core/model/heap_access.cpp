#include "core/model/heap_access.h"

#include <cstring>

namespace demi {

void HeapAccess::copy(Ref* to, const Ref* from, size_t count) const {
  // memmove moves aligned runs of four bytes or more in whole words, so no reader sees half a reference.
  std::memmove(to, from, count * sizeof(Ref));
  afterBulkStore(to, count * sizeof(Ref));
}

void HeapAccess::afterBulkStore(const void* start, size_t size) const {
  if (size == 0) return;
  const size_t first = offsetOf(start) >> CardBarrier::kCardShift;
  const size_t last = (offsetOf(start) + size - 1) >> CardBarrier::kCardShift;
  for (size_t card = first; card <= last; ++card) barrier.markOffset(card << CardBarrier::kCardShift);
}

}  // namespace demi
