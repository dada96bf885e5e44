// A part of demi.hpp, which is the header to include, and whose top lists the types: how C++ values become
// Java values, and the reverse.
#pragma once

#include <demi/demi.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <demi/object.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>
#if __cplusplus >= 202002L
#include <span>
#endif

// NOLINTBEGIN(modernize-concat-nested-namespaces,modernize-avoid-c-arrays): this is C++17, and takes literals
namespace demi {
inline namespace v2 {

// For a host's own types: see user_converters.hpp.
template <class T, class = void>
struct Converter {};

namespace detail {

// The place that a value is made for. All but the type is looked up only for a value that needs it.
struct Target {
  demi_type type = DEMI_REF;
  bool wantsList = false;
  Object declared;
  Object loader;
  size_t referenceDimensions = 0;

  // Takes the references over.
  static Target of(const Link& link, const demi_target& found) {
    return {DEMI_REF, found.wants_list, Object(link, found.type), Object(link, found.loader),
            found.reference_dimensions};
  }
  // For what is inside a value that is made for this place.
  Target inner(bool isInCollection) const {
    return {DEMI_REF, isInCollection, {}, loader, referenceDimensions > 0 ? referenceDimensions - 1 : 0};
  }
};

// A type may look like several things, such as a subclass of Object that can be called. It crosses as the
// first of these that it is.
enum class Shape : uint8_t { Object, Text, Map, Other };

template <class T, class = void>
inline constexpr bool kHasEntries = false;
template <class T>
inline constexpr bool kHasEntries<T, std::void_t<typename T::key_type, typename T::mapped_type>> = true;

template <class T>
constexpr Shape shapeOfType() {
  if (std::is_base_of_v<Object, T>) return Shape::Object;
  if (std::is_convertible_v<const T&, std::string_view> && !std::is_null_pointer_v<T>) return Shape::Text;
  return kHasEntries<T> ? Shape::Map : Shape::Other;
}

// For each C++ type: its demi_type, and its descriptor as demi_choose_method takes it. For references also
// `read`, and `make`, which gives a new one.
template <class T, class = void>
struct Conversion {
  static_assert(!std::is_same_v<T, T>, "Java has no such type: see the top of demi.hpp");
};
template <class T>
struct UserConversion;

template <class T, class = void>
struct ConversionChoice {
  using Type = Conversion<T>;
};
template <class T>
struct ConversionChoice<T, std::void_t<decltype(Converter<T>::kClass)>> {
  using Type = UserConversion<T>;
};
template <class T>
using ConversionOf = typename ConversionChoice<std::remove_cv_t<std::remove_reference_t<T>>>::Type;

template <bool kDependsOnTarget>
struct ReferenceConversion {
  static constexpr demi_type kType = DEMI_REF;
  static constexpr bool kNeedsTarget = kDependsOnTarget;
};

// The two spellings of a class's name.
inline std::string descriptorOfClass(std::string name) {
  std::replace(name.begin(), name.end(), '.', '/');
  return name[0] == '[' ? name : "L" + name + ";";
}
inline std::string classOfDescriptor(std::string descriptor) {
  if (const size_t any = descriptor.find('*'); any != std::string::npos)
    descriptor.replace(any, 1, "Ljava/lang/Object;");
  std::replace(descriptor.begin(), descriptor.end(), '/', '.');
  return descriptor[0] == 'L' ? descriptor.substr(1, descriptor.size() - 2) : descriptor;
}

// For a function of demi.h whose last parameter gets a reference.
template <class Function, class... Arguments>
demi_ref newReference(const Link& link, Function function, Arguments... arguments) {
  demi_ref result{};
  check(function(vmOf(link), arguments..., &result));
  return result;
}

inline demi_value referenceValue(demi_ref object) {
  demi_value value{DEMI_REF, {}};
  value.as.ref = object;
  return value;
}

// If the value is a number that does not fit, this leaves it for the call to refuse, which can say where.
inline demi_value fitted(const Link& link, demi_value value, demi_type type) {
  const Object owner = value.type == DEMI_REF ? Object(link, value.as.ref) : Object();
  demi_error* error = demi_convert(vmOf(link), value, type, &value);
  if (value.type != DEMI_REF && demi_error_get_kind(error) == DEMI_ERROR_MISUSE) {
    demi_error_free(error);
  } else {
    check(error);
  }
  return value;
}

// A reference in the result is a new one.
template <class T>
demi_value toValue(const Link& link, const T& value, const Target& target) {
  demi_value result{ConversionOf<T>::kType, {}};
  if constexpr (ConversionOf<T>::kType == DEMI_REF) {
    result.as.ref = ConversionOf<T>::make(link, value, target);
  } else {
    std::memcpy(&result.as, &value, sizeof value);
  }
  return result.type == target.type ? result : fitted(link, result, target.type);
}

// The same for a value from Java, for which a misfit is the failure of a cast.
inline demi_value cast(const Link& link, demi_value value, demi_type type) {
  demi_error* failure = demi_convert(vmOf(link), value, type, &value);
  if (failure == nullptr) return value;
  if (demi_error_get_kind(failure) != DEMI_ERROR_MISUSE) throw Error(failure);
  throw Error("java.lang.ClassCastException", Error(failure).what());
}

template <class T>
T fromValue(const Link& link, const demi_value& value) {
  if constexpr (ConversionOf<T>::kType == DEMI_REF) {
    if (value.type == DEMI_REF) return ConversionOf<T>::read(link, value.as.ref);
    return ConversionOf<T>::read(link, Object(link, cast(link, value, DEMI_REF).as.ref).ref());
  } else {
    const demi_value exact =
        value.type == ConversionOf<T>::kType ? value : cast(link, value, ConversionOf<T>::kType);
    T result;
    std::memcpy(&result, &exact.as, sizeof result);
    return result;
  }
}

// Values whose references are released at the end of the scope. An Object's own reference is neither copied
// on the way in nor on the way out, since each copy takes a lock.
template <size_t kCount>
struct Values {
  explicit Values(const Link& owner) : link(owner) {}
  Values(const Values&) = delete;
  Values& operator=(const Values&) = delete;
  ~Values() {
    for (size_t i = 0; i < kCount; ++i) {
      if (at[i].type == DEMI_REF && !isBorrowed[i]) demi_release(vmOf(link), at[i].as.ref);
    }
  }

  template <class T>
  void put(size_t index, const T& value, const Target& target) {
    if constexpr (std::is_base_of_v<Object, T>) {
      if (target.type == DEMI_REF) return borrow(index, value);
    }
    at[index] = toValue(link, value, target);
  }
  void borrow(size_t index, const Object& object) {
    at[index] = referenceValue(object.ref());
    isBorrowed[index] = true;
  }
  template <class T>
  T take(size_t index) {
    if constexpr (std::is_base_of_v<Object, T>) {
      if (at[index].type == DEMI_REF) return T(link, std::exchange(at[index].as.ref, {}));
    }
    return fromValue<T>(link, at[index]);
  }

  const Link& link;
  std::array<demi_value, kCount> at{};
  std::array<bool, kCount> isBorrowed{};
};

template <demi_type kJavaType, char kLetter>
struct Primitive {
  static constexpr demi_type kType = kJavaType;
  static constexpr bool kNeedsTarget = false;
  static std::string descriptor() { return {kLetter}; }
};
// clang-format off
template <> struct Conversion<void> : Primitive<DEMI_VOID, 'V'> {};
template <> struct Conversion<bool> : Primitive<DEMI_BOOLEAN, 'Z'> {};
template <> struct Conversion<int8_t> : Primitive<DEMI_BYTE, 'B'> {};
template <> struct Conversion<uint8_t> : Primitive<DEMI_BYTE, 'B'> {};
template <> struct Conversion<char16_t> : Primitive<DEMI_CHAR, 'C'> {};
template <> struct Conversion<int16_t> : Primitive<DEMI_SHORT, 'S'> {};
template <> struct Conversion<int32_t> : Primitive<DEMI_INT, 'I'> {};
template <> struct Conversion<long> : Primitive<DEMI_LONG, 'J'> {};
template <> struct Conversion<long long> : Primitive<DEMI_LONG, 'J'> {};
template <> struct Conversion<float> : Primitive<DEMI_FLOAT, 'F'> {};
template <> struct Conversion<double> : Primitive<DEMI_DOUBLE, 'D'> {};
// clang-format on

// In the order of demi_type.
inline constexpr std::array<const char*, DEMI_REF> kBoxNames{
    "Void", "Boolean", "Byte", "Character", "Short", "Integer", "Long", "Float", "Double"};
inline constexpr std::array<const char*, DEMI_REF> kBufferNames{"",    "",     "Byte",  "Char",  "Short",
                                                                "Int", "Long", "Float", "Double"};

inline std::string descriptorOfBox(size_t type) { return std::string("Ljava/lang/") + kBoxNames[type] + ";"; }

template <>
struct Conversion<std::nullptr_t> : ReferenceConversion<false> {
  static std::string descriptor() { return "*"; }
  static demi_ref make(const Link& /*link*/, std::nullptr_t /*null*/, const Target& /*target*/) { return {}; }
};

template <class T>
struct Conversion<T, std::enable_if_t<shapeOfType<T>() == Shape::Text>> : ReferenceConversion<false> {
  static std::string descriptor() { return "Ljava/lang/String;"; }
  static demi_ref make(const Link& link, const T& value, const Target& /*target*/) {
    if constexpr (std::is_pointer_v<T>) {
      if (value == nullptr) return {};
    }
    const std::string_view text = value;
    return newReference(link, demi_new_string, text.data(), text.size());
  }
  static std::string read(const Link& link, demi_ref string) {
    static_assert(std::is_same_v<T, std::string>, "only a std::string can own the text");
    std::array<char, 256> buffer;
    size_t size = 0;
    check(demi_copy_string(vmOf(link), string, buffer.data(), buffer.size(), &size));
    if (size < buffer.size()) return {buffer.data(), size};
    char* text = nullptr;
    check(demi_get_string(vmOf(link), string, &text, &size));
    return takeText(text, size);
  }
};

template <class T>
struct Conversion<std::optional<T>> : ReferenceConversion<ConversionOf<T>::kNeedsTarget> {
  static std::string descriptor() {
    if constexpr (ConversionOf<T>::kType == DEMI_REF) {
      return ConversionOf<T>::descriptor();
    } else {
      return descriptorOfBox(ConversionOf<T>::kType);
    }
  }
  static demi_ref make(const Link& link, const std::optional<T>& value, const Target& target) {
    return value ? toValue(link, *value, target.type == DEMI_REF ? target : Target()).as.ref : demi_ref{};
  }
  static std::optional<T> read(const Link& link, demi_ref object) {
    return object.id != 0 ? std::optional<T>(fromValue<T>(link, referenceValue(object))) : std::nullopt;
  }
};

template <class T>
struct Conversion<T, std::enable_if_t<shapeOfType<T>() == Shape::Object>> : ReferenceConversion<false> {
  static std::string descriptor() { return "*"; }
  static demi_ref make(const Link& link, const Object& object, const Target& /*target*/) {
    return newReference(link, demi_retain, object.ref());
  }
  static T read(const Link& link, demi_ref object) {
    return T(link, newReference(link, demi_retain, object));
  }
};

template <class T>
struct Conversion<std::vector<T>> : ReferenceConversion<true> {
  using Element = ConversionOf<T>;
  static_assert(!std::is_same_v<T, bool>, "a std::vector<bool> is not an array");
  static std::string descriptor() { return "[" + Element::descriptor(); }

  static demi_ref make(const Link& link, const std::vector<T>& values, const Target& target) {
    const demi_type stored = target.referenceDimensions > 0 ? DEMI_REF : Element::kType;
    const Object type = stored == DEMI_REF ? elementClass(link, target) : Object();
    Values<1> array(link);
    array.at[0] = referenceValue(newReference(link, demi_new_array, stored, type.ref(), values.size()));
    const demi_ref made = array.at[0].as.ref;
    if (stored != DEMI_REF) {
      check(demi_write_array(vmOf(link), made, stored, 0, values.size(), values.data()));
    } else {
      const Target inner = target.inner(target.wantsList);
      for (size_t i = 0; i < values.size(); ++i) {
        Values<1> element(link);
        element.put(0, values[i], inner);
        check(demi_write_array(vmOf(link), made, DEMI_REF, i, 1, &element.at[0].as.ref));
      }
    }
    return target.wantsList ? newReference(link, demi_new_list, made) : std::exchange(array.at[0].as.ref, {});
  }

  static std::vector<T> read(const Link& link, demi_ref elements) {
    const Object array(link, newReference(link, demi_to_array, elements, Element::kType));
    size_t length = 0;
    check(demi_get_length(vmOf(link), array.ref(), &length));
    std::vector<T> values;
    if constexpr (Element::kType != DEMI_REF) {
      values.resize(length);
      check(demi_read_array(vmOf(link), array.ref(), Element::kType, 0, length, values.data()));
    } else {
      values.reserve(length);
      for (size_t i = 0; i < length; ++i) {
        Values<1> element(link);
        element.at[0].type = DEMI_REF;
        check(demi_read_array(vmOf(link), array.ref(), DEMI_REF, i, 1, &element.at[0].as.ref));
        values.push_back(element.template take<T>(0));
      }
    }
    return values;
  }

 private:
  // Objects of any class make an Object[], and so do those that are on their way into a List.
  static Object elementClass(const Link& link, const Target& target) {
    std::string element = target.wantsList ? "*" : Element::descriptor();
    // The innermost numbers are boxed if references are declared at their depth.
    const size_t primitive = std::string_view("VZBCSIJFD").find(element.back());
    if (primitive != std::string_view::npos && element.size() <= target.referenceDimensions)
      element.replace(element.size() - 1, 1, descriptorOfBox(primitive));
    const std::string name = classOfDescriptor(std::move(element));
    return {link, newReference(link, demi_find_class, target.loader.ref(), name.c_str())};
  }
};

template <class T>
demi_ref newTypedBuffer(const Link& link, T* numbers, size_t count) {
  constexpr demi_type kType = ConversionOf<T>::kType;
  static_assert(kType != DEMI_REF && kType != DEMI_BOOLEAN, "a buffer can hold only numbers");
  return newReference(link, demi_new_typed_buffer, kType, const_cast<std::remove_const_t<T>*>(numbers), count,
                      std::is_const_v<T>);
}

#if __cplusplus >= 202002L
template <class T, size_t kExtent>
struct Conversion<std::span<T, kExtent>> : ReferenceConversion<false> {
  static std::string descriptor() {
    return std::string("Ljava/nio/") + kBufferNames[ConversionOf<T>::kType] + "Buffer;";
  }
  static demi_ref make(const Link& link, std::span<T, kExtent> numbers, const Target& /*target*/) {
    return newTypedBuffer(link, numbers.data(), numbers.size());
  }
};
#endif

// If it is loose, any reference type matches a type that is made to fit its place.
template <class Result, class... Parameters>
std::string descriptorOf(bool isLoose = false) {
  const auto choose = [isLoose](bool fits, std::string exact) {
    return isLoose && fits ? "*" : std::move(exact);
  };
  return (std::string("(") + ... +
          choose(ConversionOf<Parameters>::kNeedsTarget, ConversionOf<Parameters>::descriptor())) +
         ")" + choose(ConversionOf<Result>::kNeedsTarget, ConversionOf<Result>::descriptor());
}

// The place for a T that has that type. `lookUp` is one of the demi_get_*_target functions.
template <class T, class Function, class... Arguments>
Target targetFor(const Link& link, demi_type type, Function lookUp, Arguments... arguments) {
  if (!ConversionOf<T>::kNeedsTarget || type != DEMI_REF) return {type, false, {}, {}};
  demi_target found{};
  check(lookUp(vmOf(link), arguments..., &found));
  return Target::of(link, found);
}

}  // namespace detail

template <class T>
T Object::as() const {
  return detail::fromValue<T>(link(), detail::referenceValue(ref()));
}

}  // namespace v2
}  // namespace demi
// NOLINTEND(modernize-concat-nested-namespaces,modernize-avoid-c-arrays)
