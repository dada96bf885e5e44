#pragma once

#include <string_view>

namespace demi {

// A method of java.lang.Math that is computed in C++. The interpreter, compiled code and constant folding
// all call the same function, so a result never depends on the level. None touches the VM.
struct MathFunction {
  std::string_view name;
  // Exactly one of these is set, for the descriptor (D)D or (DD)D.
  double (*unary)(double) = nullptr;
  double (*binary)(double, double) = nullptr;
};

namespace math {
double sin(double x);
double cos(double x);
double tan(double x);
double exp(double x);
double log(double x);
double log10(double x);
double pow(double base, double exponent);
}  // namespace math

// nullptr for any other method of Math: those run their bytecode, or are exact whoever computes them.
const MathFunction* findMathFunction(std::string_view name);

}  // namespace demi
