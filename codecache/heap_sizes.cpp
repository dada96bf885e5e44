#include "codecache/heap_sizes.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <stdexcept>

#include "core/base/flags.h"
#include "core/base/machine.h"
#include "core/base/os_memory.h"

namespace demi {
namespace {

// There are a few stubs and no adapters, so their heap is small.
constexpr size_t kLargestDefaultStubHeap = 1 * kMB;
constexpr size_t kDefaultStubHeapShare = 64;
constexpr size_t kSmallestCodeCache = 256 * kKB;
// Any instruction can reach any stub with a 32-bit displacement.
constexpr size_t kLargestCodeCache = 2 * kGB;

// Under RLIMIT_AS, the two views of a cache of the default size take at most an eighth of what is left.
size_t reservedSizeOf(const Flags& flags) {
  constexpr size_t kAddressSpaceDivisor = 16;
  const bool hasGivenSize =
      flags.ReservedCodeCacheSize != Flags{}.ReservedCodeCacheSize ||
      flags.NonNMethodCodeHeapSize + flags.ProfiledCodeHeapSize + flags.NonProfiledCodeHeapSize != 0;
  if (hasGivenSize) return flags.ReservedCodeCacheSize;
  return std::clamp(alignDown(spareAddressSpace() / kAddressSpaceDivisor, kMB), kMB,
                    flags.ReservedCodeCacheSize);
}

[[noreturn]] void refuseHeapSizes(const Flags& flags, std::string_view problem, size_t limit) {
  const size_t sum =
      flags.NonNMethodCodeHeapSize + flags.ProfiledCodeHeapSize + flags.NonProfiledCodeHeapSize;
  throw std::invalid_argument(
      fmt::format("Invalid code heap sizes: NonNMethodCodeHeapSize ({}K) + ProfiledCodeHeapSize ({}K) + "
                  "NonProfiledCodeHeapSize ({}K) = {}K {} ({}K).",
                  flags.NonNMethodCodeHeapSize / kKB, flags.ProfiledCodeHeapSize / kKB,
                  flags.NonProfiledCodeHeapSize / kKB, sum / kKB, problem, limit / kKB));
}

std::array<size_t, 3> chooseHeapSizes(const Flags& flags) {
  std::array sizes{flags.NonNMethodCodeHeapSize, flags.NonProfiledCodeHeapSize, flags.ProfiledCodeHeapSize};
  const size_t reserved = reservedSizeOf(flags);
  const size_t given = sizes[0] + sizes[1] + sizes[2];
  auto open = static_cast<size_t>(std::ranges::count(sizes, 0));
  if (open == 0) {
    // Three sizes make the total, unless that was given too.
    if (given != reserved && reserved != Flags{}.ReservedCodeCacheSize) {
      refuseHeapSizes(flags, "is not equal to ReservedCodeCacheSize", reserved);
    }
    if (given < kSmallestCodeCache)
      refuseHeapSizes(flags, "is less than the smallest code cache", kSmallestCodeCache);
    if (given > kLargestCodeCache)
      refuseHeapSizes(flags, "is greater than the largest code cache", kLargestCodeCache);
    return sizes;
  }
  if (given > reserved) refuseHeapSizes(flags, "is greater than ReservedCodeCacheSize", reserved);

  size_t left = reserved - given;
  for (size_t& size : sizes) {
    if (size != 0) continue;
    size = open == 1 ? left : alignDown(left / open, pageSize());
    if (&size == sizes.data() && open > 1) {
      size = std::min({size, alignUp(reserved / kDefaultStubHeapShare, pageSize()), kLargestDefaultStubHeap});
    }
    left -= size;
    --open;
  }
  return sizes;
}

}  // namespace

std::vector<CodeHeap> makeCodeHeaps(const Flags& flags) {
  std::vector<CodeHeap> heaps;
  const auto add = [&](std::string_view name, size_t size) {
    const size_t start = heaps.empty() ? 0 : heaps.back().range().end();
    heaps.emplace_back(name, CodeRange{.start = start, .size = alignDown(size, pageSize())});
  };
  if (flags.SegmentedCodeCache) {
    const auto [stubs, nonProfiled, profiled] = chooseHeapSizes(flags);
    add("non-nmethods", stubs);
    add("non-profiled nmethods", nonProfiled);
    add("profiled nmethods", profiled);
  } else {
    add("all code", reservedSizeOf(flags));
  }
  return heaps;
}

}  // namespace demi
