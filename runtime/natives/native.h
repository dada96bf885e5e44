#pragma once

#include <span>
#include <string_view>
#include <tuple>
#include <utility>

#include "runtime/loader/native_binder.h"
#include "runtime/objects/calls.h"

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
constexpr NativeFunction adapt(Result (* /*signature*/)(JavaThread&, Parameters...)) {
  return [](JavaThread& thread, const Slot* arguments) {
    return unpackAndCall<function, Result, std::remove_cvref_t<Parameters>...>(
        thread, arguments, std::index_sequence_for<Parameters...>{});
  };
}

}  // namespace detail

// Makes a NativeFunction of `Result function(JavaThread&, Parameters...)`. The parameters are the receiver,
// if there is one, and then the method's own, of which the last may be left out: bool, int8_t, char16_t,
// int16_t, int32_t, int64_t, float, double or const Handle&. A reference that is not needed after a safepoint
// may be a BareRef instead, which costs less.
template <auto function>
inline constexpr NativeFunction kNative = detail::adapt<function>(function);

// For natives that have nothing to do here, such as registerNatives. It returns 0, false or null.
Slot doNothing(JavaThread& thread, const Slot* arguments);

// For natives that always return `value`.
template <auto value>
Slot returnConstant(JavaThread& /*thread*/, const Slot* /*arguments*/) {
  return Slot::of(value);
}

struct NativeMethod {
  std::string_view name;
  std::string_view descriptor;
  NativeFunction function;
};

struct NativeClass {
  std::string_view name;
  std::span<const NativeMethod> methods;
};

// What one folder implements. Every table is a constant, so none costs anything until it is searched.
struct NativeGroup {
  std::span<const NativeClass* const> classes;
  // For methods that have bytecode, which the VM runs in its own way.
  std::span<const NativeClass* const> replacements;
};

// Each is defined in its folder's group.cpp. A class may have tables in several.
extern const NativeGroup kLangNatives;
extern const NativeGroup kInternalNatives;
extern const NativeGroup kManagementNatives;
extern const NativeGroup kReflectNatives;
extern const NativeGroup kInvokeNatives;
extern const NativeGroup kIoNatives;
extern const NativeGroup kNioNatives;
extern const NativeGroup kZipNatives;

// The function for a native method of the boot loader's, or nullptr if there is none.
NativeFunction findNative(const Method& method);
// When a class of the JDK is linked: sets MethodBody::nativeFunction of the methods with bytecode that the VM
// runs in its own way, such as Math.sin.
void installReplacements(Class& type);

}  // namespace demi
