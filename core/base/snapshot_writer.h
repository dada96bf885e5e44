#pragma once

#include <optional>
#include <ranges>
#include <string_view>
#include <vector>

#include "core/base/bits.h"
#include "core/base/os_memory.h"
#include "core/base/pinned.h"

namespace demi {

// Makes the contents of a snapshot, in two steps. First each part of a VM says which of its memory to *keep*,
// and all that is laid out and copied. Then each part *relocates* the pointers in that memory, which makes
// their copies point at copies, and *puts* the rest of its state in a stream for SnapshotReader.
//
// The contents are made for one address, at which they can be used as they are. A bitmap marks each pointer,
// for when that address is taken.
class SnapshotWriter : Pinned {
 public:
  // Memory of one kind lies together, so that the pages that a VM writes are few.
  enum class Kind : uint8_t {
    Heap,      // each piece starts on a page
    Files,     // it has no pointers, and is never written
    Metadata,  // two addresses that are less than kNearDistance apart stay as far apart
    Roots,
    Room,  // left as zeros, for an object that is constructed anew
  };
  // Compiled code reaches counters and cells from one pointer to a neighbour of theirs.
  static constexpr size_t kNearDistance = 4 * kKB;
  // No system has larger pages.
  static constexpr size_t kPageSize = 64 * kKB;
  // Quickened bytecode has pointers that are aligned no better.
  static constexpr size_t kPointerAlignment = 4;

  // `address` is where the first byte is meant to lie. The contents start with `reserved` unused bytes.
  SnapshotWriter(uintptr_t address, size_t reserved) : address_(address), size_(reserved) {}

  // The first step.
  void keep(Kind kind, const void* start, size_t size);
  // Memory that is no part of the snapshot, but which pointers lead to, and which is meant to lie at `saved`.
  void refer(const void* start, size_t size, uintptr_t saved);
  void layOut();

  // What a pointer becomes. Nothing if it leads to none of that memory.
  std::optional<uintptr_t> savedAddressOf(const void* pointer) const;
  size_t offsetOf(const void* kept) const;
  template <class T>
  T& copyOf(const T& kept) const {
    return *reinterpret_cast<T*>(copies_->begin() + offsetOf(&kept));
  }

  // Each field is in kept memory, and is a pointer, a wrapper of one, a span or a string_view.
  template <class... Fields>
  void relocate(const Fields&... fields) {
    (relocateField(fields), ...);
  }
  void relocateWord(const void* place) { setWord(place, required(loadUnaligned<const void*>(place))); }
  // Makes the copy of a pointer lead to a saved address.
  void setWord(const void* place, uintptr_t saved);

  template <class T>
  void put(const T& value) {
    static_assert(std::is_trivially_copyable_v<T> && !std::is_pointer_v<T>);
    append(&value, sizeof(T));
  }
  void putPointer(const void* pointer) { putSavedAddress(required(pointer)); }
  void putSavedAddress(uintptr_t saved);
  // Returns the saved address of the first element.
  template <std::ranges::contiguous_range Range>
  uintptr_t putArray(const Range& values) {
    static_assert(!std::is_pointer_v<std::ranges::range_value_t<Range>>);
    put(std::size(values));
    return append(std::data(values), std::size(values) * sizeof(*std::data(values)));
  }
  template <class Range>
  void putPointers(const Range& pointers) {
    put(std::size(pointers));
    for (const auto* pointer : pointers) putPointer(pointer);
  }
  void putText(std::string_view text) { putArray(text); }
  // The saved address of whatever is put next.
  uintptr_t position() const { return address_ + size_ + stream_.size(); }

  // The contents are these three in turn. The first ends where the stream starts, and has the heap up to
  // `heapEnd`.
  std::span<std::byte> copies() const { return {copies_->begin(), size_}; }
  std::span<const std::byte> stream() const { return stream_; }
  std::span<const uint64_t> pointerBitmap();
  size_t heapEnd() const { return heapEnd_; }

  // For tests of completeness: the place of a word in `kept` that looks like a pointer into kept memory, but
  // whose copy is still the same. nullptr if there is none.
  const void* findUnrelocated(Kind kind) const;

 private:
  struct Piece {
    uintptr_t start;
    size_t size;
    uintptr_t saved;
    std::optional<Kind> kind;  // none if it is only referred to
  };

  template <class T>
  void relocateField(const T& field) {
    if constexpr (std::ranges::view<T>) {
      relocateView(&field, field.data(), field.empty());
    } else {
      static_assert(sizeof(T) == sizeof(uintptr_t));  // NOLINT(bugprone-sizeof-expression)
      relocateWord(static_cast<const void*>(&field));
    }
  }
  void relocateView(const void* view, const void* data, bool isEmpty);
  const Piece* pieceAt(uintptr_t address) const;
  uintptr_t required(const void* pointer) const;
  uintptr_t append(const void* data, size_t size);
  void markPointer(size_t offset);

  const uintptr_t address_;
  size_t size_;  // of the copies
  size_t heapEnd_ = 0;
  std::vector<Piece> pieces_;  // by address, once they are laid out
  std::optional<VirtualMemory> copies_;
  std::vector<std::byte> stream_;
  std::vector<uint64_t> pointers_;
};

}  // namespace demi
