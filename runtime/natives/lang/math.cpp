#include "core/model/math_functions.h"
#include "runtime/natives/native.h"

namespace demi {
namespace {

template <double (*kFunction)(double)>
double applyUnary(JavaThread& /*thread*/, double x) {
  return kFunction(x);
}

double raiseToPower(JavaThread& /*thread*/, double base, double exponent) {
  return math::pow(base, exponent);
}

// These have one right answer, which the bytecode takes long to reach.
double squareRoot(JavaThread& /*thread*/, double x) { return __builtin_sqrt(x); }
double roundDown(JavaThread& /*thread*/, double x) { return __builtin_floor(x); }
double roundUp(JavaThread& /*thread*/, double x) { return __builtin_ceil(x); }
double fusedDouble(JavaThread& /*thread*/, double a, double b, double c) { return __builtin_fma(a, b, c); }
float fusedFloat(JavaThread& /*thread*/, float a, float b, float c) { return __builtin_fmaf(a, b, c); }

}  // namespace

DEMI_REPLACEMENTS(Math, "java/lang/Math") = {
    {"sin", "(D)D", kNative<applyUnary<math::sin>>}, {"cos", "(D)D", kNative<applyUnary<math::cos>>},
    {"tan", "(D)D", kNative<applyUnary<math::tan>>}, {"exp", "(D)D", kNative<applyUnary<math::exp>>},
    {"log", "(D)D", kNative<applyUnary<math::log>>}, {"log10", "(D)D", kNative<applyUnary<math::log10>>},
    {"pow", "(DD)D", kNative<raiseToPower>},         {"sqrt", "(D)D", kNative<squareRoot>},
    {"floor", "(D)D", kNative<roundDown>},           {"ceil", "(D)D", kNative<roundUp>},
    {"fma", "(DDD)D", kNative<fusedDouble>},         {"fma", "(FFF)F", kNative<fusedFloat>},
};

}  // namespace demi
