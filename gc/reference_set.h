#pragma once

#include <array>
#include <map>
#include <span>
#include <vector>

#include "core/base/bits.h"
#include "core/base/function_ref.h"
#include "core/model/object.h"

namespace demi {

// Reference objects that a collection has come across. They may fill the heap, and a list of them all would
// then take most of that much again outside it. So all but the latest are kept as one bit for each word.
class ReferenceSet {
 public:
  bool isEmpty() const { return listed_.empty() && packed_.empty(); }
  void add(Object* reference) {
    if (listed_.size() == kMostListed) [[unlikely]]
      pack();
    listed_.push_back(reference);
  }
  void takeAllOf(ReferenceSet& other);
  void forEachBatch(FunctionRef<void(std::span<Object* const>)> visit) const;

 private:
  static constexpr size_t kMostListed = 64 * kKB;
  static constexpr size_t kBitsPerEntry = 64;
  static constexpr size_t kEntriesPerBlock = 64;
  static constexpr size_t kWordsPerBlock = kBitsPerEntry * kEntriesPerBlock;
  using Block = std::array<uint64_t, kEntriesPerBlock>;

  void pack();

  std::vector<Object*> listed_;
  // The key is an address, counted in blocks.
  std::map<uintptr_t, Block> packed_;
};

}  // namespace demi
