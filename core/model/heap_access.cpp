#include "core/model/heap_access.h"

#include <cstring>

namespace demi {

void HeapAccess::copy(Ref* to, const Ref* from, size_t count) const {
  dirtyRange(to, count * sizeof(Ref));
  if (snapshot != nullptr) {
    // A concurrent collector's own thread may be reading these fields, so each is stored atomically.
    for (size_t done = 0; done < count; ++done) {
      const size_t i = to < from ? done : count - 1 - done;
      Ref value = Ref::Null;
      __atomic_load(from + i, &value, __ATOMIC_ACQUIRE);
      __atomic_store(to + i, &value, __ATOMIC_RELEASE);
    }
    return;
  }
  // memmove moves aligned runs of four bytes or more in whole words, so no reader sees half a reference.
  std::memmove(to, from, count * sizeof(Ref));
}

void HeapAccess::dirtyRange(const void* start, size_t size) const {
  if (size == 0) return;
  const size_t first = offsetOf(start) >> CardBarrier::kCardShift;
  const size_t last = (offsetOf(start) + size - 1) >> CardBarrier::kCardShift;
  for (size_t card = first; card <= last; ++card) beforeStore(base + (card << CardBarrier::kCardShift));
}

void HeapAccess::dirtyCard(size_t card) const {
  const NoSafepointScope noSafepoint;
  const size_t offset = card << CardBarrier::kCardShift;
  // Whoever then finds the card dirty may overwrite its fields, so they are logged first.
  if (isMarking()) snapshot->log->logCard(offset);
  barrier.markOffset(offset);
}

}  // namespace demi
