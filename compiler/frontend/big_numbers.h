#pragma once

#include "core/model/object.h"

// BigInteger's inner loops, on 64-bit words where the JDK's Java has 32. Its numbers are int arrays, most
// significant first, and a result may be one of the operands. Each returns 1, or 0 having done nothing, if
// the numbers are too long or the arrays too short. None reaches a safepoint.
namespace demi::ir {

int32_t multiplyMagnitudes(Array* x, int32_t xLength, Array* y, int32_t yLength, Array* product);

// a * b / 2^(32 * length) modulo n, where `inverse` is -1 / n modulo 2^64.
int32_t multiplyMontgomery(Array* a, Array* b, Array* n, int32_t length, uint64_t inverse, Array* product);

}  // namespace demi::ir
