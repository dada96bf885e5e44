#pragma once

#include <algorithm>
#include <functional>
#include <string_view>

#include "core/base/arena.h"
#include "core/base/snapshot_reader.h"
#include "core/base/snapshot_writer.h"

namespace demi {

// A hash table from names to pointers that only grows. It is plain data in an arena, so a VM uses that of a
// snapshot where it lies. The names outlive it.
template <class T>
class NameTable {
 public:
  bool isEmpty() const { return count_ == 0; }

  // nullptr if the name is absent.
  T* find(std::string_view name) const { return isEmpty() ? nullptr : placeOf(name, hashOf(name)).value; }

  // The first name with that value, which there is.
  std::string_view nameOf(T* value) const {
    return std::ranges::find(entries_, value, &Entry::value)->name();
  }

  // A name that is there already keeps its value.
  void add(Arena& arena, std::string_view name, T* value) {
    if (count_ >= entries_.size() / 4 * 3) grow(arena);
    const uint32_t hash = hashOf(name);
    Entry& entry = placeOf(name, hash);
    if (entry.value != nullptr) return;
    entry = {.hash = hash, .size = static_cast<uint32_t>(name.size()), .text = name.data(), .value = value};
    ++count_;
  }

  void save(SnapshotWriter& out) const {
    for (const Entry& entry : entries_) {
      if (entry.value != nullptr) out.relocate(entry.value);
      if (entry.size != 0) out.relocate(entry.text);
    }
    out.putPointer(entries_.data());
    out.put(entries_.size());
    out.put(count_);
  }
  void restore(SnapshotReader& in) {
    auto* first = in.take<Entry*>();
    entries_ = {first, in.take<size_t>()};
    in.take(count_);
  }

 private:
  struct Entry {
    uint32_t hash;
    uint32_t size;
    const char* text;
    T* value;  // nullptr if the place is free

    std::string_view name() const { return {text, size}; }
  };

  static uint32_t hashOf(std::string_view name) {
    return static_cast<uint32_t>(std::hash<std::string_view>{}(name));
  }

  Entry& placeOf(std::string_view name, uint32_t hash) const {
    for (size_t at = hash;; ++at) {
      Entry& entry = entries_[at & (entries_.size() - 1)];
      if (entry.value == nullptr || (entry.hash == hash && entry.name() == name)) return entry;
    }
  }

  // The old entries stay in the arena, and all of them together are fewer than the new ones.
  void grow(Arena& arena) {
    constexpr size_t kLeastCapacity = 8;
    const std::span old =
        std::exchange(entries_, arena.makeArray<Entry>(std::max(2 * entries_.size(), kLeastCapacity)));
    for (const Entry& entry : old) {
      if (entry.value != nullptr) placeOf(entry.name(), entry.hash) = entry;
    }
    std::ranges::fill(old, Entry{});
  }

  std::span<Entry> entries_;  // a power of two of them
  size_t count_ = 0;
};

}  // namespace demi
