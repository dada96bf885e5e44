#pragma once

#include <type_traits>

#include "core/base/check.h"
#include "core/model/thread.h"

namespace demi {

// A reference that stays right across collections. Each handle is itself a root of its thread's stack, so
// handles are copied, returned and kept in containers like any value; but only by that thread, and not while
// it blocks.
class Handle {
 public:
  // A null handle belongs to no thread.
  Handle() = default;
  Handle(Thread& thread, Ref ref) { attach(&thread, ref); }
  Handle(const Handle& other) { attach(other.thread_, other.ref_); }
  Handle& operator=(const Handle& other) {
    if (this != &other) {
      detach();
      attach(other.thread_, other.ref_);
    }
    return *this;
  }
  ~Handle() { detach(); }

  explicit operator bool() const { return ref_ != Ref::Null; }
  bool operator==(const Handle& other) const { return ref_ == other.ref_; }

  BareRef ref() const {
    if (ref_ != Ref::Null) assertNotBlocking();
    return ref_;
  }
  BarePtr<Object> object() const { return BarePtr(address()); }

  // Of a handle that is not null.
  Thread& thread() const { return *thread_; }
  Class& type() const { return thread_->heap.classOf(address()); }

  // T is a primitive type, a pointer, Handle or BareRef.
  template <class T>
  T get(size_t offset) const {
    if constexpr (std::is_same_v<T, Handle>) {
      return Handle(*thread_, load<Ref>(offset));
    } else if constexpr (std::is_same_v<T, BareRef>) {
      return load<Ref>(offset);
    } else {
      return load<T>(offset);
    }
  }
  template <class T>
  void set(size_t offset, T value) const {
    static_assert(!std::is_convertible_v<T, Ref>, "references are stored from handles");
    __atomic_store(address()->at<T>(offset), &value, __ATOMIC_RELEASE);
  }
  void set(size_t offset, const Handle& value) const {
    thread_->heap.store(address()->at<Ref>(offset), value.ref_);
  }

  // Arrays. Only assertions check the bounds, and nothing checks the class of a value.
  int32_t length() const { return static_cast<Array*>(address())->length; }
  template <class T>
  BareSpan<T> elements() const {
    static_assert(std::is_arithmetic_v<T>);
    DEMI_ASSERT(hasElementsOfAtLeast(sizeof(T)));
    return {BarePtr(static_cast<Array*>(address())->data<T>()), static_cast<size_t>(length())};
  }
  Handle element(size_t index) const { return get<Handle>(offsetOfElement(index)); }
  void setElement(size_t index, const Handle& value) const { set(offsetOfElement(index), value); }

  template <class Visitor>
  static void visitAll(const ExecutionStack& stack, const Visitor& visit) {
    for (Handle* handle = stack.handles; handle != nullptr; handle = handle->older_) visit(handle->ref_);
  }

 private:
  Object* address() const {
    DEMI_ASSERT(ref_ != Ref::Null);
    assertNotBlocking();
    return thread_->heap.decode(ref_);
  }
  bool hasElementsOfAtLeast(size_t size) const;
  size_t offsetOfElement(size_t index) const {
    DEMI_ASSERT(hasElementsOfAtLeast(sizeof(Ref)) && index < static_cast<size_t>(length()));
    return Array::kDataOffset + (index * sizeof(Ref));
  }
  template <class T>
  T load(size_t offset) const {
    T value;
    __atomic_load(address()->at<T>(offset), &value, __ATOMIC_ACQUIRE);
    return value;
  }
  void attach(Thread* thread, Ref ref);
  void detach();

  Thread* thread_ = nullptr;
  Handle* older_ = nullptr;
  Handle* newer_ = nullptr;
  // The collector updates const handles too.
  mutable Ref ref_ = Ref::Null;
};

}  // namespace demi
