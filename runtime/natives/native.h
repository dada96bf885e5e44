#pragma once

#include <array>
#include <type_traits>
#include <utility>

#include "runtime/natives/native_class.h"
#include "runtime/objects/calls.h"

// How Demi implements the JDK's native methods. A file defines plain C++ functions, and then, in the
// namespace demi, a table that says which method each one is:
//
//   DEMI_NATIVES(Thread, "java/lang/Thread") = {
//       {"start0", "()V", kNative<startThread>},
//       {"isAlive", "()Z", kNative<isThreadAlive>, jdk::k17 | jdk::kOptional},
//   };
//
// A row may end with the versions of the JDK that it is for, written as in runtime/jdk/rows.h; otherwise it
// is for all. A descriptor that does not fit its function fails to compile, and a unit test holds each row
// against the JDK.
//
// Nothing else names the table: the build finds it by the macro at the start of a line, in whichever sources
// it compiles (see cmake/NativeTables.cmake). Several tables may serve one class, and `Name` tells them
// apart.
#define DEMI_NATIVES(Name, className) DEMI_NATIVE_CLASS(k##Name##Natives, className)
// The same for methods that have bytecode, which the VM runs in its own way instead, such as Math.sin.
#define DEMI_REPLACEMENTS(Name, className) DEMI_NATIVE_CLASS(k##Name##Replacements, className)

// Defines the NativeClass, and begins the definition of its rows, which the braces after the macro complete.
#define DEMI_NATIVE_CLASS(table, className)                          \
  extern const std::initializer_list<NativeMethod> table##Rows;      \
  extern constinit const NativeClass table{className, &table##Rows}; \
  constinit const std::initializer_list<NativeMethod> table##Rows

namespace demi {

namespace detail {

template <auto function, class Result, class... Parameters, size_t... kIndices>
Slot unpackAndCall(JavaThread& thread, [[maybe_unused]] const Slot* arguments,
                   std::index_sequence<kIndices...> /*all*/) {
  [[maybe_unused]] constexpr auto kPositions = [] {
    std::array<size_t, sizeof...(Parameters) + 1> positions{};
    ((positions[kIndices + 1] = positions[kIndices] + kSlotsOf<Parameters>), ...);
    return positions;
  }();
  if constexpr (std::is_void_v<Result>) {
    function(thread, fromSlot<Parameters>(thread, arguments[kPositions[kIndices]])...);
    return {};
  } else {
    return toSlot(function(thread, fromSlot<Parameters>(thread, arguments[kPositions[kIndices]])...));
  }
}

template <auto function, class Result, class... Parameters>
constexpr NativeCode adapt(Result (* /*signature*/)(JavaThread&, Parameters...)) {
  const NativeFunction adapter = [](JavaThread& thread, const Slot* arguments) {
    return unpackAndCall<function, Result, std::remove_cvref_t<Parameters>...>(
        thread, arguments, std::index_sequence_for<Parameters...>{});
  };
  static_assert(std::is_void_v<Result> || jdk::kJavaTypeOf<Result> != JavaType::Void, "not a Java type");
  jdk::Signature signature{.result = jdk::kJavaTypeOf<Result>};
  (signature.add(jdk::kJavaTypeOf<std::remove_cvref_t<Parameters>>), ...);
  return {adapter, signature};
}

inline Slot returnZero(JavaThread& /*thread*/, const Slot* /*arguments*/) { return {}; }

template <auto value>
auto returnValue(JavaThread& /*thread*/) {
  return value;
}

}  // namespace detail

// The code of a row, from `Result function(JavaThread&, Parameters...)`. The parameters are the receiver, if
// there is one, and then all of the method's own; a function that needs none of them may take only the
// thread. The types are bool, int8_t, char16_t, int16_t, int32_t, int64_t, float, double and const Handle&. A
// reference that is not needed after a safepoint may be a BareRef instead, which costs less.
template <auto function>
inline constexpr NativeCode kNative = detail::adapt<function>(function);

// For a void method that has nothing to do here, such as registerNatives.
inline constexpr NativeCode kDoNothing{detail::returnZero, {.result = JavaType::Void}};

// For a method that always returns `value`, whose type must be the method's.
template <auto value>
inline constexpr NativeCode kReturn = kNative<detail::returnValue<value>>;
inline constexpr NativeCode kReturnNull{detail::returnZero, {.result = JavaType::Reference}};

}  // namespace demi
