#pragma once

#include <array>
#include <type_traits>
#include <utility>

#include "runtime/natives/native_class.h"
#include "runtime/objects/calls.h"

// How Demi implements the JDK's native methods. A file defines plain C++ functions, and then, in the
// namespace demi, a table that says which method each one is:
//
//   // For `native String greet(String name)`. A static method's function has no `self`.
//   Handle greet(JavaThread& thread, const Handle& /*self*/, const Handle& name) {
//     if (!name) throwNullPointer(thread);
//     return newString(thread, u"Hello, " + toUtf16(thread, name));
//   }
//
//   DEMI_NATIVES(Greeter, "java/lang/Greeter") = {
//       {"greet", "(Ljava/lang/String;)Ljava/lang/String;", kNative<greet>},
//       {"initIDs", "()V", kDoNothing, jdk::k17 | jdk::kOptional},
//   };
//
// Any reference but the receiver may be null. What a function commonly needs is in these headers of runtime/:
//
//   objects/strings.h       making and reading strings
//   objects/allocation.h    making objects and arrays
//   objects/exceptions.h    throwNew and requireNonNull
//   jdk/rows.h              the JDK's fields and methods
//   threads/java_thread.h   BlockingScope, which must surround whatever may wait
//
// A row may end with the versions of the JDK that it is for, written as in runtime/jdk/rows.h; otherwise it
// is for all. A descriptor that does not fit its function fails to compile. A forgotten receiver fails an
// assertion when the method is bound. tests/runtime/vm/native_tables_test.cpp finds that in any build, and it
// alone finds a misspelt or repeated row, so run it after changing a table:
//
//   cmake --build build --target runtime_test && build/tests/runtime_test -sf='*native_tables_test*'
//
// Nothing else names the table: the build finds it by the macro, which must come first on its line, in
// whichever sources it compiles (see cmake/NativeTables.cmake). Several tables may serve one class, and
// `Name` tells them apart.
#define DEMI_NATIVES(Name, className) DEMI_NATIVE_CLASS(k##Name##Natives, className)
// The same for methods that have bytecode, which the VM runs in its own way instead, such as Math.sin.
#define DEMI_REPLACEMENTS(Name, className) DEMI_NATIVE_CLASS(k##Name##Replacements, className)

// Defines the NativeClass, and begins the definition of its rows, which the braces after the macro complete.
#define DEMI_NATIVE_CLASS(table, className)                                                             \
  static_assert(!std::string_view(className).contains('.'), "a class is named with slashes, not dots"); \
  extern const std::initializer_list<NativeMethod> table##Rows;                                         \
  extern constinit const NativeClass table{className, &table##Rows};                                    \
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
