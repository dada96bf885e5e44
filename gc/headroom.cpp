#include "gc/headroom.h"

#include <algorithm>

namespace demi {

void Headroom::reserve(size_t heapBytes) noexcept try {
  constexpr size_t kLeastHeadroom = 8 * kMB;
  constexpr size_t kHeapBytesPerHeadroom = 8;
  const size_t spare = spareWritableSpace();
  if (spare == SIZE_MAX) return;
  // The error that tells Java of the shortage needs a little too.
  const size_t most = spare - std::min(spare, kMB);
  memory_.emplace(std::min(kLeastHeadroom + (heapBytes / kHeapBytesPerHeadroom), most));
} catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): the next pause tries without
}

}  // namespace demi
