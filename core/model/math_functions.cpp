#include "core/model/math_functions.h"

#include <array>
#include <limits>

namespace demi {

double math::sin(double x) { return __builtin_sin(x); }
double math::cos(double x) { return __builtin_cos(x); }
double math::tan(double x) { return __builtin_tan(x); }
double math::exp(double x) { return __builtin_exp(x); }
double math::log(double x) { return __builtin_log(x); }
double math::log10(double x) { return __builtin_log10(x); }

double math::pow(double base, double exponent) {
  if (exponent == 2) return base * base;
  // C says 1 for these.
  if (__builtin_fabs(base) == 1 && __builtin_isfinite(exponent) == 0) {
    return std::numeric_limits<double>::quiet_NaN();
  }
  // C says NaN for a signalling base.
  return exponent == 0 ? 1 : __builtin_pow(base, exponent);
}

const MathFunction* findMathFunction(std::string_view name) {
  static constexpr auto kFunctions = std::to_array<MathFunction>({
      {.name = "sin", .unary = math::sin},
      {.name = "cos", .unary = math::cos},
      {.name = "tan", .unary = math::tan},
      {.name = "exp", .unary = math::exp},
      {.name = "log", .unary = math::log},
      {.name = "log10", .unary = math::log10},
      {.name = "pow", .binary = math::pow},
  });
  for (const MathFunction& function : kFunctions) {
    if (function.name == name) return &function;
  }
  return nullptr;
}

}  // namespace demi
