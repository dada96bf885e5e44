#pragma once

#include "core/base/arena.h"
#include "core/base/check.h"

namespace demi::ir {

// A growable array in an arena. Copies share their elements.
template <class T>
class List {
 public:
  List() = default;
  explicit List(std::span<T> elements)
      : data_(elements.data()), size_(static_cast<uint32_t>(elements.size())), capacity_(size_) {}

  uint32_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  T* data() const { return data_; }
  T* begin() const { return data_; }
  T* end() const { return data_ + size_; }
  T& operator[](size_t index) const {
    DEMI_ASSERT(index < size_);
    return data_[index];
  }
  T& back() const { return (*this)[size_ - 1]; }

  uint32_t indexOf(const T& element) const {
    uint32_t index = 0;
    while ((*this)[index] != element) ++index;
    return index;
  }

  void add(Arena& arena, T element) {
    if (size_ == capacity_) {
      capacity_ = capacity_ == 0 ? 2 : capacity_ * 2;
      T* grown = arena.makeArray<T>(capacity_).data();
      for (uint32_t i = 0; i < size_; ++i) grown[i] = data_[i];
      data_ = grown;
    }
    data_[size_++] = element;
  }
  // The last element takes its place.
  void removeAt(uint32_t index) {
    (*this)[index] = back();
    --size_;
  }
  void truncate(uint32_t size) { size_ = size; }

 private:
  T* data_ = nullptr;
  uint32_t size_ = 0;
  uint32_t capacity_ = 0;
};

}  // namespace demi::ir
