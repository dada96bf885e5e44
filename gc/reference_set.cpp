#include "gc/reference_set.h"

#include <bit>

namespace demi {

void ReferenceSet::pack() {
  auto block = packed_.end();
  for (const Object* reference : listed_) {
    const uintptr_t word = reinterpret_cast<uintptr_t>(reference) >> kObjectAlignmentShift;
    const uintptr_t key = word / kWordsPerBlock;
    if (block == packed_.end() || block->first != key) block = packed_.try_emplace(key).first;
    block->second[word % kWordsPerBlock / kBitsPerEntry] |= uint64_t{1} << (word % kBitsPerEntry);
  }
  listed_.clear();
}

void ReferenceSet::takeAllOf(ReferenceSet& other) {
  for (Object* reference : other.listed_) add(reference);
  other.listed_.clear();
  // This leaves behind the blocks that both have.
  packed_.merge(other.packed_);
  for (const auto& [key, theirs] : other.packed_) {
    Block& ours = packed_.at(key);
    for (size_t entry = 0; entry < kEntriesPerBlock; ++entry) ours[entry] |= theirs[entry];
  }
  other.packed_.clear();
}

void ReferenceSet::forEachBatch(FunctionRef<void(std::span<Object* const>)> visit) const {
  if (!listed_.empty()) visit(listed_);
  std::vector<Object*> batch;
  for (const auto& [key, block] : packed_) {
    if (batch.size() + kWordsPerBlock > kMostListed) {
      visit(batch);
      batch.clear();
    }
    for (size_t entry = 0; entry < kEntriesPerBlock; ++entry) {
      for (uint64_t bits = block[entry]; bits != 0; bits &= bits - 1) {
        const uintptr_t word =
            (key * kWordsPerBlock) + (entry * kBitsPerEntry) + static_cast<size_t>(std::countr_zero(bits));
        batch.push_back(std::bit_cast<Object*>(word << kObjectAlignmentShift));
      }
    }
  }
  if (!batch.empty()) visit(batch);
}

}  // namespace demi
