#pragma once

#include <cstdint>
#include <string_view>
#include <type_traits>
#include <utility>

#include "core/classfile/descriptor.h"
#include "core/model/object.h"

// How Java's types correspond to C++'s, for checks at compile time. All references count as one type.
namespace demi {
class BareRef;
class Handle;
}  // namespace demi

namespace demi::jdk {

namespace detail {

template <JavaType kType>
struct CppType;
// clang-format off
template <> struct CppType<JavaType::Boolean>   { using Type = bool; };
template <> struct CppType<JavaType::Char>      { using Type = char16_t; };
template <> struct CppType<JavaType::Float>     { using Type = float; };
template <> struct CppType<JavaType::Double>    { using Type = double; };
template <> struct CppType<JavaType::Byte>      { using Type = int8_t; };
template <> struct CppType<JavaType::Short>     { using Type = int16_t; };
template <> struct CppType<JavaType::Int>       { using Type = int32_t; };
template <> struct CppType<JavaType::Long>      { using Type = int64_t; };
template <> struct CppType<JavaType::Reference> { using Type = Handle; };
template <> struct CppType<JavaType::Void>      { using Type = void; };
// clang-format on

template <class T, JavaType kType = JavaType::Boolean>
consteval JavaType javaTypeOf() {
  if constexpr (std::is_same_v<T, Ref> || std::is_same_v<T, BareRef>) {
    return JavaType::Reference;
  } else if constexpr (std::is_pointer_v<T>) {
    return JavaType::Long;
  } else if constexpr (std::is_enum_v<T>) {
    return javaTypeOf<std::underlying_type_t<T>>();
  } else if constexpr (kType == JavaType::Void || std::is_same_v<T, typename CppType<kType>::Type>) {
    return kType;
  } else {
    return javaTypeOf<T, static_cast<JavaType>(std::to_underlying(kType) + 1)>();
  }
}

}  // namespace detail

// The C++ type for values of a Java type: int32_t for Int, and Handle for Reference.
template <JavaType kType>
using CppType = detail::CppType<kType>::Type;

// The reverse. Besides, an enum is its underlying type, a pointer is a long, and a Ref or BareRef is a
// reference. It is Void for what Java has no type for, such as size_t.
template <class T>
inline constexpr JavaType kJavaTypeOf = detail::javaTypeOf<T>();

// The types that a method takes and returns, in a form that can be a template's argument.
struct Signature {
  uint64_t parameters = 0;  // four bits each, so at most 16
  JavaType result = JavaType::Void;

  constexpr void add(JavaType parameter) { parameters = (parameters << 4) | std::to_underlying(parameter); }

  template <class... Arguments>
  consteval bool accepts() const {
    Signature given;
    (given.add(kJavaTypeOf<Arguments>), ...);
    return given.parameters == parameters;
  }

  bool operator==(const Signature&) const = default;
};

// A receiver counts as the first parameter.
consteval Signature signatureOfMethod(std::string_view descriptor, bool hasReceiver) {
  Signature signature;
  if (hasReceiver) signature.add(JavaType::Reference);
  for (const std::string_view parameter : MethodDescriptor(descriptor))
    signature.add(typeOfDescriptor(parameter));
  signature.result = typeOfDescriptor(descriptor[descriptor.rfind(')') + 1]);
  return signature;
}

}  // namespace demi::jdk
