#pragma once

#include <cmath>
#include <concepts>
#include <cstdint>
#include <limits>
#include <type_traits>

// Java's arithmetic where C++'s is undefined or different. The interpreter and constant folding share it.
namespace demi::java {

template <class T>
using Wrapping =
    typename std::conditional_t<std::is_integral_v<T>, std::make_unsigned<T>, std::type_identity<T>>::type;

template <class T>
constexpr T add(T a, T b) {
  return static_cast<T>(static_cast<Wrapping<T>>(a) + static_cast<Wrapping<T>>(b));
}
template <class T>
constexpr T subtract(T a, T b) {
  return static_cast<T>(static_cast<Wrapping<T>>(a) - static_cast<Wrapping<T>>(b));
}
template <class T>
constexpr T multiply(T a, T b) {
  return static_cast<T>(static_cast<Wrapping<T>>(a) * static_cast<Wrapping<T>>(b));
}
template <class T>
constexpr T negate(T a) {
  return static_cast<T>(-static_cast<Wrapping<T>>(a));
}

// An integer divisor is not zero.
template <class T>
constexpr T divide(T a, T b) {
  if constexpr (std::is_integral_v<T>) {
    if (b == -1) return negate(a);
  }
  return a / b;
}
template <class T>
constexpr T remainder(T a, T b) {
  if constexpr (std::is_integral_v<T>) {
    return b == -1 ? 0 : a % b;
  } else {
    return std::fmod(a, b);
  }
}

template <std::signed_integral T>
constexpr int32_t shiftCount(int32_t count) {
  return count & std::numeric_limits<T>::digits;
}
template <std::signed_integral T>
constexpr T shiftLeft(T a, int32_t count) {
  return static_cast<T>(static_cast<Wrapping<T>>(a) << shiftCount<T>(count));
}
template <std::signed_integral T>
constexpr T shiftRight(T a, int32_t count) {
  return a >> shiftCount<T>(count);
}
template <std::signed_integral T>
constexpr T shiftRightUnsigned(T a, int32_t count) {
  return static_cast<T>(static_cast<Wrapping<T>>(a) >> shiftCount<T>(count));
}

// -1, 0 or 1, or `unordered` if either is NaN.
template <class T>
constexpr int32_t compare(T a, T b, int32_t unordered = 0) {
  if (a < b) return -1;
  if (a > b) return 1;
  return a == b ? 0 : unordered;
}

// A cast. From floating point to integer it saturates, and NaN gives 0.
template <class To, class From>
constexpr To convert(From value) {
  if constexpr (std::is_integral_v<To> && std::is_floating_point_v<From>) {
    if (std::isnan(value)) return 0;
    if (value >= static_cast<From>(std::numeric_limits<To>::max())) return std::numeric_limits<To>::max();
    if (value <= static_cast<From>(std::numeric_limits<To>::min())) return std::numeric_limits<To>::min();
  }
  return static_cast<To>(value);
}

}  // namespace demi::java
