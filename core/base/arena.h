#pragma once

#include <new>
#include <string_view>
#include <type_traits>
#include <utility>

#include "core/base/bits.h"
#include "core/base/function_ref.h"
#include "core/base/memory_meter.h"
#include "core/base/pinned.h"

namespace demi {

class SnapshotReader;
class SnapshotWriter;

// Zeroed memory that is freed all at once, without destructors. One thread at a time may use an arena.
class Arena : Pinned {
  struct Chunk;

 public:
  static constexpr size_t kAlignment = 8;

  // Chunks grow with the arena, from the first size to the second. With zeros, each block is a chunk.
  struct ChunkSizes {
    uint32_t smallest = 4 * kKB;
    uint32_t largest = 64 * kKB;
  };
  // How far the arena had been filled at some time.
  struct Mark {
    Chunk* chunks;
    std::byte* top;
    std::byte* end;
  };

  Arena() = default;
  Arena(MemoryMeter* meter, ChunkSizes sizes) : sizes_(sizes), reserved_(meter) {}
  ~Arena() {
    if (chunks_ != nullptr) rollBack({});
  }

  // Throws std::bad_alloc when the system has no memory left.
  void* allocate(size_t size) {
    size = alignUp(size, kAlignment);
    if (size > static_cast<size_t>(end_ - top_)) [[unlikely]]
      return allocateInNewChunk(size);
    return std::exchange(top_, top_ + size);
  }

  template <class T, class... Arguments>
  T* make(Arguments&&... arguments) {
    static_assert(std::is_trivially_destructible_v<T> && alignof(T) <= kAlignment);
    return new (allocate(sizeof(T))) T(std::forward<Arguments>(arguments)...);
  }

  // The elements are all zero bytes; no constructor runs.
  template <class T>
  std::span<T> makeArray(size_t count) {
    static_assert(std::is_trivially_destructible_v<T> && alignof(T) <= kAlignment);
    return {static_cast<T*>(allocate(count * sizeof(T))), count};
  }

  template <class Range>
  auto copy(const Range& range) {
    auto result = makeArray<std::remove_cvref_t<decltype(*range.data())>>(range.size());
    if (!result.empty()) std::memcpy(static_cast<void*>(result.data()), range.data(), result.size_bytes());
    return result;
  }

  std::string_view copyText(std::string_view text) { return {copy(text).data(), text.size()}; }

  size_t reservedBytes() const { return reserved_.bytes(); }
  void detachFromMeter() { reserved_.detach(); }

  Mark mark() const { return {.chunks = chunks_, .top = top_, .end = end_}; }
  // Frees all that has been allocated since `mark`.
  void rollBack(const Mark& mark);
  // Takes over the blocks of `other`, which is left empty.
  void adopt(Arena& other);

  // Stretches of memory that between them hold all its blocks.
  void forEachStretch(FunctionRef<void(Bytes)> visit) const;
  // For a snapshot that keeps those. The restored arena has their copies, but neither counts nor frees them.
  void save(SnapshotWriter& out) const;
  void restore(SnapshotReader& in);

 private:
  struct Chunk {
    Chunk* previous;
  };
  struct SavedStretch {
    const uint8_t* start;
    size_t size;
  };

  void* allocateInNewChunk(size_t size);

  std::byte* top_ = nullptr;
  std::byte* end_ = nullptr;
  Chunk* chunks_ = nullptr;
  ChunkSizes sizes_;
  MemoryCharge reserved_;
  std::span<const SavedStretch> saved_;
};

// Has malloc, and the allocator of arenas, give the pages that they hold free back to the system.
void trimAllocators();

}  // namespace demi
