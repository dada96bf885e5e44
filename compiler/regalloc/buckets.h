#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace demi::lir {

// Items grouped by a small key, in one array. Each group keeps the order in which its items were added.
template <class Item>
class Buckets {
 public:
  void add(uint32_t key, Item item) { added_.push_back({key, item}); }
  size_t size() const { return added_.size(); }

  // Ends the adding and begins the reading.
  void group(size_t keyCount) {
    starts_.assign(keyCount + 2, 0);
    for (const Entry& entry : added_) ++starts_[entry.key + 2];
    for (size_t key = 2; key < starts_.size(); ++key) starts_[key] += starts_[key - 1];
    items_.resize(added_.size());
    for (const Entry& entry : added_) items_[starts_[entry.key + 1]++] = entry.item;
  }

  std::span<const Item> operator[](uint32_t key) const {
    return {items_.data() + starts_[key], items_.data() + starts_[key + 1]};
  }

 private:
  struct Entry {
    uint32_t key;
    Item item;
  };

  std::vector<Entry> added_;
  std::vector<uint32_t> starts_;
  std::vector<Item> items_;
};

}  // namespace demi::lir
