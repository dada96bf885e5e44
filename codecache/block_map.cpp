#include "codecache/block_map.h"

#include <algorithm>

#include "codecache/code_blob.h"

namespace demi {
namespace {

constexpr size_t kStartsPerWord = 64;
constexpr size_t kBytesPerMapWord = kStartsPerWord * CodeBlob::kAlignment;

uint64_t startBitOf(size_t offset) { return uint64_t{1} << (offset / CodeBlob::kAlignment % kStartsPerWord); }

size_t startOffsetOf(size_t word, int bit) {
  return (word * kBytesPerMapWord) + (static_cast<size_t>(bit) * CodeBlob::kAlignment);
}

}  // namespace

BlockMap::BlockMap(size_t cacheSize) : memory_(((cacheSize / kBytesPerMapWord) + 1) * sizeof(uint64_t)) {}

void BlockMap::add(size_t start) {
  __atomic_fetch_or(words() + (start / kBytesPerMapWord), startBitOf(start), __ATOMIC_RELEASE);
}

void BlockMap::remove(size_t start) {
  __atomic_fetch_and(words() + (start / kBytesPerMapWord), ~startBitOf(start), __ATOMIC_RELEASE);
}

std::optional<size_t> BlockMap::startAtOrBefore(size_t offset) const {
  size_t index = offset / kBytesPerMapWord;
  uint64_t bits = word(index) & ((startBitOf(offset) * 2) - 1);
  while (bits == 0) {
    if (index == 0) return std::nullopt;
    bits = word(--index);
  }
  return startOffsetOf(index, static_cast<int>(std::bit_width(bits)) - 1);
}

size_t BlockMap::startAtOrAfter(size_t offset, size_t limit) const {
  size_t index = offset / kBytesPerMapWord;
  uint64_t bits = word(index) & ~(startBitOf(offset) - 1);
  while (bits == 0) {
    if (++index * kBytesPerMapWord >= limit) return limit;
    bits = word(index);
  }
  return std::min(limit, startOffsetOf(index, std::countr_zero(bits)));
}

}  // namespace demi
