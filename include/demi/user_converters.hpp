// Lets a host's own types cross wherever those of demi.hpp do. Both forms go outside any namespace, and
// before the first call that uses the type.
//
// A struct stands for a record. List its members in the order of the record's components:
//
//   DEMI_RECORD(Point, "game.Point", &Point::x, &Point::y);
//
// Any other type gets a Converter, which needs only the function for each direction that it is used in:
//
//   template <>
//   struct demi::Converter<Color> {
//     static constexpr const char* kClass = "java.awt.Color";
//     static Object toJava(const Class& type, const Color& color) { return type.create(color.rgb); }
//     static Color fromJava(const Object& color) { return {color.call<int>("getRGB")}; }
//   };
//
// `type` is kClass, as the class whose method or field is being used would find it. `toJava` may return any
// type that can cross. `fromJava` never gets null: that needs a std::optional.
#pragma once

#include <demi/demi.h>

#include <demi/demi.hpp>
#include <string>
#include <utility>

// NOLINTBEGIN(modernize-concat-nested-namespaces,modernize-avoid-c-arrays): this is C++17, and takes literals
namespace demi {
inline namespace v2 {

namespace detail {

template <class T>
struct UserConversion : ReferenceConversion<true> {
  static std::string descriptor() { return descriptorOfClass(Converter<T>::kClass); }

  static demi_ref make(const Link& link, const T& value, const Target& target) {
    const Class type = findClass(link, Converter<T>::kClass, target.loader);
    return toValue(link, Converter<T>::toJava(type, value),
                   target.type == DEMI_REF ? target : target.inner(false))
        .as.ref;
  }
  static T read(const Link& link, demi_ref object) {
    if (object.id == 0)
      throw Error("java.lang.ClassCastException",
                  std::string("The object is null, not ") + Converter<T>::kClass);
    return Converter<T>::fromJava(Conversion<Object>::read(link, object));
  }
};

}  // namespace detail

// The two functions of a Converter for a record. T must have a default constructor.
template <class T, auto... kMembers>
struct RecordConverter {
  static Object toJava(const Class& type, const T& value) {
    // Another constructor might suit the members' types better, but would give them another meaning.
    demi_method* canonical = nullptr;
    detail::check(demi_find_canonical_constructor(type.vm(), type.ref(), &canonical));
    return Method<Object(decltype(value.*kMembers)...)>(type.link(), canonical)(value.*kMembers...);
  }

  static T fromJava(const Object& record) {
    const detail::Link link = record.link();
    detail::Values<sizeof...(kMembers)> components(link);
    detail::check(demi_get_components(record.vm(), record.ref(), Converter<T>::kClass, components.at.data(),
                                      components.at.size()));
    T value{};
    size_t next = 0;
    ((value.*kMembers = components.template take<std::decay_t<decltype(value.*kMembers)>>(next++)), ...);
    return value;
  }
};

}  // namespace v2
}  // namespace demi
// NOLINTEND(modernize-concat-nested-namespaces,modernize-avoid-c-arrays)

#define DEMI_RECORD(Struct, className, ...)                                     \
  template <>                                                                   \
  struct demi::Converter<Struct> : demi::RecordConverter<Struct, __VA_ARGS__> { \
    static constexpr const char* kClass = className;                            \
  }
