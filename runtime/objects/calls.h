#pragma once

#include <array>
#include <span>

#include "core/model/handle.h"
#include "core/model/slot.h"
#include "runtime/jdk/rows.h"
#include "runtime/threads/java_thread.h"

// Calls from C++ into Java, which throw PendingException. Arguments and results are primitives or Handles.
namespace demi {

struct Method;

// Runs exactly `method`, whose class is linked, and initialized if the method is static. The references in
// `arguments` are taken before the first safepoint, and one in the result is fresh.
Slot callWithSlots(JavaThread& thread, Method& method, std::span<const Slot> arguments);

// An instance for `constructor` to run on.
Handle newInstanceFor(JavaThread& thread, Method& constructor);

template <class T>
inline constexpr size_t kSlotsOf = std::is_same_v<T, int64_t> || std::is_same_v<T, double> ? 2 : 1;

template <class T>
Slot toSlot(const T& value) {
  if constexpr (std::is_same_v<T, Handle>) {
    return Slot::of(value.ref());
  } else if constexpr (std::is_same_v<T, BareRef>) {
    return Slot::of(value);
  } else {
    static_assert(std::is_arithmetic_v<T> && (sizeof(T) < 8 || kSlotsOf<T> == 2), "not a Java type");
    return Slot::of(value);
  }
}

template <class T>
T fromSlot(Thread& thread, Slot slot) {
  if constexpr (std::is_same_v<T, Handle>) {
    return Handle(thread, slot.as<BareRef>());
  } else if constexpr (!std::is_void_v<T>) {
    return slot.as<T>();
  }
}

template <class Result = void, class... Arguments>
Result call(JavaThread& thread, Method& method, const Arguments&... arguments) {
  std::array<Slot, (kSlotsOf<Arguments> + ... + 0)> slots{};
  [[maybe_unused]] size_t next = 0;
  ((slots[next] = toSlot(arguments), next += kSlotsOf<Arguments>), ...);
  return fromSlot<Result>(thread, callWithSlots(thread, method, slots));
}

// The method of a row in runtime/jdk/, whose class is loaded first. Throws NoSuchMethodError.
Method& loadJdkMethod(JavaThread& thread, jdk::MethodRow row);
// The same, ready to be called: its class is initialized too.
Method& jdkMethod(JavaThread& thread, jdk::MethodRow row);
// What a virtual call of it selects. Throws if `receiver` is null or of another class.
Method& selectJdkMethod(JavaThread& thread, jdk::MethodRow row, const Handle& receiver);

// Calls through rows, whose descriptors decide the types of the arguments and of the result.
template <jdk::Signature kSignature, class... Arguments>
  requires(kSignature.accepts<Arguments...>())
auto call(JavaThread& thread, jdk::StaticMethod<kSignature> row, const Arguments&... arguments) {
  return call<jdk::CppType<kSignature.result>>(thread, jdkMethod(thread, row), arguments...);
}

// A virtual call, so it may run a subclass's method.
template <jdk::Signature kSignature, class... Arguments>
  requires(kSignature.accepts<Handle, Arguments...>())
auto call(JavaThread& thread, jdk::InstanceMethod<kSignature> row, const Handle& receiver,
          const Arguments&... arguments) {
  return call<jdk::CppType<kSignature.result>>(thread, selectJdkMethod(thread, row, receiver), receiver,
                                               arguments...);
}

// Runs the JDK's own method even if the class of `receiver`, which is not null, overrides it.
template <jdk::Signature kSignature, class... Arguments>
  requires(kSignature.accepts<Handle, Arguments...>())
auto callExactly(JavaThread& thread, jdk::InstanceMethod<kSignature> row, const Handle& receiver,
                 const Arguments&... arguments) {
  return call<jdk::CppType<kSignature.result>>(thread, jdkMethod(thread, row), receiver, arguments...);
}

// Runs a constructor on an object that has been allocated already.
template <jdk::Signature kSignature, class... Arguments>
  requires(kSignature.accepts<Handle, Arguments...>())
void call(JavaThread& thread, jdk::Constructor<kSignature> row, const Handle& object,
          const Arguments&... arguments) {
  call(thread, jdkMethod(thread, row), object, arguments...);
}

// Java's `new`.
template <jdk::Signature kSignature, class... Arguments>
  requires(kSignature.accepts<Handle, Arguments...>())
Handle construct(JavaThread& thread, jdk::Constructor<kSignature> row, const Arguments&... arguments) {
  Method& constructor = jdkMethod(thread, row);
  const Handle object = newInstanceFor(thread, constructor);
  call(thread, constructor, object, arguments...);
  return object;
}

}  // namespace demi
