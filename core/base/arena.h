#pragma once

#include <new>
#include <string_view>
#include <type_traits>
#include <utility>

#include "core/base/bits.h"
#include "core/base/pinned.h"

namespace demi {

// Zeroed memory that is freed all at once, without destructors. One thread at a time may use an arena.
class Arena : Pinned {
 public:
  static constexpr size_t kAlignment = 8;

  Arena() = default;
  ~Arena();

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

  size_t reservedBytes() const { return reserved_; }

 private:
  struct Chunk {
    Chunk* previous;
  };

  void* allocateInNewChunk(size_t size);

  std::byte* top_ = nullptr;
  std::byte* end_ = nullptr;
  Chunk* chunks_ = nullptr;
  size_t reserved_ = 0;
};

}  // namespace demi
