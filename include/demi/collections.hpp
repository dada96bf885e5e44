// A part of demi.hpp, which is the header to include: maps, and loops over an Iterable.
#pragma once

#include <demi/demi.h>

#include <cstddef>
#include <demi/converters.hpp>
#include <demi/members.hpp>
#include <demi/object.hpp>
#include <iterator>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

// NOLINTBEGIN(modernize-concat-nested-namespaces,modernize-avoid-c-arrays): this is C++17, and takes literals
namespace demi {
inline namespace v2 {

namespace detail {

inline Class findClass(const Link& link, const char* name, const Object& loader = {}) {
  return {link, newReference(link, demi_find_class, loader.ref(), name)};
}

// The JDK's class of that name, of which `object` must be an instance.
inline Class requiredClassOf(const Link& link, const Object& object, const char* className) {
  if (Class type = findClass(link, className); type.isInstance(object)) return type;
  const std::string actual = object ? object.getClass().call<std::string>("getName") : "null";
  throw Error("java.lang.ClassCastException", "The object is " + actual + ", not " + className);
}

// Any container with keys and mapped values. Java gets them in the container's order.
template <class T>
struct Conversion<T, std::enable_if_t<shapeOfType<T>() == Shape::Map>> : ReferenceConversion<true> {
  static std::string descriptor() { return "Ljava/util/LinkedHashMap;"; }

  static demi_ref make(const Link& link, const T& entries, const Target& target) {
    const Class type = findClass(link, "java.util.LinkedHashMap");
    const auto put = type.method<void(Object, Object)>("put");
    const Object map = type.create();
    const Target inner = target.inner(true);
    for (const auto& [key, value] : entries) {
      const Object javaKey(link, toValue(link, key, inner).as.ref);
      put(map, javaKey, Object(link, toValue(link, value, inner).as.ref));
    }
    requireAllKept(entries.size(), static_cast<size_t>(map.call<int>("size")), "Java");
    return newReference(link, demi_retain, map.ref());
  }

  static T read(const Link& link, demi_ref reference) {
    const Object map = Conversion<Object>::read(link, reference);
    const auto entriesOf =
        requiredClassOf(link, map, "java.util.Map").method<std::vector<Object>()>("entrySet");
    const Class entryType = findClass(link, "java.util.Map$Entry");
    const auto keyOf = entryType.method<typename T::key_type()>("getKey", "()*");
    const auto valueOf = entryType.method<typename T::mapped_type()>("getValue", "()*");
    const std::vector<Object> javaEntries = entriesOf(map);
    T entries;
    for (const Object& entry : javaEntries) entries.emplace(keyOf(entry), valueOf(entry));
    requireAllKept(javaEntries.size(), entries.size(), "C++");
    return entries;
  }

 private:
  // Keys that differ in one language may be equal in the other.
  static void requireAllKept(size_t given, size_t kept, const char* language) {
    if (kept == given) return;
    throw Error("java.lang.IllegalArgumentException",
                "The map would keep " + std::to_string(kept) + " of its " + std::to_string(given) +
                    " entries, since some keys are equal in " + language);
  }
};

}  // namespace detail

// Takes one element at a time from a Java Iterator, so the Iterable may be endless.
template <class T>
class ElementIterator {
 public:
  using iterator_category = std::input_iterator_tag;
  using value_type = T;
  using difference_type = std::ptrdiff_t;
  using pointer = const T*;
  using reference = const T&;

  // The end of any Iterable.
  ElementIterator() = default;
  explicit ElementIterator(const Object& iterable) {
    if (!iterable) throw Error("java.lang.NullPointerException", "The Iterable is null");
    const Class iterableType = detail::requiredClassOf(iterable.link(), iterable, "java.lang.Iterable");
    const Class type = detail::findClass(iterable.link(), "java.util.Iterator");
    hasNext_ = type.method<bool()>("hasNext");
    next_ = type.method<T()>("next", "()*");
    iterator_ = iterableType.method<Object()>("iterator")(iterable);
    ++*this;
  }

  const T& operator*() const { return *element_; }
  const T* operator->() const { return &*element_; }
  ElementIterator& operator++() {
    element_.reset();
    if (hasNext_(iterator_)) element_.emplace(next_(iterator_));
    return *this;
  }
  ElementIterator operator++(int) {
    ElementIterator before = *this;
    ++*this;
    return before;
  }
  // Only a comparison with the end means anything.
  bool operator==(const ElementIterator& other) const {
    return element_.has_value() == other.element_.has_value();
  }
  bool operator!=(const ElementIterator& other) const { return !(*this == other); }

 private:
  Object iterator_;
  Method<bool()> hasNext_;
  Method<T()> next_;
  std::optional<T> element_;
};

template <class T>
class Elements {
 public:
  explicit Elements(Object iterable) : iterable_(std::move(iterable)) {}

  ElementIterator<T> begin() const { return ElementIterator<T>(iterable_); }
  ElementIterator<T> end() const { return {}; }

 private:
  Object iterable_;
};

inline ElementIterator<Object> Object::begin() const { return ElementIterator<Object>(*this); }
inline ElementIterator<Object> Object::end() const { return {}; }

template <class T>
Elements<T> Object::each() const {
  return Elements<T>(*this);
}

}  // namespace v2
}  // namespace demi
// NOLINTEND(modernize-concat-nested-namespaces,modernize-avoid-c-arrays)
