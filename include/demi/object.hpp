// A part of demi.hpp, which is the header to include: errors, and references to Java objects.
#pragma once

#include <demi/demi.h>

#include <memory>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>

// NOLINTBEGIN(modernize-concat-nested-namespaces): this is C++17
namespace demi {
// The number goes up in each release that changes a class's layout or an inline function's meaning, so that
// the linker never mixes the code of two versions.
inline namespace v2 {

class Class;
class Object;
template <class T>
class Elements;
template <class T>
class ElementIterator;
template <class T, auto... kMembers>
struct RecordConverter;

class Error : public std::runtime_error {
 public:
  // These two are for a callback to throw into Java: a new exception, or one that exists. Any other C++
  // exception becomes a RuntimeException.
  Error(const std::string& className, const std::string& message)
      : Error(demi_error_new(className.c_str(), message.c_str())) {}
  explicit Error(const Object& throwable);
  // Takes the error over.
  explicit Error(demi_error* error)
      : std::runtime_error(demi_error_get_message(error)), error_(error, demi_error_free) {}

  demi_error_kind kind() const { return demi_error_get_kind(get()); }
  const char* stackTrace() const { return demi_error_get_stack_trace(get()); }
  int exitStatus() const { return demi_error_get_exit_status(get()); }
  const demi_error* get() const { return error_.get(); }

 private:
  std::shared_ptr<demi_error> error_;
};

namespace detail {

inline void check(demi_error* error) {
  if (error != nullptr) throw Error(error);
}

// Null once the VM has been destroyed, so that what outlives it is harmless.
using Link = std::shared_ptr<demi_vm*>;

inline demi_vm* vmOf(const Link& link) { return link ? *link : nullptr; }

// Copies text that Demi returned, and frees it.
inline std::string takeText(char* text, size_t size = std::string::npos) {
  const std::unique_ptr<char, void (*)(char*)> owner(text, demi_free);
  return size == std::string::npos ? std::string(text) : std::string(text, size);
}

}  // namespace detail

// A reference to a Java object, or null. Copies share one demi_ref.
class Object {
 public:
  Object() = default;
  // Takes `owned` over.
  Object(detail::Link link, demi_ref owned) : shared_(std::make_shared<Shared>(std::move(link), owned)) {}

  explicit operator bool() const { return ref().id != 0; }
  demi_ref ref() const { return shared_ ? shared_->ref : demi_ref{}; }
  // As Java's ==.
  bool operator==(const Object& other) const {
    bool same = !*this && !other;
    if (*this && other) detail::check(demi_is_same(vm(), ref(), other.ref(), &same));
    return same;
  }
  bool operator!=(const Object& other) const { return !(*this == other); }

  Class getClass() const;
  // These look the member up on every use. Class::method gives something quicker.
  template <class Result = void, class... Arguments>
  Result call(const std::string& name, const Arguments&... arguments) const;
  template <class T>
  T get(const std::string& field) const;
  template <class T>
  void set(const std::string& field, const T& value) const;

  // As any of the types at the top of demi.hpp: a String as std::string, an Integer as int, and so on.
  template <class T>
  T as() const;

  // For a range-for over an Iterable: `for (demi::Object item : list)`, or `for (int n : list.each<int>())`.
  ElementIterator<Object> begin() const;
  ElementIterator<Object> end() const;
  template <class T>
  Elements<T> each() const;

 protected:
  friend class Error;
  template <class T>
  friend class ElementIterator;
  template <class T, auto... kMembers>
  friend struct RecordConverter;

  detail::Link link() const { return shared_ ? shared_->link : nullptr; }
  demi_vm* vm() const {
    if (!shared_) throw Error("java.lang.NullPointerException", "The demi::Object is null");
    return detail::vmOf(shared_->link);
  }

 private:
  struct Shared {
    Shared(detail::Link owner, demi_ref owned) : link(std::move(owner)), ref(owned) {}
    Shared(const Shared&) = delete;
    Shared& operator=(const Shared&) = delete;
    ~Shared() { demi_release(detail::vmOf(link), ref); }

    detail::Link link;
    demi_ref ref;
  };

  std::shared_ptr<Shared> shared_;
};

inline Error::Error(const Object& throwable)
    : Error(demi_error_from_exception(throwable.vm(), throwable.ref())) {}

}  // namespace v2
}  // namespace demi
// NOLINTEND(modernize-concat-nested-namespaces)
