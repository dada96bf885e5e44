#pragma once

#include "core/base/os_memory.h"
#include "core/model/object.h"

namespace demi {

// A bit for each word of the heap. Any thread may read it while another writes.
class HeapBitmap : Pinned {
 public:
  explicit HeapBitmap(size_t heapBytes)
      : memory_(heapBytes / kObjectAlignment / 8), words_(reinterpret_cast<uint64_t*>(memory_.begin())) {}

  bool has(Ref ref) const { return (__atomic_load_n(wordOf(ref), __ATOMIC_RELAXED) & maskOf(ref)) != 0; }
  // For a bitmap with one writer: sets the bits of `size` bytes.
  void set(Ref ref, size_t size) const {
    size_t first = static_cast<uint32_t>(ref) % kWordBits;
    size_t end = first + (size / kObjectAlignment);
    uint64_t* word = wordOf(ref);
    for (; end > kWordBits; end -= kWordBits, first = 0) add(word++, UINT64_MAX << first);
    add(word, (UINT64_MAX << first) & (UINT64_MAX >> (kWordBits - end)));
  }
  // For one with several. Returns whether this call set the bit.
  bool claim(Ref ref) const {
    return !has(ref) && (__atomic_fetch_or(wordOf(ref), maskOf(ref), __ATOMIC_RELAXED) & maskOf(ref)) == 0;
  }

  // The offset of the first word in [from, to) whose bit is `value`, or `to`.
  size_t find(bool value, size_t from, size_t to) const {
    const uint64_t flip = value ? 0 : UINT64_MAX;
    for (size_t bit = from / kObjectAlignment; bit * kObjectAlignment < to;
         bit = alignUp(bit + 1, kWordBits)) {
      const uint64_t rest = (words_[bit / kWordBits] ^ flip) >> (bit % kWordBits);
      if (rest == 0) continue;
      const size_t found = (bit + static_cast<size_t>(std::countr_zero(rest))) * kObjectAlignment;
      return found < to ? found : to;
    }
    return to;
  }

 private:
  static constexpr size_t kWordBits = 64;

  static void add(uint64_t* word, uint64_t bits) { __atomic_store_n(word, *word | bits, __ATOMIC_RELAXED); }
  uint64_t* wordOf(Ref ref) const { return words_ + (static_cast<uint32_t>(ref) / kWordBits); }
  static uint64_t maskOf(Ref ref) { return uint64_t{1} << (static_cast<uint32_t>(ref) % kWordBits); }

  VirtualMemory memory_;
  uint64_t* words_;
};

}  // namespace demi
