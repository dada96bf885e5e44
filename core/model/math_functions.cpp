#include "core/model/math_functions.h"

#include <bit>
#include <cstdint>
#include <limits>
#include <numbers>

#include "core/model/large_angles.h"

namespace demi {
namespace {

// Its first 26 significant bits, so that the product of two such numbers is exact.
double leadingHalf(double x) { return std::bit_cast<double>(std::bit_cast<uint64_t>(x) >> 27 << 27); }

// atanh(s) - s, for |s| < 0.18. It is s^3/3 + s^5/5 + ..., summed in two halves that can run side by side.
double atanhTail(double s) {
  const double square = s * s;
  const double fourth = square * square;
  double even = 1.0 / 19;
  double odd = 1.0 / 21;
#pragma GCC unroll 4
  for (int n = 15; n >= 3; n -= 4) {
    even = (even * fourth) + (1.0 / n);
    odd = (odd * fourth) + (1.0 / (n + 2));
  }
  return s * square * (even + (square * odd));
}

}  // namespace

double math::sin(double x) { return isLargeAngle(x) ? sinOfLargeAngle(x) : __builtin_sin(x); }
double math::cos(double x) { return isLargeAngle(x) ? cosOfLargeAngle(x) : __builtin_cos(x); }
double math::tan(double x) { return isLargeAngle(x) ? tanOfLargeAngle(x) : __builtin_tan(x); }
double math::exp(double x) { return __builtin_exp(x); }
double math::log(double x) { return __builtin_log(x); }

// The C library's can be two ulps off. With x = 2^k * m and s = (m - 1) / (m + 1), this is
// k * log10(2) + atanh(s) * 2 / ln(10). Each factor is split into a head, short enough for the heads'
// products to be exact, and a tail, which is too small for its rounding errors to matter.
double math::log10(double x) {
  constexpr double kLogOfTwoHead = 0x1.34413509f6p-2;
  constexpr double kLogOfTwoTail = 0x1.9fef311f12b36p-42;
  constexpr double kFactor = 2 * std::numbers::log10e;
  constexpr double kFactorHead = 0x1.bcb7b1p-1;
  constexpr double kFactorTail = 0x1.49b9438ca9aaep-27;
  constexpr int kExponentShift = 52;
  if (__builtin_isfinite(x) == 0 || x <= 0) return __builtin_log(x);

  const bool isSubnormal = x < std::numeric_limits<double>::min();
  const auto bits = std::bit_cast<int64_t>(isSubnormal ? x * 0x1p52 : x);
  // This puts m between the square roots of 1/2 and 2.
  const int64_t exponent = (bits - std::bit_cast<int64_t>(std::numbers::sqrt2 / 2)) >> kExponentShift;
  const auto k = static_cast<double>(isSubnormal ? exponent - kExponentShift : exponent);
  const auto m = std::bit_cast<double>(bits - (exponent << kExponentShift));

  const double excess = m - 1;
  const double reciprocal = 1 / (m + 1);
  const double head = leadingHalf(excess * reciprocal);
  const double excessHead = leadingHalf(excess);
  const double tail =
      (excess - (2 * head) - (head * excessHead) - (head * (excess - excessHead))) * reciprocal;

  const double whole = k * kLogOfTwoHead;
  const double part = head * kFactorHead;
  const double sum = whole + part;
  const double lost = (whole - sum) + part;
  return sum +
         ((lost + (k * kLogOfTwoTail) + (head * kFactorTail)) + ((tail + atanhTail(head + tail)) * kFactor));
}

double math::pow(double base, double exponent) {
  if (exponent == 2) return base * base;
  if (exponent == 0.5 && base > 0) return __builtin_sqrt(base);
  // C says 1 for these.
  if (__builtin_fabs(base) == 1 && __builtin_isfinite(exponent) == 0) {
    return std::numeric_limits<double>::quiet_NaN();
  }
  // C says NaN for a signalling base.
  return exponent == 0 ? 1 : __builtin_pow(base, exponent);
}

}  // namespace demi
