#pragma once

// The sine, cosine and tangent of large angles, to little more than half an ulp. The C library's are off by
// thousands of ulps where such an angle lies close to a multiple of pi/2.
namespace demi::math {

// Whether the functions below take it. It is finite if so.
inline bool isLargeAngle(double x) { return __builtin_fabs(x) >= 0x1p26 && __builtin_isfinite(x) != 0; }

double sinOfLargeAngle(double x);
double cosOfLargeAngle(double x);
double tanOfLargeAngle(double x);

}  // namespace demi::math
