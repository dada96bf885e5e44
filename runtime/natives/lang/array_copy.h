#pragma once

#include "core/model/object.h"

namespace demi {

class JavaThread;

// System.arraycopy. It reaches a safepoint only to throw.
void copyArray(JavaThread& thread, Ref source, int32_t sourceIndex, Ref destination, int32_t destinationIndex,
               int32_t length);

}  // namespace demi
