// A part of demi.hpp, which is the header to include, and whose top lists the types: how C++ values become
// Java values, and the reverse.
#pragma once

#include <demi/demi.h>

#include <algorithm>
#include <cstring>
#include <demi/object.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

// NOLINTBEGIN(modernize-concat-nested-namespaces,modernize-avoid-c-arrays): this is C++17, and takes literals
namespace demi {
inline namespace v1 {

namespace detail {

// For each C++ type: its demi_type and descriptor. For references also `read`, and `make`, which gives a new
// one.
template <demi_type kJavaType, char kLetter>
struct Primitive {
  static constexpr demi_type kType = kJavaType;
  static std::string descriptor() { return {kLetter}; }
};
// clang-format off
template <> struct Converter<void> : Primitive<DEMI_VOID, 'V'> {};
template <> struct Converter<bool> : Primitive<DEMI_BOOLEAN, 'Z'> {};
template <> struct Converter<int8_t> : Primitive<DEMI_BYTE, 'B'> {};
template <> struct Converter<uint8_t> : Primitive<DEMI_BYTE, 'B'> {};
template <> struct Converter<char16_t> : Primitive<DEMI_CHAR, 'C'> {};
template <> struct Converter<int16_t> : Primitive<DEMI_SHORT, 'S'> {};
template <> struct Converter<int32_t> : Primitive<DEMI_INT, 'I'> {};
template <> struct Converter<long> : Primitive<DEMI_LONG, 'J'> {};
template <> struct Converter<long long> : Primitive<DEMI_LONG, 'J'> {};
template <> struct Converter<float> : Primitive<DEMI_FLOAT, 'F'> {};
template <> struct Converter<double> : Primitive<DEMI_DOUBLE, 'D'> {};
// clang-format on

template <>
struct Converter<std::nullptr_t> {
  static constexpr demi_type kType = DEMI_REF;
  static std::string descriptor() { return "*"; }
  static demi_ref make(const Link& /*link*/, std::nullptr_t /*null*/) { return {}; }
};

template <class T>
struct Converter<
    T, std::enable_if_t<std::is_convertible_v<const T&, std::string_view> && !std::is_null_pointer_v<T>>> {
  static constexpr demi_type kType = DEMI_REF;
  static std::string descriptor() { return "Ljava/lang/String;"; }
  static demi_ref make(const Link& link, const T& value) {
    if constexpr (std::is_pointer_v<T>) {
      if (value == nullptr) return {};
    }
    const std::string_view text = value;
    demi_ref string{};
    check(demi_new_string(vmOf(link), text.data(), text.size(), &string));
    return string;
  }
  static std::string read(const Link& link, demi_ref string) {
    static_assert(std::is_same_v<T, std::string>, "only a std::string can own the text");
    char* text = nullptr;
    size_t size = 0;
    check(demi_get_string(vmOf(link), string, &text, &size));
    return takeText(text, size);
  }
};

template <class T>
struct Converter<std::optional<T>> : Converter<T> {
  static_assert(Converter<T>::kType == DEMI_REF, "a primitive cannot be null");
  static demi_ref make(const Link& link, const std::optional<T>& value) {
    return value ? Converter<T>::make(link, *value) : demi_ref{};
  }
  static std::optional<T> read(const Link& link, demi_ref object) {
    return object.id != 0 ? std::optional<T>(Converter<T>::read(link, object)) : std::nullopt;
  }
};

template <class T>
struct Converter<T, std::enable_if_t<std::is_base_of_v<Object, T>>> {
  static constexpr demi_type kType = DEMI_REF;
  static std::string descriptor() { return "*"; }
  static demi_ref make(const Link& link, const Object& object) { return retain(link, object.ref()); }
  static T read(const Link& link, demi_ref object) { return T(link, retain(link, object)); }

 private:
  static demi_ref retain(const Link& link, demi_ref object) {
    demi_ref copy{};
    check(demi_retain(vmOf(link), object, &copy));
    return copy;
  }
};

template <class T>
struct Converter<std::vector<T>> {
  using Element = Converter<T>;
  static_assert(!std::is_same_v<T, bool>, "a std::vector<bool> is not an array");
  static constexpr demi_type kType = DEMI_REF;
  static std::string descriptor() { return "[" + Element::descriptor(); }

  static demi_ref make(const Link& link, const std::vector<T>& values) {
    demi_vm* vm = vmOf(link);
    demi_ref made{};
    check(demi_new_array(vm, Element::kType, elementClass(link).ref(), values.size(), &made));
    const Object array(link, made);
    if constexpr (Element::kType != DEMI_REF) {
      check(demi_write_array(vm, made, Element::kType, 0, values.size(), values.data()));
    } else {
      for (size_t i = 0; i < values.size(); ++i) {
        const demi_ref element = Element::make(link, values[i]);
        const Object owner(link, element);
        check(demi_write_array(vm, made, DEMI_REF, i, 1, &element));
      }
    }
    return Converter<Object>::make(link, array);
  }

  static std::vector<T> read(const Link& link, demi_ref array) {
    size_t length = 0;
    check(demi_get_length(vmOf(link), array, &length));
    std::vector<T> values(length);
    if constexpr (Element::kType != DEMI_REF) {
      check(demi_read_array(vmOf(link), array, Element::kType, 0, length, values.data()));
    } else {
      for (size_t i = 0; i < length; ++i) {
        demi_ref element{};
        check(demi_read_array(vmOf(link), array, DEMI_REF, i, 1, &element));
        values[i] = Object(link, element).as<T>();
      }
    }
    return values;
  }

 private:
  // Objects of any class make an Object[].
  static Object elementClass(const Link& link) {
    if (Element::kType != DEMI_REF) return {};
    std::string name = Element::descriptor();
    if (const size_t any = name.find('*'); any != std::string::npos)
      name.replace(any, 1, "Ljava/lang/Object;");
    if (name[0] == 'L') name = name.substr(1, name.size() - 2);
    std::replace(name.begin(), name.end(), '/', '.');
    demi_ref type{};
    check(demi_find_class(vmOf(link), {}, name.c_str(), &type));
    return {link, type};
  }
};

template <class T>
using ConverterOf = Converter<std::remove_cv_t<std::remove_reference_t<T>>>;

// Unless it is exact, any reference type matches any other.
template <class Result, class... Parameters>
std::string descriptorOf(bool isExact) {
  const auto choose = [isExact](demi_type type, const std::string& exact) {
    return isExact || type != DEMI_REF ? exact : "*";
  };
  return (std::string("(") + ... +
          choose(ConverterOf<Parameters>::kType, ConverterOf<Parameters>::descriptor())) +
         ")" + choose(ConverterOf<Result>::kType, ConverterOf<Result>::descriptor());
}

template <class T>
demi_value toValue(const Link& link, const T& value) {
  demi_value result{Converter<T>::kType, {}};
  if constexpr (Converter<T>::kType == DEMI_REF) {
    result.as.ref = Converter<T>::make(link, value);
  } else {
    std::memcpy(&result.as, &value, sizeof value);
  }
  return result;
}

template <class T>
T fromValue(const Link& link, const demi_value& value) {
  if (value.type != Converter<T>::kType)
    throw Error("java.lang.ClassCastException", "The value is not of the C++ type asked for");
  if constexpr (Converter<T>::kType == DEMI_REF) {
    return Converter<T>::read(link, value.as.ref);
  } else {
    T result;
    std::memcpy(&result, &value.as, sizeof result);
    return result;
  }
}

}  // namespace detail
}  // namespace v1
}  // namespace demi
// NOLINTEND(modernize-concat-nested-namespaces,modernize-avoid-c-arrays)
