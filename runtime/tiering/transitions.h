#pragma once

#include "compiler/codegen/stubs.h"

// How control passes between compiled code and the interpreter, by calls and by exceptions.
namespace demi {

Upcalls makeUpcalls();

}  // namespace demi
