#pragma once

#include "core/base/bits.h"

// Each takes any bytes, and must either cope or refuse them with its own kind of exception, which it catches.
namespace demi {

void fuzzClassFile(Bytes input);
void fuzzImage(Bytes input);
void fuzzJasmin(Bytes input);
void fuzzOptions(Bytes input);

}  // namespace demi
