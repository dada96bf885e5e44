#pragma once

// The methods of java.lang.Math that are computed in C++. The interpreter and compiled code call the same
// function, so a result never depends on the level. None touches the VM.
namespace demi::math {

double sin(double x);
double cos(double x);
double tan(double x);
double exp(double x);
double log(double x);
double log10(double x);
double pow(double base, double exponent);

}  // namespace demi::math
