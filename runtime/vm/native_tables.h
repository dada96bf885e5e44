#pragma once

#include "runtime/natives/native_class.h"

namespace demi {

// Every table of natives in this build. cmake/NativeTables.cmake writes the definition.
extern const NativeTables kNativeTables;

}  // namespace demi
