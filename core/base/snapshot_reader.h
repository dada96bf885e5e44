#pragma once

#include <string_view>

#include "core/base/bits.h"

namespace demi {

// Takes what a SnapshotWriter has put in its stream, in the same order. The stream has been checked and
// relocated by now. It lasts as long as its VM, which may go on using the arrays where they lie.
class SnapshotReader {
 public:
  // Of each thing in the stream.
  static constexpr size_t kAlignment = 8;

  explicit SnapshotReader(std::byte* stream) : next_(stream) {}

  template <class T>
  T take() {
    return loadUnaligned<T>(skip(sizeof(T)));  // NOLINT(bugprone-sizeof-expression): T may be a pointer
  }
  template <class T>
  void take(T& value) {
    value = take<T>();
  }
  template <class T>
  std::span<T> takeArray() {
    const auto count = take<size_t>();
    return {reinterpret_cast<T*>(skip(count * sizeof(T))), count};  // NOLINT(bugprone-sizeof-expression)
  }
  std::string_view takeText() {
    const std::span text = takeArray<char>();
    return {text.data(), text.size()};
  }

 private:
  std::byte* skip(size_t size) {
    next_ += alignUp(size, kAlignment);
    return next_ - alignUp(size, kAlignment);
  }

  std::byte* next_;
};

}  // namespace demi
