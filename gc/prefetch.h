#pragma once

#include <array>
#include <vector>

namespace demi {

// Fetches a cache line as its only owner, which a compare-and-swap would otherwise wait for.
inline void prefetchForWrite(const void* address) {
#ifdef __x86_64__
  // The builtin gives a plain prefetch for x86-64-v2. Those of its CPUs that lack this one ignore it.
  asm volatile("prefetchw (%0)" : : "r"(address));
#else
  __builtin_prefetch(address, 1);
#endif
}

// Gives up to `most` items from `stack` to `visit`, which may push more. Each is given to `fetch` first, and
// waits in a short queue while its object arrives in the cache.
template <class Item, class Fetcher, class Visitor>
[[gnu::always_inline]] inline void drainWithPrefetch(std::vector<Item>& stack, size_t most,
                                                     const Fetcher& fetch, const Visitor& visit) {
  constexpr size_t kQueueLength = 8;
  std::array<Item, kQueueLength> queue{};
  for (size_t head = 0, tail = 0;; ++head) {
    for (; tail - head < kQueueLength && tail < most && !stack.empty(); stack.pop_back()) {
      fetch(stack.back());
      queue[tail++ % kQueueLength] = stack.back();
    }
    if (head == tail) return;
    visit(queue[head % kQueueLength]);
  }
}

}  // namespace demi
