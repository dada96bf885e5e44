#pragma once

#include <compare>
#include <cstring>
#include <span>
#include <type_traits>

#include "core/model/object.h"
#include "core/model/safepoint_checks.h"

// A *bare* reference or pointer is one that the collector does not know of. It costs less than a Handle, but
// is right only until its thread's next safepoint. With assertions, these types fail when they are used after
// a possible one; without, each is the plain value and nothing more.
//
// The *raw* forms, which nothing checks, are a Ref in a variable, an Object* and a std::span of elements.
// runtime/ may have those only while a NoSafepointScope is open, and tools/check_references.py sees to that.
namespace demi {

// The type of a reference in a local variable, a parameter or a result. It converts from the Ref in a field,
// a frame or a root, and back to be stored in one.
class BareRef {
 public:
  BareRef(Ref ref = Ref::Null) : ref_(ref) {}

  operator Ref() const {
    if (ref_ != Ref::Null) stamp_.check();
    return ref_;
  }

 private:
  Ref ref_;
  [[no_unique_address]] SafepointStamp stamp_;
};

// A pointer to an object or to an element of an array, and BareSpan's iterator. It gives an element only by
// value, since nothing could check a C++ reference to one.
template <class T>
class BarePtr {
 public:
  using value_type = std::remove_const_t<T>;
  using difference_type = ptrdiff_t;

  BarePtr() = default;
  explicit BarePtr(T* address) : address_(address) {}

  // For atomic operations, system calls and libraries. The scope has to outlive the statement.
  T* raw(const NoSafepointScope& /*open*/) const { return checked(); }
  T* raw(const NoSafepointScope&&) const = delete;
  // For a caller that keeps collections off in some other way, as JNI's critical regions do.
  T* unchecked() const { return checked(); }

  explicit operator bool() const { return address_ != nullptr; }
  T* operator->() const
    requires std::is_class_v<T>
  {
    return checked();
  }
  value_type operator*() const
    requires std::is_scalar_v<T>
  {
    return *checked();
  }
  value_type operator[](ptrdiff_t index) const
    requires std::is_scalar_v<T>
  {
    return checked()[index];
  }

  BarePtr& operator+=(ptrdiff_t count) {
    address_ = checked() + count;
    return *this;
  }
  BarePtr& operator-=(ptrdiff_t count) { return *this += -count; }
  BarePtr& operator++() { return *this += 1; }
  BarePtr& operator--() { return *this -= 1; }
  BarePtr operator++(int) { return (*this += 1) - 1; }
  BarePtr operator--(int) { return (*this -= 1) + 1; }
  friend BarePtr operator+(BarePtr pointer, ptrdiff_t count) { return pointer += count; }
  friend BarePtr operator+(ptrdiff_t count, BarePtr pointer) { return pointer += count; }
  friend BarePtr operator-(BarePtr pointer, ptrdiff_t count) { return pointer -= count; }
  friend ptrdiff_t operator-(BarePtr a, BarePtr b) { return a.checked() - b.checked(); }
  friend bool operator==(BarePtr a, BarePtr b) { return a.checked() == b.checked(); }
  friend std::strong_ordering operator<=>(BarePtr a, BarePtr b) { return a.checked() <=> b.checked(); }

 private:
  T* checked() const {
    if (address_ != nullptr) stamp_.check();
    return address_;
  }

  T* address_ = nullptr;
  [[no_unique_address]] SafepointStamp stamp_;
};

// Some elements of an array. It is no contiguous range, so that it does not convert to a std::span.
template <class T>
class BareSpan {
 public:
  BareSpan(BarePtr<T> start, size_t size) : start_(start), size_(size) {}

  std::span<T> raw(const NoSafepointScope& open) const { return {start_.raw(open), size_}; }
  std::span<T> raw(const NoSafepointScope&&) const = delete;

  size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  BarePtr<T> data() const { return start_; }
  BarePtr<T> begin() const { return start_; }
  BarePtr<T> end() const { return start_ + size_; }
  T operator[](size_t index) const {
    DEMI_ASSERT(index < size_);
    return start_[index];
  }
  void set(size_t index, T value) const {
    DEMI_ASSERT(index < size_);
    start_.unchecked()[index] = value;
  }
  void fill(T value) const {
    for (size_t i = 0; i < size_; ++i) set(i, value);
  }
  BareSpan subspan(size_t offset, size_t count) const {
    DEMI_ASSERT(offset <= size_ && count <= size_ - offset);
    return {start_ + offset, count};
  }

  // Each copies size() elements in bulk, where std::copy would take them one by one.
  void copyFrom(const T* source) const
    requires std::is_arithmetic_v<T>
  {
    if (size_ != 0) std::memmove(start_.unchecked(), source, size_ * sizeof(T));
  }
  void copyTo(T* destination) const
    requires std::is_arithmetic_v<T>
  {
    if (size_ != 0) std::memmove(destination, start_.unchecked(), size_ * sizeof(T));
  }

 private:
  BarePtr<T> start_;
  size_t size_;
};

static_assert(std::is_trivially_copyable_v<BareRef> && std::is_trivially_copyable_v<BareSpan<char>>);
static_assert(kAssertions || (sizeof(BareRef) == sizeof(Ref) && sizeof(BarePtr<Object>) == sizeof(void*) &&
                              sizeof(BareSpan<char>) == sizeof(std::span<char>)));

}  // namespace demi
