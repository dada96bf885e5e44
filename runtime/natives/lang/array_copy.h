#pragma once

#include "core/model/bare.h"

namespace demi {

class JavaThread;

// System.arraycopy.
void copyArray(JavaThread& thread, BareRef source, int32_t sourceIndex, BareRef destination,
               int32_t destinationIndex, int32_t length);

}  // namespace demi
